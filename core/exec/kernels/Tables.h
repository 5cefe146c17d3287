#pragma once

#include "core/exec/Quantization.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace quantlens::exec {

/// A function's result for each value of int8, uint8 or int16.
class StoredTable {
public:
  /// Results saturate.
  StoredTable(ElementType type, llvm::function_ref<int32_t(int32_t)> function);

  /// Both are of the table's type.
  void apply(const Tensor &input, Tensor &output) const;

private:
  Tensor results_;
};

/// How the runtime's 16-bit kernels approximate a function: by straight lines between 513 points.
class InterpolatedTable {
public:
  /// The lowest and the highest int16 stand for `min` and `max`, and their results lie
  /// `outputWidth` apart. The precision of `Real` shows in the points.
  template <typename Real>
  InterpolatedTable(Real min, Real max, Real outputWidth, llvm::function_ref<Real(Real)> function);

  /// `x` saturates.
  int16_t operator()(int64_t x) const;

private:
  static constexpr int lines = 512;

  std::array<int16_t, lines + 1> points_;
};

} // namespace quantlens::exec
