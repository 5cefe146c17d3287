#pragma once

#include "core/exec/FixedPoint.h"
#include "core/exec/Program.h"
#include "core/exec/Window.h"

/// A tensor's quantization as the runtime's kernels see it.
namespace quantlens::exec {

/// Those of the first channel; zeros for a tensor that has none.
Affine affineOf(const TensorInfo &info);

/// All that the type can hold, as far as 32 bits reach.
Bounds boundsOf(ElementType type);
/// What a fused activation leaves of them in the tensor `output`.
Bounds storedBounds(Clamp activation, const TensorInfo &output);

/// Calls `visit` with a zero of the C++ type of an int8, uint8 or int16 tensor.
template <typename Visitor>
void visitStored(ElementType type, Visitor &&visit) {
  switch (type) {
  case ElementType::Int8: return visit(int8_t{});
  case ElementType::UInt8: return visit(uint8_t{});
  case ElementType::Int16: return visit(int16_t{});
  default: fail("there is no kernel for {0}", nameOf(type));
  }
}

/// Between float32 and the integers of a quantized tensor, rounded as the runtime's reference
/// kernels round. Both throw an Error unless `info` has parameters that fit the shape.
void quantize(const Tensor &real, const TensorInfo &info, Tensor &stored);
void dequantize(const Tensor &stored, const TensorInfo &info, Tensor &real);

} // namespace quantlens::exec
