#pragma once

#include "core/passes/MatchRules.h"

namespace quantlens::passes {

/// Makes the choices hold in a model that is quantized already. Tensors that they do not touch keep
/// their types and their bytes, and inputs and outputs keep their storage types. Throws an Error
/// where the runtime could not run the result.
void editQuantized(mlir::ModuleOp module, const Choices &choices);

} // namespace quantlens::passes
