#include "core/exec/FixedFunctions.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/Tables.h"
#include "core/exec/simd/Integers.h"

#include <bit>

/// Like the runtime's, these kernels write a fixed scale and zero point, whatever their result
/// declares.
namespace quantlens::exec {
namespace {

/// The rows along the last axis, a block at a time: one short row would leave the processor
/// waiting.
class Rows {
public:
  explicit Rows(Call &call) : input_(call.input()), output_(call.allocate(input_.shape())) {
    requireRankAtLeast(input_.shape(), 1, "its input");
    length_ = input_.shape().back();
    buffer_ = call.scratch(ElementType::Int32, {std::max(length_, blockValues)});
  }

  /// Goes to the first block, and then to each next one. False after the last.
  bool advance() {
    first_ += std::ssize(sums_) * length_;
    if (first_ == input_.count())
      return false;
    sums_.resize(std::min(buffer_.count(), input_.count() - first_) / length_);
    multipliers_.resize(sums_.size());
    return true;
  }

  /// One row of the block's integers.
  std::span<int32_t> values(size_t row) {
    return {buffer_.writable<int32_t>() + row * length_, static_cast<size_t>(length_)};
  }

  /// Sets the integers to the input less its zero point.
  void centre(int32_t zeroPoint) {
    simd::requantize(simd::sourceAt(input_, first_), zeroPoint, {unitMultiplier},
                     simd::targetAt(buffer_), std::ssize(sums_) * length_);
  }

  /// Sets the integers, and returns each row's sum; see `simd::lookUpBelowPeak`.
  std::span<const int32_t> lookUp(const std::vector<int32_t> &table, int droppedBits) {
    simd::lookUpBelowPeak(table.data(), simd::sourceAt(input_, first_), length_, droppedBits,
                          buffer_.writable<int32_t>(), sums_);
    return sums_;
  }

  /// Writes the block's results: each row's integers times `multiplierOf(row)`.
  template <typename Function>
  void store(int32_t zeroPoint, Function multiplierOf) {
    for (size_t row = 0; row < multipliers_.size(); ++row)
      multipliers_[row] = multiplierOf(row);
    simd::requantizeRows(buffer_.data<int32_t>(), length_, multipliers_, zeroPoint,
                         simd::targetAt(output_, first_));
  }

private:
  static constexpr int64_t blockValues = 2048;

  const Tensor &input_;
  Tensor &output_;
  int64_t length_;
  int64_t first_ = 0;
  Tensor buffer_;
  std::vector<int32_t> sums_;
  std::vector<Multiplier> multipliers_;
};

/// What the 8-bit kernels make of a value that lies some steps below its row's peak.
struct Exponentials {
  Exponentials(const Call &call, double beta) {
    const double perStep = std::ldexp(beta * affineOf(call.inputInfo()).scale, 26);
    const Multiplier toExponent = toRuntimeFixedPoint(std::clamp<double>(perStep, 0, INT32_MAX));
    const int reach = std::min(255, (31 << 26) >> leftShiftOf(toExponent));
    for (int steps = 0; steps <= reach; ++steps) {
      exponents[steps] = rescale(-steps, toExponent);
      powers[steps] = expOfNonPositive(exponents[steps]);
    }
  }

  /// They are summed in Q12.
  static constexpr int sumBits = 12;

