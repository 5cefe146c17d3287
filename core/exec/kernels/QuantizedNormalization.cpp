#include "core/exec/FixedFunctions.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/Tables.h"
#include "core/exec/simd/Integers.h"

#include <bit>

/// Like the runtime's, these kernels write a fixed scale and zero point, whatever their result
/// declares.
namespace quantlens::exec {
namespace {

/// The rows along the last axis, and room for the integers of one.
struct Rows {
  explicit Rows(Call &call) : input(call.input()), output(call.allocate(input.shape())) {
    requireRankAtLeast(input.shape(), 1, "its input");
    length = input.shape().back();
    buffer = call.scratch(ElementType::Int32, {length});
  }

  std::span<int32_t> values() { return {buffer.writable<int32_t>(), static_cast<size_t>(length)}; }

  /// Fills the buffer from the row that starts at `first`; see `simd::lookUpBelowPeak`.
  int32_t lookUp(int64_t first, const std::vector<int32_t> &table, int droppedBits) {
    return Bounds().clamp(simd::lookUpBelowPeak(table.data(), simd::sourceAt(input, first),
                                                values().data(), length, droppedBits));
  }

  void store(int64_t first, Multiplier multiplier, int32_t zeroPoint) {
    simd::requantize(simd::sourceAt(buffer), 0, {multiplier, zeroPoint, boundsOf(output.type())},
                     simd::targetAt(output, first), length);
  }

  const Tensor &input;
  Tensor &output;
  int64_t length;
  Tensor buffer;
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
  const int outputBits = bitWidthOf(rows.output.type());
  const int32_t lowest = boundsOf(rows.output.type()).low;
  for (int64_t first = 0; first < rows.input.count(); first += rows.length) {
    Multiplier share = reciprocalOf(rows.lookUp(first, table.powers, Exponentials::sumBits),
                                    Exponentials::sumBits);
    share.exponent += outputBits - 31;
    // Beyond the widest shift, every share is less than half a step.
    rows.store(first, share.exponent < -31 ? Multiplier() : share, lowest);
  }
}

void logSoftmaxOfBytes(Call &call) {
  const Exponentials &table = call.prepared([&] { return Exponentials(call, 1); });
  Rows rows(call);
  for (int64_t first = 0; first < rows.input.count(); first += rows.length) {
    const int32_t logSum = logarithmOf(rows.lookUp(first, table.powers, Exponentials::sumBits));
    rows.lookUp(first, table.exponents, 0);
    // From Q5 to sixteenths.
    for (int32_t &value : rows.values())
      value = shiftRounding(Bounds().clamp(int64_t{value} - logSum), 22);
    rows.store(first, unitMultiplier, boundsOf(rows.output.type()).high);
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
  for (int64_t first = 0; first < rows.input.count(); first += rows.length) {
    const int32_t sum = rows.lookUp(first, powers, 0);
    const int headroom = std::countl_zero(static_cast<uint32_t>(sum)) - 1;
    // The sum as 1 + x, where x has 16 bits.
    const int64_t x = (((int64_t{sum} << headroom) + (1 << 13)) >> 14) - 65536;
    rows.store(first, {reciprocals(x + INT16_MIN) << headroom, 1}, 0);
  }
}

/// The result counts in steps of 1 / 128 from the middle of its type.
void l2NormalizationOfBytes(Call &call) {
  Rows rows(call);
  const int32_t zeroPoint = affineOf(call.inputInfo()).zeroPoint;
  const bool isSigned = rows.input.type() == ElementType::Int8;
  for (int64_t first = 0; first < rows.input.count(); first += rows.length) {
    simd::requantize(simd::sourceAt(rows.input, first), zeroPoint, {unitMultiplier},
                     simd::targetAt(rows.buffer), rows.length);
    int32_t sumOfSquares = 0;
    for (const int32_t value : rows.values())
      sumOfSquares += value * value;
    Multiplier inverseNorm = inverseSquareRootOf(sumOfSquares);
    // The runtime's two kernels differ in where they multiply by 128, and so in their rounding.
    if (isSigned)
      inverseNorm.exponent += 7;
    else
      for (int32_t &value : rows.values())
        value *= 128;
    rows.store(first, inverseNorm, isSigned ? 0 : 128);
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
