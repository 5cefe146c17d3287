#include "core/exec/kernels/Reduction.h"

#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

namespace quantlens::exec {
namespace {

struct Sum {
  static constexpr simd::Binary vectorised = simd::Binary::Add;
  template <typename T>
  static constexpr T identity = 0;
  template <typename T>
  static T combine(T left, T right) {
    return left + right;
  }
};

struct Product {
  static constexpr simd::Binary vectorised = simd::Binary::Multiply;
  template <typename T>
  static constexpr T identity = 1;
  template <typename T>
  static T combine(T left, T right) {
    return left * right;
  }
};

struct Largest {
  static constexpr simd::Binary vectorised = simd::Binary::Maximum;
  template <typename T>
  static constexpr T identity = std::numeric_limits<T>::lowest();
  template <typename T>
  static T combine(T left, T right) {
    return std::max(left, right);
  }
};

struct Smallest {
  static constexpr simd::Binary vectorised = simd::Binary::Minimum;
  template <typename T>
  static constexpr T identity = std::numeric_limits<T>::max();
  template <typename T>
  static T combine(T left, T right) {
    return std::min(left, right);
  }
};

/// The plane's layouts are those of the results and of the input.
template <typename Reducer, typename T>
void reducePlane(Plane plane, T *results, const T *input) {
  const Plane::Layout to = plane.layouts[0];
  const Plane::Layout from = plane.layouts[1];
  if constexpr (std::is_same_v<T, float>) {
    if (to.columnStep == 1) {
      plane.layouts[2] = to;
      return simd::combine(Reducer::vectorised, plane, results, input, results);
    }
    if constexpr (std::is_same_v<Reducer, Sum>) {
      for (int64_t row = 0; row < plane.rows; ++row)
        results[to.at(row, 0)] +=
            simd::sumOf({input + from.at(row, 0), static_cast<size_t>(plane.columns)});
      return;
    }
  }
  for (int64_t row = 0; row < plane.rows; ++row) {
    for (int64_t column = 0; column < plane.columns; ++column) {
      T &result = results[to.at(row, column)];
      result = Reducer::combine(result, input[from.at(row, column)]);
    }
  }
}

template <typename Reducer, typename T>
Tensor &reduceAs(Call &call) {
  const Tensor &input = call.input();
  const Reduction reduction(call);
  Tensor &output = call.allocate(reduction.shape);
  std::fill_n(output.writable<T>(), output.count(), Reducer::template identity<T>);
  forEachPlane({reduction.results, reduction.input}, [&](const Plane &plane) {
    reducePlane<Reducer>(plane, output.writable<T>(), input.data<T>());
  });
  return output;
}

template <typename Reducer>
void reduce(Call &call) {
  visitNumber(call.input().type(), [&]<typename T>(T) { reduceAs<Reducer, T>(call); });
}

void mean(Call &call) {
  visitNumber(call.input().type(), [&]<typename T>(T) {
    Tensor &sums = reduceAs<Sum, T>(call);
    if (call.input().count() == 0)
      return;
    const int64_t terms = call.input().count() / sums.count();
    for (T &value : std::span(sums.writable<T>(), sums.count()))
      value /= static_cast<T>(terms);
  });
}

void cumulativeSum(Call &call) {
  const Tensor &input = call.input();
  const AxisSplit split(input.shape(),
                        resolveAxis(call.input(1).integer("its axis"), input.rank()));
  const bool isExclusive = call.options().flag("exclusive");
  const bool isReversed = call.options().flag("reverse");
  Tensor &output = call.allocate(input.shape());
  visitNumber(input.type(), [&]<typename T>(T) {
    for (int64_t line = 0; line < split.outer * split.inner; ++line) {
      const int64_t first = split.startOf(line);
      T sum = 0;
      for (int64_t step = 0; step < split.size; ++step) {
        const int64_t at = first + (isReversed ? split.size - 1 - step : step) * split.inner;
        const T before = std::exchange(sum, sum + input.data<T>()[at]);
        output.writable<T>()[at] = isExclusive ? before : sum;
      }
    }
  });
}

/// Without a third operand to count the segments, the largest id does. A negative id drops its row.
template <typename Reducer>
void reduceSegments(Call &call) {
  const Tensor &input = call.input();
  const ShapeRef idShape = call.input(1).shape();
  requireShape(idShape, input.shape().take_front(idShape.size()), "its list of segment ids");
  const Shape ids = call.input(1).integers();
  const int64_t needed = ids.empty() ? 0 : std::min(std::ranges::max(ids), maxElementCount) + 1;
  const int64_t count = call.input(2) ? call.input(2).integer("its segment count") : needed;
  if (needed > count)
    fail("segment {0} does not exist among {1}", needed - 1, count);

  const ShapeRef rowShape = input.shape().drop_front(idShape.size());
  const int64_t length = elementCount(rowShape);
  Tensor &output = call.allocate(joined({{count}, rowShape}));
  visitNumber(input.type(), [&]<typename T>(T) {
    std::fill_n(output.writable<T>(), output.count(), Reducer::template identity<T>);
    for (int64_t row = 0; row < std::ssize(ids); ++row)
      if (ids[row] >= 0)
        reducePlane<Reducer>({1, length, {{{ids[row] * length, 0, 1}, {row * length, 0, 1}}}},
                             output.writable<T>(), input.data<T>());
  });
}

} // namespace

Reduction::Reduction(const Call &call) : input(View::dense(call.input().shape())) {
  const size_t rank = input.shape.size();
  Shape kept = input.shape;
  llvm::SmallVector<bool> isReduced(rank);
  // The runtime lets a scalar be reduced along any axes.
  for (const int64_t given : rank == 0 ? Shape() : call.input(1).integers()) {
    const size_t axis = resolveAxis(given, rank);
    terms *= std::exchange(kept[axis], 1);
    isReduced[axis] = true;
  }
  for (size_t axis = 0; axis < rank; ++axis)
    if (!isReduced[axis] || call.options().flag("keep_dims"))
      shape.push_back(kept[axis]);
  results = View::dense(kept).broadcastTo(input.shape);
}

std::span<const Kernel> reductionKernels() {
  static constexpr Kernel kernels[] = {
      {"CUMSUM", "N i -> N", cumulativeSum},
      {"MEAN", "N i -> N", mean},
      {"REDUCE_ALL", "b i -> b", [](Call &call) { reduceAs<Smallest, bool>(call); }},
      {"REDUCE_ANY", "b i -> b", [](Call &call) { reduceAs<Largest, bool>(call); }},
      {"REDUCE_MAX", "N i -> N", reduce<Largest>},
      {"REDUCE_MIN", "N i -> N", reduce<Smallest>},
      {"REDUCE_PROD", "N i -> N", reduce<Product>},
      {"SEGMENT_SUM", "N i -> N", reduceSegments<Sum>},
      {"SUM", "N i -> N", reduce<Sum>},
      {"UNSORTED_SEGMENT_MAX", "N i i -> N", reduceSegments<Largest>},
      {"UNSORTED_SEGMENT_MIN", "N i i -> N", reduceSegments<Smallest>},
      {"UNSORTED_SEGMENT_PROD", "N i i -> N", reduceSegments<Product>},
      {"UNSORTED_SEGMENT_SUM", "N i i -> N", reduceSegments<Sum>},
  };
  return kernels;
}

} // namespace quantlens::exec
