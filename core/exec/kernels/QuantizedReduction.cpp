#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/Reduction.h"
#include "core/exec/simd/Integers.h"

#include <bit>

namespace quantlens::exec {
namespace {

using simd::Fold;

/// The stored values, folded into int32.
Tensor foldStored(Call &call, const Reduction &reduction, Fold function) {
  const Bounds bounds = boundsOf(call.input().type());
  Tensor results = call.scratch(ElementType::Int32, reduction.shape);
  std::fill_n(results.writable<int32_t>(), results.count(),
              function == Fold::Sum       ? 0
              : function == Fold::Maximum ? bounds.low
                                          : bounds.high);
  forEachPlane({reduction.results, reduction.input}, [&](const Plane &plane) {
    simd::fold(function, plane, results.writable<int32_t>(), simd::sourceAt(call.input()));
  });
  return results;
}

/// Makes the op's result these int32 values, which wrap.
void setNarrowed(Call &call, const Tensor &values) {
  Tensor &output = call.allocate(values.shape());
  convertElements(values.type(), values.data(), output.type(), output.writable(), output.count());
}

template <Fold Function>
void foldAsStored(Call &call) {
  setNarrowed(call, foldStored(call, Reduction(call), Function));
}

void rescaleSums(Call &call, bool isMean) {
  const Reduction reduction(call);
  const Affine from = affineOf(call.inputInfo());
  const Affine to = affineOf(call.outputInfo());
  Multiplier multiplier = toRuntimeFixedPoint(double{from.scale} / to.scale);
  if (isMean && reduction.terms > 0) {
    // The mantissa takes the division, after as many doublings as it can bear.
    const int doublings = std::min<int>(std::bit_width(static_cast<uint64_t>(reduction.terms)) - 1,
                                        31 + multiplier.exponent);
    multiplier = {
        static_cast<int32_t>((int64_t{multiplier.mantissa} << doublings) / reduction.terms),
        multiplier.exponent - doublings};
  }
  const Tensor sums = foldStored(call, reduction, Fold::Sum);
  Tensor &output = call.allocate(reduction.shape);
  simd::requantize(simd::sourceAt(sums), static_cast<int32_t>(from.zeroPoint * reduction.terms),
                   {multiplier, to.zeroPoint, boundsOf(output.type())}, simd::targetAt(output),
                   output.count());
}

/// The runtime's reference kernel reads int8 as uint8, so this follows the one that devices run.
void sumOfInt8(Call &call) {
  const Reduction reduction(call);
  const Affine from = affineOf(call.inputInfo());
  const Affine to = affineOf(call.outputInfo());
  const float ratio = from.scale / to.scale;
  const float offset =
      static_cast<float>(-from.zeroPoint) * ratio * static_cast<float>(reduction.terms);
  const Bounds bounds = boundsOf(ElementType::Int8);
  const Tensor sums = foldStored(call, reduction, Fold::Sum);
  std::ranges::transform(
      sums.values<int32_t>(), call.allocate(reduction.shape).writable<int8_t>(), [&](int32_t sum) {
        const double steps = std::round(std::fma(static_cast<float>(sum), ratio, offset));
        return static_cast<int8_t>(bounds.clampReal(steps + to.zeroPoint));
      });
}

/// The runtime adds int16 without rescaling, and so refuses unequal scales.
void sumOfInt16(Call &call) {
  if (affineOf(call.inputInfo()) == affineOf(call.outputInfo()))
    return foldAsStored<Fold::Sum>(call);
  rescaleSums(call, /*isMean=*/false);
}

/// Each factor brings its share of the rescaling, so that the product stays within 32 bits.
void product(Call &call) {
  const Reduction reduction(call);
  const Affine from = affineOf(call.inputInfo());
  const Affine to = affineOf(call.outputInfo());
  const Multiplier perFactor = toRuntimeFixedPoint(
      from.scale / std::pow(double{to.scale}, 1.0 / static_cast<double>(reduction.terms)));
  const Shape factors = call.input().integers();
  std::vector<std::optional<int32_t>> products(elementCount(reduction.shape));
  forEachElement(
      [&](int64_t result, int64_t at) {
        const int64_t factor = factors[at] - from.zeroPoint;
        std::optional<int32_t> &soFar = products[result];
        soFar = soFar ? rescaleWide(*soFar * factor, perFactor) : static_cast<int32_t>(factor);
      },
      reduction.results, reduction.input);

  const Bounds bounds = boundsOf(call.outputInfo().type);
  Shape results;
  for (const std::optional<int32_t> &value : products)
    results.push_back(value ? bounds.clamp(rescaleWide(*value, perFactor) + to.zeroPoint)
                            : to.quantize(1, bounds));
  call.allocate(reduction.shape).setIntegers(results);
}

} // namespace

std::span<const Kernel> quantizedReductionKernels() {
  static constexpr Kernel kernels[] = {
      {"MEAN", "A i -> A", [](Call &call) { rescaleSums(call, /*isMean=*/true); }},
      {"REDUCE_MAX", "A i -> A", foldAsStored<Fold::Maximum>},
      {"REDUCE_MIN", "A i -> A", foldAsStored<Fold::Minimum>},
      {"REDUCE_PROD", "A i -> A", product},
      {"SUM", "c i -> c", sumOfInt8},
      {"SUM", "u i -> u", [](Call &call) { rescaleSums(call, /*isMean=*/false); }},
      {"SUM", "s i -> s", sumOfInt16},
  };
  return kernels;
}

} // namespace quantlens::exec
