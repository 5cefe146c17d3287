#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

#include <cmath>

namespace quantlens::exec {
namespace {

using simd::Unary;

template <typename T, typename Function>
void mapEach(Call &call, Function function) {
  const Tensor &input = call.input();
  std::ranges::transform(input.values<T>(), call.allocate(input.shape()).writable<T>(), function);
}

template <Unary Function>
void vectorised(Call &call) {
  const Tensor &input = call.input();
  simd::map(Function, input.data(), call.allocate(input.shape()).writable(), input.count());
}

template <float (*Function)(float)>
void scalar(Call &call) {
  mapEach<float>(call, Function);
}

template <typename Function>
void mapNumbers(Call &call, Function function) {
  visitNumber(call.input().type(), [&]<typename T>(T) { mapEach<T>(call, function); });
}

void clampTo(Call &call, Clamp bounds) {
  const Tensor &input = call.input();
  simd::clamp(bounds, input.data(), call.allocate(input.shape()).writable(), input.count());
}

void absolute(Call &call) {
  if (call.input().type() == ElementType::Float32)
    return scalar<fabsf>(call);
  Shape values = call.input().integers();
  for (int64_t &value : values)
    value = value < 0 ? -value : value;
  call.allocate(call.input().shape()).setIntegers(values);
}

void negate(Call &call) {
  if (call.input().type() == ElementType::Float32)
    return vectorised<Unary::Negate>(call);
  mapNumbers(call, std::negate());
}

void sign(Call &call) {
  mapNumbers(call, [](auto x) { return (x > 0) - (x < 0); });
}

void square(Call &call) {
  mapNumbers(call, [](auto x) { return x * x; });
}

void gelu(Call &call) {
  if (call.options().flag("approximate"))
    return vectorised<Unary::GeluByTanh>(call);
  vectorised<Unary::Gelu>(call);
}

void leakyRelu(Call &call) {
  Tensor slope = call.scratch(ElementType::Float32, {});
  *slope.writable() = call.options().real("alpha");
  combineFloats(simd::Binary::Prelu, call.input(), slope, call.allocate(call.input().shape()));
}

} // namespace

std::span<const Kernel> unaryKernels() {
  static constexpr Kernel kernels[] = {
      {"ABS", "f -> f", absolute},
      {"ABS", "P -> P", absolute},
      {"CEIL", "f -> f", scalar<ceilf>},
      {"COS", "f -> f", scalar<cosf>},
      {"ELU", "f -> f", vectorised<Unary::Elu>},
      {"EXP", "f -> f", vectorised<Unary::Exp>},
      {"FLOOR", "f -> f", scalar<floorf>},
      {"GELU", "f -> f", gelu},
      {"HARD_SWISH", "f -> f", vectorised<Unary::HardSwish>},
      {"LEAKY_RELU", "f -> f", leakyRelu},
      {"LOG", "f -> f", scalar<logf>},
      {"LOGICAL_NOT", "b -> b", [](Call &call) { mapEach<bool>(call, std::logical_not()); }},
      {"LOGISTIC", "f -> f", vectorised<Unary::Logistic>},
      {"NEG", "N -> N", negate},
      {"RELU", "f -> f", [](Call &call) { clampTo(call, {.low = 0}); }},
      {"RELU6", "f -> f", [](Call &call) { clampTo(call, {0, 6}); }},
      {"RELU_0_TO_1", "f -> f", [](Call &call) { clampTo(call, {0, 1}); }},
      {"RELU_N1_TO_1", "f -> f", [](Call &call) { clampTo(call, {-1, 1}); }},
      {"ROUND", "f -> f", scalar<nearbyintf>},
      {"RSQRT", "f -> f", vectorised<Unary::Rsqrt>},
      {"SIGN", "N -> N", sign},
      {"SIN", "f -> f", scalar<sinf>},
      {"SQRT", "f -> f", vectorised<Unary::Sqrt>},
      {"SQUARE", "N -> N", square},
      {"TANH", "f -> f", vectorised<Unary::Tanh>},
  };
  return kernels;
}

} // namespace quantlens::exec
