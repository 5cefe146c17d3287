#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <vector>

/// Carries op ids past a round trip through text, which has none.
namespace quantlens::ir {

std::vector<uint64_t> listIds(mlir::ModuleOp module);
/// Throws an Error if `ids` cannot be the list of this module.
void restoreIds(mlir::ModuleOp module, llvm::ArrayRef<uint64_t> ids);

} // namespace quantlens::ir
