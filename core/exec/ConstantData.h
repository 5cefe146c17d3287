#pragma once

#include "core/exec/Tensor.h"

#include <optional>
#include <vector>

namespace quantlens::exec {

/// How a sparse constant is stored, as the .tflite format describes it.
struct Sparsity {
  struct Level {
    bool isDense = true;
    int64_t denseSize = 0;
    /// Below position p of the level above lie `indices[segments[p]]` up to `segments[p + 1]`.
    Shape segments;
    Shape indices;
  };

  /// The axis of each level. Those from the rank on count within the blocks.
  Shape traversalOrder;
  /// The axis that each block axis subdivides.
  Shape blockMap;
  std::vector<Level> levels;
};

/// The type that the executor holds values of `type` in: 2 and 4 bits take a byte each.
ElementType heldTypeOf(ElementType type);

/// The data of a .tflite buffer as a dense, aligned tensor of the held type. Copies only if it has
/// to. Throws an Error if the data does not fit the shape.
Tensor decodeConstant(ElementType type, ShapeRef shape, Bytes data,
                      const std::optional<Sparsity> &sparsity = {});

/// The real values of weights in which each `blockSize` consecutive ones have a scale of their own.
/// `zeroPoints` may be left out. Throws an Error if the sizes do not fit.
Tensor dequantizeBlocks(const Tensor &stored, int64_t blockSize, const Tensor &scales,
                        const Tensor &zeroPoints);

} // namespace quantlens::exec
