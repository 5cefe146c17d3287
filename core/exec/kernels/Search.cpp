#include "core/exec/Quantization.h"
#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

#include <cmath>
#include <numeric>

namespace quantlens::exec {
namespace {

/// An order in which NaN is the lowest, since sorting needs a total one.
template <typename T>
bool isBelow(T left, T right) {
  if constexpr (std::is_floating_point_v<T>)
    if (std::isnan(left))
      return !std::isnan(right);
  return left < right;
}

/// The first position of the best value.
template <typename IsBetter>
void argExtreme(Call &call) {
  const Tensor &input = call.input();
  const size_t axis = resolveAxis(call.input(1).integer("its axis"), input.rank());
  const AxisSplit split(input.shape(), axis);
  if (split.size == 0)
    fail("axis {0} of its input is empty", axis);
  Shape best(split.outer * split.inner);
  visitOrdered(input.type(), [&]<typename T>(T) {
    for (int64_t line = 0; line < std::ssize(best); ++line) {
      const T *values = input.data<T>() + split.startOf(line);
      T leader = values[0];
      int64_t position = 0;
      for (int64_t at = 1; at < split.size; ++at) {
        const T value = values[at * split.inner];
        const bool leads = IsBetter()(value, leader);
        leader = leads ? value : leader;
        position = leads ? at : position;
      }
      best[line] = position;
    }
  });
  call.allocate(joined({input.shape().take_front(axis), input.shape().drop_front(axis + 1)}))
      .setIntegers(best);
}

/// Of equal values, the earlier comes first.
void topK(Call &call) {
  const Tensor &input = call.input();
  requireRankAtLeast(input.shape(), 1, "its input");
  const int64_t length = input.shape().back();
  const int64_t k = call.input(1).integer("its k");
  if (k < 0 || k > length)
    fail("it cannot take the top {0} of {1}", k, formatCount(length, "value"));

  Shape chosen;
  Shape order(length);
  visitOrdered(input.type(), [&]<typename T>(T) {
    for (int64_t first = 0; first < input.count(); first += length) {
      const T *row = input.data<T>() + first;
      std::iota(order.begin(), order.end(), 0);
      std::partial_sort(order.begin(), order.begin() + k, order.end(), [&](int64_t a, int64_t b) {
        return isBelow(row[b], row[a]) || (a < b && !isBelow(row[a], row[b]));
      });
      chosen.append(order.begin(), order.begin() + k);
    }
  });
  const ShapeRef batch = input.shape().drop_back();
  const Shape shape = joined({batch, {k}});
  call.setOutput(
      takeAlongAxis(call, input, batch.size(), chosen, elementCount(batch)).reshaped(shape));
  call.allocate(shape, 1).setIntegers(chosen);
}

/// The coordinates of each element that is not zero.
void where(Call &call) {
  const Tensor &input = call.input();
  const Bytes isSet = convertElements(input.type(), input.bytes(), ElementType::Bool);
  const View dense = View::dense(input.shape());
  Shape coordinates;
  int64_t count = 0;
  for (int64_t at = 0; at < input.count(); ++at) {
    if (isSet.data()[at] == 0)
      continue;
    ++count;
    for (size_t axis = 0; axis < input.rank(); ++axis)
      coordinates.push_back(at / dense.strides[axis] % input.dim(axis));
  }
  call.allocate({count, std::ssize(input.shape())}).setIntegers(coordinates);
}

void unique(Call &call) {
  const Tensor &input = call.input();
  requireRank(input.shape(), 1, "its input");
  Shape firstPlaces, numbers;
  visitOrdered(input.type(), [&]<typename T>(T) {
    std::map<T, int64_t, bool (*)(T, T)> seen(isBelow<T>);
    for (const T value : input.values<T>()) {
      const auto [entry, isNew] = seen.try_emplace(value, std::ssize(seen));
      if (isNew)
        firstPlaces.push_back(std::ssize(numbers));
      numbers.push_back(entry->second);
    }
  });
  call.setOutput(takeAlongAxis(call, input, 0, firstPlaces));
  call.allocate(input.shape(), 1).setIntegers(numbers);
}

void bucketize(Call &call) {
  const std::span<const float> boundaries = call.options().reals("boundaries");
  const Tensor &input = call.input();
  Bytes values = convertElements(input.type(), input.bytes(), ElementType::Float64);
  Shape buckets;
  for (const double value : values.writable<double>())
    buckets.push_back(std::ranges::upper_bound(boundaries, value) - boundaries.begin());
  call.allocate(input.shape()).setIntegers(buckets);
}

/// Intersection over union. A box is two opposite corners, each as (y, x).
float overlapOf(const float *first, const float *second) {
  float firstArea = 1, secondArea = 1, commonArea = 1;
  for (const int axis : {0, 1}) {
    const auto [firstLow, firstHigh] = std::minmax(first[axis], first[axis + 2]);
    const auto [secondLow, secondHigh] = std::minmax(second[axis], second[axis + 2]);
    firstArea *= firstHigh - firstLow;
    secondArea *= secondHigh - secondLow;
    commonArea *= std::max(0.0F, std::min(firstHigh, secondHigh) - std::max(firstLow, secondLow));
  }
  return commonArea > 0 ? commonArea / (firstArea + secondArea - commonArea) : 0;
}

/// Takes the best box again and again. Each drops those that overlap it too much and, given a
/// sigma, lowers the others' scores. The results are padded with zeros.
void nonMaxSuppression(Call &call) {
  const Tensor &boxes = call.input(0);
  const Tensor &scores = call.input(1);
  requireShape(boxes.shape(), {scores.count(), 4}, "its list of boxes");
  const int64_t capacity = call.input(2).integer("its output size");
  const auto number = [&](size_t operand) {
    requireCount(call.input(operand), 1, "a threshold");
    return *call.input(operand).data();
  };
  const float overlapLimit = number(3);
  const float scoreLimit = number(4);
  const float sigma = call.input(5) ? number(5) : 0;

  Tensor &indices = call.allocate({capacity});
  Tensor chosenScores = Tensor::zeros(ElementType::Float32, {capacity});
  std::vector<float> remaining(scores.values().begin(), scores.values().end());
  constexpr float dropped = -std::numeric_limits<float>::infinity();
  Shape chosen;
  while (std::ssize(chosen) < capacity) {
    const auto best = std::ranges::max_element(remaining, isBelow<float>);
    if (best == remaining.end() || !(*best > scoreLimit))
      break;
    chosenScores.writable()[chosen.size()] = std::exchange(*best, dropped);
    chosen.push_back(best - remaining.begin());
    for (const auto [index, score] : llvm::enumerate(remaining)) {
      if (!(score > scoreLimit))
        continue;
      const float overlap = overlapOf(boxes.data() + 4 * chosen.back(), boxes.data() + 4 * index);
      const float decay = sigma > 0 ? std::exp(-0.5F / sigma * overlap * overlap) : 1;
      score = overlap >= overlapLimit ? dropped : score * decay;
    }
  }

  call.allocate({}, call.outputCount() - 1).setIntegers({std::ssize(chosen)});
  chosen.resize(capacity);
  indices.setIntegers(chosen);
  if (call.input(5))
    call.setOutput(chosenScores, 1);
}

} // namespace

std::span<const Kernel> searchKernels() {
  static constexpr Kernel kernels[] = {
      {"ARG_MAX", "B i -> i", argExtreme<std::greater<>>},
      {"ARG_MAX", "a i -> i", argExtreme<std::greater<>>},
      {"ARG_MIN", "B i -> i", argExtreme<std::less<>>},
      {"ARG_MIN", "a i -> i", argExtreme<std::less<>>},
      {"BUCKETIZE", "t -> i", bucketize},
      {"NON_MAX_SUPPRESSION_V4", "f f i f f -> i i", nonMaxSuppression},
      {"NON_MAX_SUPPRESSION_V5", "f f i f f f -> i f i", nonMaxSuppression},
      {"TOPK_V2", "N i -> N i", topK},
      {"TOPK_V2", "A i -> A i", topK},
      {"UNIQUE", "N -> N i", unique},
      {"UNIQUE", "A -> A i", unique},
      {"WHERE", "t -> i", where},
  };
  return kernels;
}

} // namespace quantlens::exec
