#include "core/formats/mlir/MlirText.h"

#include "core/ir/Signatures.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/Support/SourceMgr.h>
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
  StringRef text(file.as<char>().data(), file.size());
  text.consume_front("\xEF\xBB\xBF");
  llvm::SourceMgr sources;
  // Copied because the lexer needs a zero after the last byte.
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, context);
  if (!module)
    fail("this is not valid MLIR: {0}", firstFault);
  if (ir::subgraphsOf(*module).empty())
    fail("the file holds no function");
  for (func::FuncOp function : ir::subgraphsOf(*module))
    if (!function.getBody().hasOneBlock())
      fail("function @{0} has branches; a model's graph is one block",
           printable(function.getName()));
  ir::signaturesOf(*module);
  return module;
}

void exportModel(ModuleOp module, raw_ostream &out) {
  module.print(out, OpPrintingFlags().assumeVerified());
}

} // namespace quantlens::mlir_text
