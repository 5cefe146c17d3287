#include "core/exec/FixedFunctions.h"
#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/simd/Integers.h"

#include <bit>

namespace quantlens::exec {
namespace {

using simd::Combination;
using enum Combination::Function;

/// Some whole rows of an operand as one dense run. Those that are broadcast are copied.
class DenseRows {
public:
  DenseRows(Call &call, const Tensor &tensor) : call_(call), tensor_(tensor) {}

  simd::Source at(Plane::Layout layout, int64_t firstRow, int64_t rows, int64_t columns) {
    const int64_t first = layout.at(firstRow, 0);
    if (layout.columnStep == 1 && (rows == 1 || layout.rowStep == columns))
      return simd::sourceAt(tensor_, first);
    if (first != copiedFrom_ || copy_.count() < rows * columns) {
      copy_ = materialize(call_, tensor_,
                          {{rows, columns}, {layout.rowStep, layout.columnStep}, first});
      copiedFrom_ = first;
    }
    return simd::sourceAt(copy_);
  }

private:
  Call &call_;
  const Tensor &tensor_;
  Tensor copy_;
  int64_t copiedFrom_ = -1;
};

void combine(Call &call, const Combination &combination) {
  // Long enough to fill the vectors however short the rows are, and short enough for the cache.
  constexpr int64_t runLength = 4096;
  const Shape shape = broadcastShape(call.input(0).shape(), call.input(1).shape());
  Tensor &output = call.allocate(shape);
  DenseRows left(call, call.input(0));
  DenseRows right(call, call.input(1));
  forEachPlane({View::dense(call.input(0).shape()).broadcastTo(shape),
                View::dense(call.input(1).shape()).broadcastTo(shape), View::dense(shape)},
               [&](const Plane &plane) {
                 const int64_t rowsInRun = std::max<int64_t>(1, runLength / plane.columns);
                 for (int64_t row = 0; row < plane.rows; row += rowsInRun) {
                   const int64_t rows = std::min(rowsInRun, plane.rows - row);
                   simd::combine(combination, left.at(plane.layouts[0], row, rows, plane.columns),
                                 right.at(plane.layouts[1], row, rows, plane.columns),
                                 simd::targetAt(output, plane.layouts[2].at(row, 0)),
                                 rows * plane.columns);
                 }
               });
}

struct Ends {
  explicit Ends(const Call &call)
      : left(affineOf(call.inputInfo(0))), right(affineOf(call.inputInfo(1))),
        output(affineOf(call.outputInfo())),
        bounds(storedBounds(activationOf(call.options()), call.outputInfo())) {}

  Requantization requantization(double multiplier) const {
    return {toRuntimeFixedPoint(multiplier), output.zeroPoint, bounds};
  }

  /// Twice the coarser scale leaves room for a sum.
  double commonScale() const { return 2 * std::max(left.scale, right.scale); }

  Combination onCommonScale(Combination::Function function, int headroom, double toOutput) const {
    return {function,
            {left.zeroPoint, toRuntimeFixedPoint(left.scale / commonScale())},
            {right.zeroPoint, toRuntimeFixedPoint(right.scale / commonScale())},
            headroom,
            requantization(toOutput)};
  }

