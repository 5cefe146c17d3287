#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

#include <cmath>
#include <cstring>

namespace quantlens::exec {
namespace {

void fill(Call &call) {
  fillWith(call.allocate(call.input(0).integers()), call.input(1));
}

void range(Call &call) {
  for (const Tensor &operand : call.inputs())
    requireCount(operand, 1, "an operand");
  visitNumber(call.input().type(), [&]<typename T>(T) {
    T value = *call.input(0).data<T>();
    const T limit = *call.input(1).data<T>();
    const T step = *call.input(2).data<T>();
    using Real = std::conditional_t<std::is_integral_v<T>, double, T>;
    const double count = std::ceil(static_cast<Real>(limit - value) / static_cast<Real>(step));
    if (!(count >= 0 && count <= maxElementCount))
      fail("steps of {0} do not lead from {1} to {2}", step, value, limit);
    Tensor &output = call.allocate({static_cast<int64_t>(count)});
    for (T &element : std::span(output.writable<T>(), output.count()))
      element = std::exchange(value, value + step);
  });
}

/// An index that is out of range turns nothing on.
void oneHot(Call &call) {
  Shape shape(call.input(0).shape());
  const size_t axis = resolveAxis(call.options().integer("axis"), shape.size() + 1);
  shape.insert(shape.begin() + axis, call.input(1).integer("its depth"));
  Tensor &output = call.allocate(shape);
  requireCount(call.input(2), 1, "its on value");
  fillWith(output, call.input(3));

  const AxisSplit split(shape, axis);
  const Shape indices = call.input(0).integers();
  for (int64_t at = 0; at < std::ssize(indices); ++at) {
    if (indices[at] < 0 || indices[at] >= split.size)
      continue;
    const int64_t hot = split.startOf(at) + indices[at] * split.inner;
    std::memcpy(output.writable<uint8_t>() + hot * output.width(), call.input(2).data<uint8_t>(),
                output.width());
  }
}

void setDiagonals(Tensor &matrices, const Tensor &values) {
  View diagonals = View::dense(matrices.shape());
  const int64_t columns = diagonals.shape.pop_back_val();
  diagonals.strides.pop_back();
  diagonals.shape.back() = std::min(diagonals.shape.back(), columns);
  diagonals.strides.back() = columns + 1;
  requireShape(values.shape(), diagonals.shape, "its diagonal");
  copyView(values, View::dense(values.shape()), matrices, diagonals);
}

void matrixDiag(Call &call) {
  const ShapeRef shape = call.input().shape();
  requireRankAtLeast(shape, 1, "its input");
  Tensor &output = call.allocate(joined({shape, {shape.back()}}));
  output.fillWithZeros();
  setDiagonals(output, call.input());
}

void matrixSetDiag(Call &call) {
  requireRankAtLeast(call.input().shape(), 2, "its input");
  setDiagonals(startFromCopy(call, call.input()), call.input(1));
}

} // namespace

std::span<const Kernel> generatorKernels() {
  static constexpr Kernel kernels[] = {
      {"FILL", "i Q -> Q", fill},
      {"MATRIX_DIAG", "Q -> Q", matrixDiag},
      {"MATRIX_SET_DIAG", "Q Q -> Q", matrixSetDiag},
      {"ONE_HOT", "i i Q Q -> Q", oneHot},
      {"RANGE", "N N N -> N", range},
      {"ZEROS_LIKE", "T -> T",
       [](Call &call) { call.allocate(call.input().shape()).fillWithZeros(); }},
  };
  return kernels;
}

} // namespace quantlens::exec
