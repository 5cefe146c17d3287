#include "core/exec/View.h"

#include <llvm/Support/Endian.h>

#include <algorithm>

namespace quantlens::exec {
namespace {

/// One axis of a walk, with its stride in each view.
struct Loop {
  int64_t size = 1;
  std::array<int64_t, std::tuple_size_v<decltype(Plane::layouts)>> strides{};
};

/// At least two loops. Neighbouring axes that are contiguous in every view become one.
llvm::SmallVector<Loop, 6> loopsOver(llvm::ArrayRef<View> views) {
  llvm::SmallVector<Loop, 6> loops;
  for (const auto [axis, size] : llvm::enumerate(views.front().shape)) {
    if (size == 1)
      continue;
    Loop loop{size};
    bool continuesLast = !loops.empty();
    for (const auto [index, view] : llvm::enumerate(views)) {
      loop.strides[index] = view.strides[axis];
      continuesLast = continuesLast && loops.back().strides[index] == size * view.strides[axis];
    }
    if (continuesLast)
      loop.size *= loops.pop_back_val().size;
    loops.push_back(loop);
  }
  while (loops.size() < 2)
    loops.insert(loops.begin(), Loop());
  return loops;
}

/// Eight rows of eight bytes, by swapping ever smaller squares across the diagonal.
void transposeTile(const uint8_t *source, int64_t sourceStep, uint8_t *target, int64_t targetStep) {
  std::array<uint64_t, 8> rows;
  for (int64_t row = 0; row < 8; ++row)
    rows[row] = llvm::support::endian::read64le(source + row * sourceStep);
  const auto swapSquares = [&](int size, uint64_t leftHalves) {
    for (int row = 0; row < 8; ++row) {
      if ((row & size) != 0)
        continue;
      const uint64_t differing = ((rows[row] >> (8 * size)) ^ rows[row + size]) & leftHalves;
      rows[row] ^= differing << (8 * size);
      rows[row + size] ^= differing;
    }
  };
  swapSquares(4, 0x00000000FFFFFFFF);
  swapSquares(2, 0x0000FFFF0000FFFF);
  swapSquares(1, 0x00FF00FF00FF00FF);
  for (int64_t row = 0; row < 8; ++row)
    llvm::support::endian::write64le(target + row * targetStep, rows[row]);
}

template <typename T>
void copyPlane(const Plane &plane, const T *source, T *target) {
  const Plane::Layout from = plane.layouts[0];
  const Plane::Layout to = plane.layouts[1];
  const int64_t rows = plane.rows;
  const int64_t columns = plane.columns;
  if (to.columnStep == 1 && (from.columnStep == 0 || from.columnStep == 1)) {
    for (int64_t row = 0; row < rows; ++row) {
      if (from.columnStep == 1)
        std::copy_n(source + from.at(row, 0), columns, target + to.at(row, 0));
      else
        std::fill_n(target + to.at(row, 0), columns, source[from.at(row, 0)]);
    }
    return;
  }
  // In a transpose each column reads another cache line; a narrow strip keeps those few in cache.
  constexpr int64_t stripWidth = 8;
  int64_t first = 0;
  for (; first + stripWidth <= columns; first += stripWidth) {
    int64_t row = 0;
    if constexpr (sizeof(T) == 1)
      for (; from.rowStep == 1 && to.columnStep == 1 && row + 8 <= rows; row += 8)
        transposeTile(source + from.at(row, first), from.columnStep, target + to.at(row, first),
                      to.rowStep);
    for (; row < rows; ++row)
      for (int64_t i = 0; i < stripWidth; ++i)
        target[to.at(row, first + i)] = source[from.at(row, first + i)];
  }
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = first; column < columns; ++column)
      target[to.at(row, column)] = source[from.at(row, column)];
}

} // namespace

View View::dense(ShapeRef shape) {
  requireValid(shape);
  View view{Shape(shape), Shape(shape.size())};
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    view.strides[axis] = stride;
  return view;
}

View View::sliced(size_t axis, int64_t first, int64_t count, int64_t step) const {
  const int64_t size = shape[axis];
  const auto isInside = [&](__int128 position) { return position >= 0 && position < size; };
  if (count < 0 ||
      (count > 0 && !(isInside(first) && isInside(first + __int128{step} * (count - 1)))))
    fail("{0} positions from {1} on do not fit into axis {2} of shape {3}", count, first, axis,
         formatShape(shape));
  View view = *this;
  view.offset += count > 0 ? first * strides[axis] : 0;
  view.shape[axis] = count;
  view.strides[axis] *= count > 1 ? step : 1;
  return view;
}

View View::boxed(ShapeRef first, ShapeRef sizes) const {
  View view = *this;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    view = view.sliced(axis, first[axis], sizes[axis]);
  return view;
}

View View::permuted(ShapeRef order) const {
  View view{{}, {}, offset};
  llvm::SmallVector<bool> isTaken(shape.size());
  for (const int64_t given : order) {
    const size_t axis = resolveAxis(given, shape.size());
    isTaken[axis] = true;
    view.shape.push_back(shape[axis]);
    view.strides.push_back(strides[axis]);
  }
  if (order.size() != shape.size() || llvm::is_contained(isTaken, false))
    fail("its permutation does not name each of {0} axes once", shape.size());
  return view;
}

View View::broadcastTo(ShapeRef target) const {
  requireValid(target);
  View view{Shape(target), Shape(target.size()), offset};
  const ptrdiff_t added = std::ssize(target) - std::ssize(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (added < 0 || (shape[axis] != 1 && shape[axis] != target[added + axis]))
      fail("shape {0} cannot be broadcast to {1}", formatShape(shape), formatShape(target));
    view.strides[added + axis] = shape[axis] == 1 ? 0 : strides[axis];
  }
  return view;
}

Shape broadcastShape(ShapeRef left, ShapeRef right) {
  const bool isLeftLonger = left.size() >= right.size();
  Shape shape(isLeftLonger ? left : right);
  const ShapeRef shorter = isLeftLonger ? right : left;
  for (const auto [size, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(shorter))) {
    if (size != other && size != 1 && other != 1)
      fail("shapes {0} and {1} cannot be broadcast together", formatShape(left),
           formatShape(right));
    size = size == 1 ? other : size;
  }
  return shape;
}

void forEachPlane(llvm::ArrayRef<View> views, llvm::function_ref<void(const Plane &)> visit) {
  if (llvm::is_contained(views.front().shape, 0))
    return;
  llvm::SmallVector<Loop, 6> outer = loopsOver(views);
  const Loop columns = outer.pop_back_val();
  const Loop rows = outer.pop_back_val();
  Plane plane{rows.size, columns.size};
  for (const auto [index, view] : llvm::enumerate(views))
    plane.layouts[index] = {view.offset, rows.strides[index], columns.strides[index]};

  Shape position(outer.size());
  const auto advance = [&] {
    for (size_t axis = outer.size(); axis-- > 0;) {
      const bool wraps = position[axis] + 1 == outer[axis].size;
      const int64_t move = wraps ? -position[axis] : 1;
      position[axis] += move;
      for (const auto [layout, stride] : llvm::zip(plane.layouts, outer[axis].strides))
        layout.offset += move * stride;
      if (!wraps)
        return true;
    }
    return false;
  };
  do
    visit(plane);
  while (advance());
}

void copyView(const Tensor &source, const View &from, Tensor &target, const View &to) {
  forEachPlane({from, to}, [&](const Plane &plane) {
    visitWidth(source.width(),
               [&]<typename T>(T) { copyPlane(plane, source.data<T>(), target.writable<T>()); });
  });
}

} // namespace quantlens::exec
