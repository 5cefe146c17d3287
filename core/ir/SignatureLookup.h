#pragma once

#include "core/ir/Signatures.h"

namespace quantlens::ir {

/// The signatures that run `function`, in a time that does not grow with the number of others.
std::vector<Signature> signaturesFor(mlir::func::FuncOp function);

} // namespace quantlens::ir
