#include "core/formats/samples/Survey.h"

#include "core/formats/samples/Normalisation.h"
#include "core/support/Elements.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

#include <cmath>
#include <unordered_set>

namespace quantlens::samples {

Array realValuesOf(const Array &array, const Input &input) {
  if (array.type == ElementType::Float32)
    return array;
  Bytes real = convertElements(array.type, array.data, ElementType::Float32);
  if (input.isQuantized && input.range) {
    const double levels = std::ldexp(1, bitWidthOf(array.type));
    const double lowest = isSignedInteger(array.type) ? -levels / 2 : 0;
    const double scale = (input.range->max - input.range->min) / (levels - 1);
    for (float &value : real.writable<float>())
      value = static_cast<float>(input.range->min + (value - lowest) * scale);
  }
  return {ElementType::Float32, array.shape, real};
}

InputSurvey InputSurvey::of(const Input &input) {
  return {input.names.front(),
          {},
          input.range || !input.normalisation ? input.range : rangeOf(*input.normalisation)};
}

void InputSurvey::add(const Array &array, const Input &input) {
  const Array real = realValuesOf(array, input);
  const std::span<const float> values = real.data.as<float>();
  if (values.empty())
    return;
  const auto [min, max] = std::ranges::minmax(values);
  span = valueCount == 0
             ? quant::Range{min, max}
             : quant::Range{std::min<double>(span.min, min), std::max<double>(span.max, max)};
  valueCount += values.size();
}

Survey survey(SampleReader reader, const Job &job) {
  Survey result{reader.size()};
  llvm::append_range(result.inputs, llvm::map_range(reader.inputs(), InputSurvey::of));

  std::unordered_set<size_t> digests;
  for (size_t sample = 0; sample < reader.size(); ++sample) {
    job.report("Surveying the samples", sample, reader.size());
    llvm::hash_code digest(0);
    const std::vector<Array> arrays = reader.next();
    for (const auto [array, input, seen] :
         llvm::zip_equal(arrays, reader.inputs(), result.inputs)) {
      digest =
          llvm::hash_combine(digest, llvm::xxh3_64bits({array.data.data(), array.data.size()}));
      seen.add(array, input);
    }
    digests.insert(digest);
  }
  result.distinctCount = digests.size();
  return result;
}

} // namespace quantlens::samples
