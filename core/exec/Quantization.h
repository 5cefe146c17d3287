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
/// The same within a narrow or a 4-bit storage.
Bounds boundsOf(const TensorInfo &info);
/// What a fused activation leaves of its type in the tensor `output`.
Bounds storedBounds(Clamp activation, const TensorInfo &output);

inline bool isStored(ElementType type) {
  return type == ElementType::Int8 || type == ElementType::UInt8 || type == ElementType::Int16;
}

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

/// The same for those and for float32, int32, int64 and bool.
template <typename Visitor>
void visitOrdered(ElementType type, Visitor &&visit) {
  if (isStored(type))
    return visitStored(type, visit);
  visitNumberOrBool(type, visit);
}

/// Between float32 and the integers of a quantized tensor, rounded as the runtime's reference
/// kernels round. Both throw an Error if no axis has as many channels as `info` has scales.
void quantize(const Tensor &real, const TensorInfo &info, Tensor &stored);
void dequantize(const Tensor &stored, const TensorInfo &info, Tensor &real);

} // namespace quantlens::exec
