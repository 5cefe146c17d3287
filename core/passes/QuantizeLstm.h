#pragma once

#include "core/ir/Dialects.h"

namespace quantlens::passes {

/// A float UNIDIRECTIONAL_SEQUENCE_LSTM without peepholes, projection or layer norm, as Keras makes
/// it. The others need ranges from inside the cell, which calibration does not see.
bool isPlainLstm(mlir::Operation *op);

/// Rebuilds such an op on the int8 values of the DQ before it and the Q after it, with a 16-bit
/// cell state. Without those casts it warns that the op stays float.
void quantizeLstm(mlir::Operation *op);

} // namespace quantlens::passes
