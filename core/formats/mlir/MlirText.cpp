#include "core/formats/mlir/MlirText.h"

#include "core/formats/mlir/TensorFlowText.h"
#include "core/ir/CheckLimits.h"
#include "core/ir/Constants.h"
#include "core/ir/DeferredData.h"
#include "core/ir/Signatures.h"
#include "core/ir/tf/TfDialect.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>

namespace quantlens::mlir_text {
using namespace mlir;

OwningOpRef<ModuleOp> importModel(const Bytes &file, MLIRContext *context) {
  std::string firstFault;
  const ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (!firstFault.empty() || diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    if (const auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
      firstFault = formatted("line {0}, column {1}: ", place.getLine(), place.getColumn());
    constexpr size_t longestQuote = 400;
    firstFault += printable(StringRef(diagnostic.str()).take_front(longestQuote));
  });
  StringRef text = textOf(file);
  // The heading that TensorFlow's analyzer prints; its line break stays, for the line numbers.
  if (text.starts_with("=== "))
    text = text.drop_until([](char letter) { return letter == '\n'; });
  limits::checkBrackets(text);
  llvm::SourceMgr sources;
  // Copied because the lexer needs a zero after the last byte.
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
  loadForeignDialects(context);
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(sources, ParserConfig(context, /*verifyAfterParse=*/false));
  if (module) {
    ir::checkLimits(*module);
    flattenExecutorGraphs(*module);
    adoptSchemaSpelling(*module);
    freezeVariables(*module);
  }
  if (!module || failed(verify(*module)))
    fail("this is not valid MLIR: {0}", firstFault);
  if (ir::subgraphsOf(*module).empty())
    fail("the file holds no function");
  for (func::FuncOp function : ir::subgraphsOf(*module))
    if (!function.getBody().hasOneBlock())
      fail("function @{0} has branches; a model's graph is one block",
           printable(function.getName()));
  module->walk(ir::tf::normalizeAttributes);
  adoptNamesAndSignatures(*module);
  ir::signaturesOf(*module);
  return module;
}

void requireWeights(ModuleOp module) {
  size_t elided = 0;
  module.walk([&](Operation *op) {
    const auto data =
        op->getNumResults() == 1
            ? dyn_cast_if_present<DenseResourceElementsAttr>(ir::constantAttrOf(op->getResult(0)))
            : nullptr;
    elided += data && !ir::byteCountOf(data);
  });
  if (elided != 0)
    fail("the model can be viewed, but not run or exported: the data of {0} was elided when it was "
         "printed",
         formatCount(elided, "constant"));
}

void exportModel(ModuleOp module, raw_ostream &out) {
  // MLIR's printer would take deferred data for elided.
  module.walk([](ir::tfl::ConstOp constant) { ir::constantBytesOf(constant); });
  module.print(out, OpPrintingFlags().assumeVerified());
}

} // namespace quantlens::mlir_text