  /// In Q5 and in Q0.
  std::vector<int32_t> exponents = std::vector<int32_t>(256, INT32_MIN);
  std::vector<int32_t> powers = std::vector<int32_t>(256, 0);
};

void softmaxOfBytes(Call &call) {
  const Exponentials &table =
      call.prepared([&] { return Exponentials(call, call.options().real("beta")); });
  Rows rows(call);
  const ElementType type = call.outputInfo().type;
  const int outputBits = bitWidthOf(type);
  while (rows.advance()) {
    const std::span<const int32_t> sums = rows.lookUp(table.powers, Exponentials::sumBits);
    rows.store(boundsOf(type).low, [&](size_t row) {
      Multiplier share = reciprocalOf(sums[row], Exponentials::sumBits);
      share.exponent += outputBits - 31;
      // Beyond the widest shift, every share is less than half a step.
      return share.exponent < -31 ? Multiplier() : share;
    });
  }
}

void logSoftmaxOfBytes(Call &call) {
  const Exponentials &table = call.prepared([&] { return Exponentials(call, 1); });
  Rows rows(call);
  std::vector<int32_t> logSums;
  while (rows.advance()) {
    logSums.clear();
    std::ranges::transform(rows.lookUp(table.powers, Exponentials::sumBits),
                           std::back_inserter(logSums), logarithmOf);
    rows.lookUp(table.exponents, 0);
    rows.store(boundsOf(call.outputInfo().type).high, [&](size_t row) {
      // From Q5 to sixteenths.
      for (int32_t &value : rows.values(row))
        value = shiftRounding(Bounds().clamp(int64_t{value} - logSums[row]), 22);
      return unitMultiplier;
    });
  }
}

/// A table of `function` from `min` to `max`, whose results count in steps of 1 / 32768.
InterpolatedTable tableOfFractions(double min, double max, double (*function)(double)) {
  return {min, max, 2.0, llvm::function_ref<double(double)>(function)};
}

void softmaxOfInt16(Call &call) {
  static const InterpolatedTable exponentials = tableOfFractions(-10, 0, exp);
  static const InterpolatedTable reciprocals =
      tableOfFractions(0, 1, [](double x) { return 1 / (1 + x); });
  const std::vector<int32_t> &powers = call.prepared([&] {
    const float perStep = affineOf(call.inputInfo()).scale * call.options().real("beta");
    const Multiplier toTable = toRuntimeFixedPoint(perStep / (10.0 / 65535));
    std::vector<int32_t> table(65536);
    for (int32_t steps = 0; steps < std::ssize(table); ++steps)
      table[steps] = exponentials(int64_t{rescale(-steps, toTable)} + INT16_MAX);
    return table;
  });

  Rows rows(call);
  while (rows.advance()) {
    const std::span<const int32_t> sums = rows.lookUp(powers, 0);
    rows.store(0, [&](size_t row) {
      const int headroom = std::countl_zero(static_cast<uint32_t>(sums[row])) - 1;
      // The sum as 1 + x, where x has 16 bits.
      const int64_t x = (((int64_t{sums[row]} << headroom) + (1 << 13)) >> 14) - 65536;
      return Multiplier{reciprocals(x + INT16_MIN) << headroom, 1};
    });
  }
}

/// The result counts in steps of 1 / 128 from the middle of its type.
void l2NormalizationOfBytes(Call &call) {
  Rows rows(call);
  const int32_t zeroPoint = affineOf(call.inputInfo()).zeroPoint;
  const bool isSigned = call.input().type() == ElementType::Int8;
  while (rows.advance()) {
    rows.centre(zeroPoint);
    rows.store(isSigned ? 0 : 128, [&](size_t row) {
      int32_t sumOfSquares = 0;
      for (const int32_t value : rows.values(row))
        sumOfSquares += value * value;
      Multiplier inverseNorm = inverseSquareRootOf(sumOfSquares);
      // The runtime's two kernels differ in where they multiply by 128, and so in their rounding.
      if (isSigned)
        inverseNorm.exponent += 7;
      else
        for (int32_t &value : rows.values(row))
          value *= 128;
      return inverseNorm;
    });
  }
}

} // namespace

std::span<const Kernel> quantizedNormalizationKernels() {
  static constexpr Kernel kernels[] = {
      {"L2_NORMALIZATION", "W -> W", l2NormalizationOfBytes},
      {"LOG_SOFTMAX", "W -> W", logSoftmaxOfBytes},
      {"SOFTMAX", "w -> a", softmaxOfBytes},
      {"SOFTMAX", "s -> s", softmaxOfInt16},
  };
  return kernels;
}

} // namespace quantlens::exec
