#pragma once

#include "core/passes/Environment.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Pass/Pass.h>

namespace quantlens::passes {

#define GEN_PASS_DECL
#include "core/passes/Passes.h.inc"

/// Registers our passes and MLIR's general clean-ups. Further calls do nothing.
void registerPasses();
/// Their names, ours first.
std::vector<llvm::StringRef> passNames();

/// False if the file's own ranges and casts are enough for `calibrate`.
bool calibrationNeedsSamples(mlir::func::FuncOp function);

} // namespace quantlens::passes
