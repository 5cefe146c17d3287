#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

#include <cmath>

namespace quantlens::exec {
namespace {

using simd::Binary;

/// Rounds towards zero.
int64_t quotient(int64_t left, int64_t right) {
  if (right == 0)
    fail("it divides an integer by zero");
  // The lowest integer over -1 would trap.
  return right == -1 ? -left : left / right;
}

int64_t flooredQuotient(int64_t left, int64_t right) {
  const int64_t truncated = quotient(left, right);
  return truncated - (truncated * right != left && (left < 0) != (right < 0));
}

int64_t flooredRemainder(int64_t left, int64_t right) {
  return left - flooredQuotient(left, right) * right;
}

int64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0)
    fail("it raises an integer to the negative power {0}", exponent);
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base *= base)
    result *= exponent % 2 == 1 ? base : 1;
  return result;
}

int64_t sum(int64_t left, int64_t right) {
  return left + right;
}
int64_t difference(int64_t left, int64_t right) {
  return left - right;
}
int64_t product(int64_t left, int64_t right) {
  return left * right;
}
int64_t larger(int64_t left, int64_t right) {
  return std::max(left, right);
}
int64_t smaller(int64_t left, int64_t right) {
  return std::min(left, right);
}
int64_t squaredDifference(int64_t left, int64_t right) {
  return (left - right) * (left - right);
}
int64_t exclusiveOr(int64_t left, int64_t right) {
  return left ^ right;
}
int64_t shiftedRight(int64_t left, int64_t right) {
  return left >> std::clamp<int64_t>(right, 0, 63);
}

float flooredFloatQuotient(float left, float right) {
  return std::floor(left / right);
}

float flooredFloatRemainder(float left, float right) {
  const float remainder = std::fmod(left, right);
  return remainder != 0 && (remainder < 0) != (right < 0) ? remainder + right : remainder;
}

/// Integer arithmetic mostly computes shapes, so one loop in 64 bits serves every type.
void zipIntegers(Call &call, int64_t (*function)(int64_t, int64_t)) {
  const Shape shape = broadcastShape(call.input(0).shape(), call.input(1).shape());
  const Shape left = call.input(0).integers();
  const Shape right = call.input(1).integers();
  const Clamp bounds = activationOf(call.options());
  const int64_t low = std::isinf(bounds.low) ? INT64_MIN : static_cast<int64_t>(bounds.low);
  const int64_t high = std::isinf(bounds.high) ? INT64_MAX : static_cast<int64_t>(bounds.high);
  Shape results;
  forEachElement(
      [&](int64_t l, int64_t r) {
        results.push_back(std::clamp(function(left[l], right[r]), low, high));
      },
      View::dense(call.input(0).shape()).broadcastTo(shape),
      View::dense(call.input(1).shape()).broadcastTo(shape));
  call.allocate(shape).setIntegers(results);
}

template <Binary Function>
void vectorised(Call &call) {
  const Tensor &left = call.input(0);
  const Tensor &right = call.input(1);
  combineFloats(Function, left, right, call.allocate(broadcastShape(left.shape(), right.shape())),
                activationOf(call.options()));
}

template <float (*Function)(float, float)>
void scalar(Call &call) {
  zipOperands<float>(call, Function);
}

template <int64_t (*Function)(int64_t, int64_t)>
void integral(Call &call) {
  zipIntegers(call, Function);
}

void addAll(Call &call) {
  Tensor &total = call.allocate(call.input().shape());
  total.fillWithZeros();
  for (const Tensor &term : call.inputs()) {
    requireShape(term.shape(), total.shape(), "an operand");
    visitNumber(total.type(), [&]<typename T>(T) {
      std::ranges::transform(term.values<T>(), total.values<T>(), total.writable<T>(), std::plus());
    });
  }
}

} // namespace

std::span<const Kernel> arithmeticKernels() {
  static constexpr Kernel kernels[] = {
      {"ADD", "f f -> f", vectorised<Binary::Add>},
      {"ADD", "P P -> P", integral<sum>},
      {"ADD_N", "N N* -> N", addAll},
      {"ATAN2", "f f -> f", scalar<atan2f>},
      {"BITWISE_XOR", "I I -> I", integral<exclusiveOr>},
      {"DIV", "f f -> f", vectorised<Binary::Divide>},
      {"DIV", "P P -> P", integral<quotient>},
      {"FLOOR_DIV", "f f -> f", scalar<flooredFloatQuotient>},
      {"FLOOR_DIV", "P P -> P", integral<flooredQuotient>},
      {"FLOOR_MOD", "f f -> f", scalar<flooredFloatRemainder>},
      {"FLOOR_MOD", "P P -> P", integral<flooredRemainder>},
      {"MAXIMUM", "f f -> f", vectorised<Binary::Maximum>},
      {"MAXIMUM", "P P -> P", integral<larger>},
      {"MINIMUM", "f f -> f", vectorised<Binary::Minimum>},
      {"MINIMUM", "P P -> P", integral<smaller>},
      {"MUL", "f f -> f", vectorised<Binary::Multiply>},
      {"MUL", "P P -> P", integral<product>},
      {"POW", "f f -> f", scalar<powf>},
      {"POW", "P P -> P", integral<power>},
      {"PRELU", "f f -> f", vectorised<Binary::Prelu>},
      {"RIGHT_SHIFT", "I I -> I", integral<shiftedRight>},
      {"SQUARED_DIFFERENCE", "f f -> f", vectorised<Binary::SquaredDifference>},
      {"SQUARED_DIFFERENCE", "P P -> P", integral<squaredDifference>},
      {"SUB", "f f -> f", vectorised<Binary::Subtract>},
      {"SUB", "P P -> P", integral<difference>},
  };
  return kernels;
}

} // namespace quantlens::exec
