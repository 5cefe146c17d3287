#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <mlir/IR/Location.h>

namespace quantlens::ir {

/// Tells the debugger that a pass has finished one small edit, after which the IR is valid.
/// `rule` names it for the user, and `touched` are the locations of the ops that it made, changed
/// or erased. Patterns need not call this: `passes::applyPatterns` does so for them.
///
/// A replay ends here by an exception, so call it only below `passes::runGuarded`, and never from a
/// pattern or from a callback that MLIR's compiled code invokes.
void recordStep(mlir::MLIRContext *context, llvm::StringRef rule,
                llvm::ArrayRef<mlir::Location> touched);

} // namespace quantlens::ir
