#pragma once

#include "core/exec/Program.h"

/// Between float32 and the integers of a quantized tensor, rounded as the runtime's reference
/// kernels round. Both throw an Error unless `info` has parameters that fit the shape.
namespace quantlens::exec {

void quantize(const Tensor &real, const TensorInfo &info, Tensor &stored);
void dequantize(const Tensor &stored, const TensorInfo &info, Tensor &real);

} // namespace quantlens::exec
