#pragma once

#include "core/quant/Params.h"

#include <mlir/IR/Attributes.h>
#include <mlir/IR/Types.h>

#include <span>

/// Quantized types for whole values. Each function gives null where there is no such type.
namespace quantlens::passes {

/// The float scalar, vector or tensor type `real`, with its shape, quantized to hold the ranges:
/// one, or one for each index of `axis`.
mlir::Type quantizedTypeFor(mlir::Type real, std::span<const quant::Range> ranges,
                            quant::Storage storage, std::optional<int32_t> axis = std::nullopt);

struct FakeQuantAttributes {
  /// Each a float, or a float tensor with one element, or one for each index of `axis`.
  mlir::Attribute min;
  mlir::Attribute max;
  int bits = 8;
  bool isNarrow = false;
  std::optional<int32_t> axis;
};
/// A FakeQuant's own grid is the unsigned one.
mlir::Type typeFromFakeQuant(mlir::Type real, const FakeQuantAttributes &attributes,
                             bool isSigned = false);

/// The float type `target` with the quantized element type of the tensor type `source`. A per-axis
/// type needs the new `axis`, along which its scales repeat.
mlir::Type moveQuantizedType(mlir::Type source, mlir::Type target,
                             std::optional<int32_t> axis = std::nullopt);

} // namespace quantlens::passes
