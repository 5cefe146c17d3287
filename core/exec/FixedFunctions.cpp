#include "core/exec/FixedFunctions.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <array>
#include <bit>
#include <numbers>

namespace quantlens::exec {
namespace {

template <int IntegerBits>
using Fixed = gemmlowp::FixedPoint<int32_t, IntegerBits>;
using Fraction = Fixed<0>;

Fraction fraction(double value) {
  return Fraction::FromDouble(value);
}

/// How far a positive number can be shifted left before it reaches the sign bit.
int headroomOf(int32_t x) {
  return std::countl_zero(static_cast<uint32_t>(x)) - 1;
}

int32_t shiftSaturating(int32_t x, int bits) {
  return Bounds().clamp(int64_t{x} << bits);
}

/// 65536 / (1 + e^(-i / 24)). Each point is raised by half of what the chord to the next one lacks
/// at its middle, which halves the error of interpolating.
const std::array<int32_t, 256> &logisticTable() {
  static const auto table = [] {
    const auto exact = [](double i) { return 65536 / (1 + std::exp(-i / 24)); };
    std::array<int32_t, 256> points;
    for (int i = 0; i < std::ssize(points); ++i) {
      const double lack = exact(i + 0.5) - (exact(i) + exact(i + 1)) / 2;
      points[i] = static_cast<int32_t>(std::lround(exact(i) + lack / 2));
    }
    points.back() = 65535;
    return points;
  }();
  return table;
}

/// The table at |x| / 2^bits, times 2^bits. Nothing beyond its end.
std::optional<int32_t> interpolateLogistic(int32_t x, int bits) {
  const std::array<int32_t, 256> &table = logisticTable();
  const int64_t distance = std::abs(int64_t{x});
  const int64_t index = distance >> bits;
  if (index + 1 >= std::ssize(table))
    return std::nullopt;
  return (table[index] << bits) + (table[index + 1] - table[index]) * (distance - (index << bits));
}

} // namespace

int32_t expOfNonPositive(int32_t x) {
  return gemmlowp::exp_on_negative_values(Fixed<5>::FromRaw(x)).raw();
}

/// x is split into a power of sqrt(2) and a rest near 2^(-1/4), whose logarithm is a rational
/// function.
int32_t logarithmOf(int32_t x) {
  const double fourthRoot = std::sqrt(std::numbers::sqrt2);
  const Fraction rootOfHalf = fraction(1 / std::numbers::sqrt2);
  const int headroom = headroomOf(x);
  const int headroomOfScaled = headroomOf((Fraction::FromRaw(x) * rootOfHalf).raw());
  const Fraction rest = Fraction::FromRaw(
      std::min(shiftSaturating((Fraction::FromRaw(x << headroom) * rootOfHalf).raw(), 1),
               shiftSaturating(x, headroomOfScaled)));
  const double octaves = std::max(11.25 - headroom, 11.75 - headroomOfScaled);

  const Fraction centre = fraction(1 / fourthRoot);
  const Fraction offset = (rest - centre) + (rest - centre);
  const Fraction square = offset * offset;
  const Fraction above = offset * rest + offset * square * fraction(fourthRoot * 11 / 240);
  const Fraction belowLessOne =
      gemmlowp::RoundingHalfSum(rest, centre) *
          (fraction(2 / fourthRoot - fourthRoot) + offset + fraction(fourthRoot / 20) * square) +
      fraction(fourthRoot / 4) * offset;
  return gemmlowp::Rescale<5>(Fixed<6>::FromDouble(octaves) * fraction(std::numbers::ln2) +
                              gemmlowp::Rescale<6>(above) *
                                  gemmlowp::one_over_one_plus_x_for_x_in_0_1(belowLessOne))
      .raw();
}

Multiplier reciprocalOf(int32_t x, int integerBits) {
  const int shift = headroomOf(x) + 1;
  const auto afterLeadingOne = static_cast<int32_t>((int64_t{x} << shift) & INT32_MAX);
  return {gemmlowp::one_over_one_plus_x_for_x_in_0_1(Fraction::FromRaw(afterLeadingOne)).raw(),
          shift - integerBits};
}

/// Five steps of Newton's method, once powers of 4 have brought x between 2^27 and 2^29.
Multiplier inverseSquareRootOf(int32_t x) {
  if (x < 2)
    return {INT32_MAX, 0};
  const int quadruplings = headroomOf(x) / 2 - 1;
  const int32_t normal = quadruplings < 0 ? x / 4 : x << (2 * quadruplings);
  const auto half = Fixed<3>::FromRaw(shiftRounding(normal >> 1, 1));
  auto root = Fixed<3>::One();
  for (int step = 0; step < 5; ++step)
    root = gemmlowp::Rescale<3>(Fixed<3>::FromDouble(1.5) * root -
                                half * gemmlowp::Rescale<3>(root * root * root));
  const int32_t mantissa = (root * fraction(1 / std::numbers::sqrt2)).raw();
  const int exponent = quadruplings - 11;
  return {mantissa << std::max(exponent, 0), std::min(exponent, 0)};
}

int16_t tabulatedLogistic(int32_t x) {
  const int32_t upperHalf = (interpolateLogistic(x, 9).value_or(0x7FFF << 10) + 512) >> 10;
  return static_cast<int16_t>(x < 0 ? 32768 - upperHalf : upperHalf);
}

/// tanh x = 2 logistic(2 x) - 1
int16_t tabulatedTanh(int32_t x) {
  const int32_t size = ((interpolateLogistic(x, 8).value_or(0xFFFF << 8) + 128) >> 8) - 32768;
  return static_cast<int16_t>(x < 0 ? -size : size);
}

std::optional<int> powerOfTwoIn(float scale) {
  const float exponent = std::log(scale) * (1 / std::numbers::ln2_v<float>);
  if (std::abs(exponent - std::round(exponent)) < 1e-3F)
    return static_cast<int>(std::round(exponent));
  return std::nullopt;
}

} // namespace quantlens::exec
