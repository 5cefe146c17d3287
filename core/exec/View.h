#pragma once

#include "core/exec/Plane.h"
#include "core/exec/Tensor.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace quantlens::exec {

/// Some elements of a tensor in some order: element (i, j) lies at
/// `offset + i * strides[0] + j * strides[1]`. The methods check their arguments, so a view that
/// starts as `dense` never leaves its tensor.
struct View {
  Shape shape;
  Shape strides;
  int64_t offset = 0;

  static View dense(ShapeRef shape);

  /// `count` positions along `axis`, from `first` on.
  View sliced(size_t axis, int64_t first, int64_t count, int64_t step = 1) const;
  /// The box of `sizes` whose corner is at `first`. Both have the view's rank.
  View boxed(ShapeRef first, ShapeRef sizes) const;
  /// Axis i of the result is axis `order[i]` of this.
  View permuted(ShapeRef order) const;
  /// Repeats axes of size 1, and adds axes in front, by NumPy's rules.
  View broadcastTo(ShapeRef target) const;
};

/// The shape that both broadcast to. Throws an Error if there is none.
Shape broadcastShape(ShapeRef left, ShapeRef right);

/// Walks up to four views of one shape together in row-major order, in planes that are as large as
/// their strides allow. The planes' layouts are in the order of the views.
void forEachPlane(llvm::ArrayRef<View> views, llvm::function_ref<void(const Plane &)> visit);

/// Calls `visit` with each element's offset in each of the views.
template <typename Visitor, typename... Views>
void forEachElement(Visitor &&visit, const Views &...views) {
  forEachPlane({views...}, [&](const Plane &plane) {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      for (int64_t row = 0; row < plane.rows; ++row)
        for (int64_t column = 0; column < plane.columns; ++column)
          visit(plane.layouts[Index].at(row, column)...);
    }(std::index_sequence_for<Views...>());
  });
}

/// The tensors have one type, and the views one shape.
void copyView(const Tensor &source, const View &from, Tensor &target, const View &to);

} // namespace quantlens::exec
