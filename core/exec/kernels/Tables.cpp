#include "core/exec/kernels/Tables.h"

#include "core/exec/simd/Integers.h"

namespace quantlens::exec {
namespace {

constexpr Bounds int16Bounds{INT16_MIN, INT16_MAX};

} // namespace

StoredTable::StoredTable(ElementType type, llvm::function_ref<int32_t(int32_t)> function)
    : results_(Tensor::allocate(type, {int64_t{1} << bitWidthOf(type)})) {
  const Bounds bounds = boundsOf(type);
  visitStored(type, [&]<typename T>(T) {
    T *results = results_.writable<T>();
    for (int32_t x = bounds.low; x <= bounds.high; ++x)
      results[static_cast<std::make_unsigned_t<T>>(x)] = static_cast<T>(bounds.clamp(function(x)));
  });
}

void StoredTable::apply(const Tensor &input, Tensor &output) const {
  if (input.width() == 1)
    return simd::lookUp(results_.data<uint8_t>(), input.data<uint8_t>(), output.writable<uint8_t>(),
                        input.count());
  std::ranges::transform(input.values<uint16_t>(), output.writable<int16_t>(),
                         [results = results_.data<int16_t>()](uint16_t x) { return results[x]; });
}

template <typename Real>
InterpolatedTable::InterpolatedTable(Real min, Real max, Real outputWidth,
                                     llvm::function_ref<Real(Real)> function) {
  const Real step = (max - min) / lines;
  const Real gain = 65536 / outputWidth;
  const auto startOf = [&](int line) { return std::fma(static_cast<Real>(line), step, min); };
  for (int line = 0; line < lines; ++line) {
    // Each point moves by half of its line's error at the middle.
    const Real start = std::round(function(startOf(line)) * gain);
    const Real chord = std::round(std::fma(function(startOf(line + 1)), gain, start) / 2);
    const Real curve = std::round(function(startOf(line) + step / 2) * gain);
    const Real error = std::isfinite(chord - curve) ? chord - curve : 0;
    points_[line] = static_cast<int16_t>(int16Bounds.clampReal(start - std::round(error / 2)));
  }
  points_.back() = static_cast<int16_t>(int16Bounds.clampReal(std::round(function(max) * gain)));
}

template InterpolatedTable::InterpolatedTable(float, float, float,
                                              llvm::function_ref<float(float)>);
template InterpolatedTable::InterpolatedTable(double, double, double,
                                              llvm::function_ref<double(double)>);

int16_t InterpolatedTable::operator()(int64_t x) const {
  const int32_t position = int16Bounds.clamp(x) - INT16_MIN;
  const int16_t *line = &points_[position / 128];
  const auto rise = static_cast<int16_t>(line[1] - line[0]);
  return static_cast<int16_t>(line[0] + ((rise * (position % 128) + 64) >> 7));
}

} // namespace quantlens::exec
