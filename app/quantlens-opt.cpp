#include "core/ir/Dialects.h"
#include "core/passes/Passes.h"

#include <mlir/Tools/mlir-opt/MlirOptMain.h>

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  quantlens::ir::registerDialects(registry);
  quantlens::passes::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Runs QuantLens's passes on MLIR text\n", registry));
}
