#pragma once

#include "core/ir/Dialects.h"

namespace quantlens::passes {

/// Whether a rule chose a precision for any of its ops.
bool hasChosenPrecisions(mlir::func::FuncOp function);

/// Marks the same-scale ops that follow their neighbours' precision, and gives each range the width
/// of the op before it. Readers of another width get a second range, which becomes a requantize.
/// With `integerIo`, the function's inputs and outputs keep the usual width.
void drawPrecisionBorders(mlir::func::FuncOp function, int usualBits, bool integerIo);

} // namespace quantlens::passes