  Affine left;
  Affine right;
  Affine output;
  Bounds bounds;
};

/// With scales that are powers of two, the older 16-bit kernels only shift the finer operand.
std::optional<Combination> byShifting(Combination::Function function, const Ends &ends) {
  const std::optional<int> left = powerOfTwoIn(ends.left.scale);
  const std::optional<int> right = powerOfTwoIn(ends.right.scale);
  const std::optional<int> output = powerOfTwoIn(ends.output.scale);
  if (!left || !right || std::max(left, right) != output)
    return std::nullopt;
  // Doubling and then halving is exact, so only the shift rounds.
  constexpr int32_t half = 1 << 30;
  return Combination{function,
                     {ends.left.zeroPoint, {half, *left - *output}},
                     {ends.right.zeroPoint, {half, *right - *output}},
                     /*headroom=*/1,
                     ends.requantization(1)};
}

template <Combination::Function Function>
void addOrSubtract(Call &call) {
  const Ends ends(call);
  const bool isWide = call.input().type() == ElementType::Int16;
  if (isWide && call.options().flag("pot_scale_int16", true))
    if (const std::optional<Combination> shifting = byShifting(Function, ends))
      return combine(call, *shifting);
  const int headroom = isWide ? 15 : 20;
  combine(call, ends.onCommonScale(Function, headroom,
                                   ends.commonScale() / std::ldexp(ends.output.scale, headroom)));
}

void squaredDifference(Call &call) {
  const Ends ends(call);
  const int headroom = call.input().type() == ElementType::Int16 ? 0 : 7;
  combine(call, ends.onCommonScale(SquaredDifference, headroom,
                                   ends.commonScale() * ends.commonScale() /
                                       std::ldexp(ends.output.scale, 2 * headroom)));
}

template <Combination::Function Function>
void product(Call &call) {
  const Ends ends(call);
  combine(call,
          {.function = Function,
           .left = {ends.left.zeroPoint, toRuntimeFixedPoint(ends.left.scale / ends.output.scale)},
           .right = {ends.right.zeroPoint},
           .output = ends.requantization(ends.left.scale * ends.right.scale / ends.output.scale)});
}

/// The runtime takes the operands for fractions of 15 bits and the result for one of 7, whatever
/// their scales say.
void narrowingProduct(Call &call) {
  const Ends ends(call);
  zipOperands<int16_t>(call, [&](int16_t left, int16_t right) {
    const int32_t fraction = std::min((left * right + (1 << 14)) >> 15, int{INT16_MAX});
    return static_cast<uint8_t>(
        ends.bounds.clamp(shiftRounding(fraction, 8) + ends.output.zeroPoint));
  });
}

/// Dividing by zero saturates.
void divide(Call &call) {
  const Ends ends(call);
  const Requantization last =
      ends.requantization(ends.left.scale / (ends.right.scale * ends.output.scale));
  const auto quotient = [&](int32_t above, int32_t below) {
    if (below < 0)
      std::tie(above, below) = std::pair(-above, -below);
    if (above == 0)
      return last(0);
    if (below <= 0)
      return above > 0 ? last.bounds.high : last.bounds.low;
    const Multiplier reciprocal = reciprocalOf(below, 31);
    const int headroom = std::countl_zero(static_cast<uint32_t>(above < 0 ? ~above : above)) - 1;
    const int32_t scaled = multiplyHigh(multiplyHigh(above << headroom, reciprocal.mantissa),
                                        last.multiplier.mantissa);
    const int exponent = last.multiplier.exponent + reciprocal.exponent - headroom;
    return last.bounds.clamp(int64_t{shiftRounding(scaled, std::clamp(-exponent, 0, 62))} +
                             last.zeroPoint);
  };
  visitStored(call.input().type(), [&]<typename T>(T) {
    zipOperands<T>(call, [&](T left, T right) {
      return static_cast<T>(quotient(left - ends.left.zeroPoint, right - ends.right.zeroPoint));
    });
  });
}

} // namespace

std::span<const Kernel> quantizedArithmeticKernels() {
  static constexpr Kernel kernels[] = {
      {"ADD", "A A -> A", addOrSubtract<Add>},
      {"DIV", "A A -> A", divide},
      {"MAXIMUM", "A A -> A", [](Call &call) { combine(call, {Maximum}); }},
      {"MINIMUM", "A A -> A", [](Call &call) { combine(call, {Minimum}); }},
      {"MUL", "A A -> A", product<Multiply>},
      {"MUL", "s s -> w", narrowingProduct},
      {"PRELU", "A A -> A", product<Prelu>},
      {"SQUARED_DIFFERENCE", "A A -> A", squaredDifference},
      {"SUB", "A A -> A", addOrSubtract<Subtract>},
  };
  return kernels;
}

} // namespace quantlens::exec
