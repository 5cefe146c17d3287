#include "core/exec/FixedFunctions.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/Tables.h"

#include <functional>
#include <numbers>

namespace quantlens::exec {
namespace {

/// From a stored value to the stored result, which may lie outside its type.
using Transfer = std::function<int32_t(int32_t)>;
using RealFunction = std::function<float(float)>;

struct Ends {
  explicit Ends(const Call &call)
      : call(call), input(affineOf(call.inputInfo())), output(affineOf(call.outputInfo())),
        bounds(boundsOf(call.outputInfo().type)),
        isWide(call.outputInfo().type == ElementType::Int16) {}

  /// From the input's scale to the output's.
  Multiplier ratio() const { return toRuntimeFixedPoint(input.scale / output.scale); }

  const Call &call;
  Affine input;
  Affine output;
  Bounds bounds;
  bool isWide;
};

/// Every kernel here is a table, which the op's first sample fills.
template <Transfer (*Make)(const Ends &)>
void tabulated(Call &call) {
  const Tensor &input = call.input();
  call.prepared([&] { return StoredTable(input.type(), Make(Ends(call))); })
      .apply(input, call.allocate(input.shape()));
}

Transfer sampled(const Ends &ends, const RealFunction &function) {
  return [ends, function, perStep = 1 / ends.output.scale](int32_t x) {
    const float steps = std::round(function(ends.input.dequantize(x)) * perStep);
    return ends.bounds.clampReal((std::isnan(steps) ? 0.0 : steps) + ends.output.zeroPoint);
  };
}

/// `outputWidth` is by default the difference of the rounded ends.
Transfer sampledOrInterpolated(const Ends &ends, const RealFunction &function,
                               std::optional<float> outputWidth = {}) {
  if (!ends.isWide)
    return sampled(ends, function);
  return InterpolatedTable(
      ends.input.dequantize(INT16_MIN), ends.input.dequantize(INT16_MAX),
      outputWidth.value_or(ends.output.dequantize(INT16_MAX) - ends.output.dequantize(INT16_MIN)),
      llvm::function_ref<float(float)>(function));
}

template <float (*Function)(float)>
Transfer real(const Ends &ends) {
  return sampled(ends, Function);
}

float negated(float x) {
  return -x;
}
float squared(float x) {
  return x * x;
}
float elu(float x) {
  return x < 0 ? std::expm1(x) : x;
}

Transfer exponential(const Ends &ends) {
  return sampledOrInterpolated(ends, expf);
}

Transfer logarithm(const Ends &ends) {
  const float lowest = ends.output.dequantize(ends.bounds.low);
  // Only in this kernel does the runtime's compiler round the width once.
  return sampledOrInterpolated(
      ends, [=](float x) { return x > 0 ? std::log(x) : lowest; }, ends.output.scale * 65535);
}

Transfer gelu(const Ends &ends) {
  constexpr auto rootOfHalf = static_cast<float>(std::numbers::sqrt2 / 2);
  constexpr auto slope = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  if (!ends.call.options().flag("approximate"))
    return sampled(ends, [](float x) { return x / 2 * std::erfc(-x * rootOfHalf); });
  return sampled(ends, [](float x) {
    return x / 2 * (1 + std::tanh(slope * std::fma(0.044715F * x * x, x, x)));
  });
}

/// Brings int16 to the steps of `function`'s table. An input scale from 2^-12 up to 2^`coarsest`
/// that is near a power of two counts as that.
Transfer fromLogisticTable(const Ends &ends, int16_t (*function)(int32_t), int coarsest) {
  double factor = ends.input.scale * 12288.0;
  if (const std::optional<int> power = powerOfTwoIn(ends.input.scale);
      power >= -12 && power <= coarsest)
    factor = std::ldexp(12288.0, *power);
  int shift = 0;
  while (shift < 31 && std::ldexp(factor, shift) <= INT16_MAX / 2.0)
    ++shift;
  return [=, whole = int64_t{Bounds().clampReal(std::ldexp(factor, shift))}](int32_t x) {
    return function(Bounds().clamp((x * whole + (int64_t{1} << shift) / 2) >> shift));
  };
}

Transfer logistic(const Ends &ends) {
  if (ends.isWide)
    return fromLogisticTable(ends, tabulatedLogistic, -12);
  return sampled(ends, [](float x) { return 1 / (1 + std::exp(-x)); });
}

Transfer hyperbolicTangent(const Ends &ends) {
  return ends.isWide ? fromLogisticTable(ends, tabulatedTanh, -11) : sampled(ends, tanhf);
}

Transfer reciprocalRoot(const Ends &ends) {
  if (ends.isWide)
    return sampledOrInterpolated(ends, [highest = ends.output.scale * INT16_MAX](float x) {
      return x > 0 ? 1 / std::sqrt(x) : highest;
    });
  constexpr int fractionBits = 20;
  Multiplier toOutput =
      toRuntimeFixedPoint(1.0 / (std::sqrt(ends.input.scale) * ends.output.scale));
  toOutput.exponent -= fractionBits;
  return [=](int32_t x) {
    if (x <= ends.input.zeroPoint)
      return ends.bounds.high;
    Multiplier root = inverseSquareRootOf(x - ends.input.zeroPoint);
    root.exponent += fractionBits;
    return rescale(rescale(1, root), toOutput) + ends.output.zeroPoint;
  };
}

Transfer absolute(const Ends &ends) {
  return [ends, ratio = ends.ratio()](int32_t x) {
    const int32_t steps = x - ends.input.zeroPoint;
    return rescale(steps < 0 ? -steps : steps, ratio) + ends.output.zeroPoint;
  };
}

constexpr int unbounded = INT32_MAX;

template <int Low, int High>
Transfer relu(const Ends &ends) {
  const Clamp clamp{Low, High == unbounded ? INFINITY : static_cast<float>(High)};
  const Requantization last{ends.ratio(), ends.output.zeroPoint,
                            storedBounds(clamp, ends.call.outputInfo())};
  return [=](int32_t x) { return last(x - ends.input.zeroPoint); };
}

Transfer leakyRelu(const Ends &ends) {
  const Multiplier leak =
      toRuntimeFixedPoint(ends.input.scale * ends.call.options().real("alpha") / ends.output.scale);
  return [=, ratio = ends.ratio()](int32_t x) {
    const int32_t steps = x - ends.input.zeroPoint;
    return rescale(steps, steps < 0 ? leak : ratio) + ends.output.zeroPoint;
  };
}

/// x * gate, where the gate rises from 0 at -3 to 1 at 3. The runtime computes both in 16 bits.
Transfer hardSwish(const Ends &ends) {
  const float fineScale = ends.input.scale / 128;
  const Multiplier toOutput = toRuntimeFixedPoint(fineScale / ends.output.scale);
  const Multiplier toGate = toRuntimeFixedPoint(fineScale / (3.0F / 32768));
  if (ends.isWide || toOutput.exponent > 0)
    return sampled(ends, [](float x) { return x * std::clamp(x + 3, 0.0F, 6.0F) / 6; });
  return [=](int32_t x) {
    const auto timesMantissa = [](int32_t value, Multiplier multiplier) {
      return rescaleWide(value, {multiplier.mantissa, 0});
    };
    const Bounds saturation = boundsOf(ElementType::Int16);
    const auto fine = static_cast<int16_t>((x - ends.input.zeroPoint) * 128);
    const int up = leftShiftOf(toGate);
    // The last doubling waits until after the mantissa, which is at least a half.
    const int32_t early = saturation.clamp(int64_t{fine} << std::max(up - 1, 0));
    const int32_t late = saturation.clamp(timesMantissa(early, toGate) << std::min(up, 1));
    const int32_t gate = (shiftRounding(late, rightShiftOf(toGate)) + 32768) / 2;
    return shiftRounding(gate * timesMantissa(fine, toOutput) / 32768, rightShiftOf(toOutput)) +
           ends.output.zeroPoint;
  };
}

} // namespace

std::span<const Kernel> quantizedUnaryKernels() {
  static constexpr Kernel kernels[] = {
      {"ABS", "A -> A", tabulated<absolute>},
      {"CEIL", "A -> A", tabulated<real<ceilf>>},
      {"COS", "A -> A", tabulated<real<cosf>>},
      {"ELU", "A -> A", tabulated<real<elu>>},
      {"EXP", "A -> A", tabulated<exponential>},
      {"FLOOR", "A -> A", tabulated<real<floorf>>},
      {"GELU", "A -> A", tabulated<gelu>},
      {"HARD_SWISH", "A -> A", tabulated<hardSwish>},
      {"LEAKY_RELU", "A -> A", tabulated<leakyRelu>},
      {"LOG", "A -> A", tabulated<logarithm>},
      {"LOGISTIC", "A -> A", tabulated<logistic>},
      {"NEG", "A -> A", tabulated<real<negated>>},
      {"RELU", "A -> A", tabulated<relu<0, unbounded>>},
      {"RELU6", "A -> A", tabulated<relu<0, 6>>},
      {"RELU_0_TO_1", "A -> A", tabulated<relu<0, 1>>},
      {"RELU_N1_TO_1", "A -> A", tabulated<relu<-1, 1>>},
      {"ROUND", "A -> A", tabulated<real<nearbyintf>>},
      {"RSQRT", "A -> A", tabulated<reciprocalRoot>},
      {"SIN", "A -> A", tabulated<real<sinf>>},
      {"SQRT", "A -> A", tabulated<real<sqrtf>>},
      {"SQUARE", "A -> A", tabulated<real<squared>>},
      {"TANH", "A -> A", tabulated<hyperbolicTangent>},
  };
  return kernels;
}

} // namespace quantlens::exec
