#pragma once

#include "core/exec/Dnn.h"

namespace quantlens::exec {

/// int8 weights that multiply rows of uint8 exactly: through oneDNN on a CPU where that does not
/// saturate, and otherwise as 16-bit pairs.
class ByteMatrix {
public:
  static constexpr int64_t depthMultiple = 4;

  /// `weights` is [columns, depth]. Those that are `isLasting` are worth packing.
  ByteMatrix(const Tensor &weights, bool isLasting);

  /// What it returns writes [rows, columns] to `sums` for each [rows, depth] that it is given.
  dnn::ByteProduct bind(Call &call, int64_t rows, int32_t *sums) const;

private:
  Tensor weights_;
  /// At most one of these is in use.
  std::unique_ptr<dnn::PackedBytes> packed_;
  Tensor pairs_;
};

} // namespace quantlens::exec
