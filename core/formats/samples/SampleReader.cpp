#include "core/formats/samples/SampleReader.h"

#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <algorithm>
#include <cmath>

namespace quantlens::samples {

static bool isAllFinite(std::span<const float> values) {
  // With no early exit the compiler vectorises this.
  unsigned notFinite = 0;
  for (const float value : values)
    notFinite |= !std::isfinite(value);
  return notFinite == 0;
}

/// `stored` as `type`. Floats may round; nothing else may change.
static Bytes convertChecked(ElementType storedType, const Bytes &stored, ElementType type) {
  if (storedType == type && !isFloat(type) && type != ElementType::Bool)
    return stored;
  const bool isReady = storedType == type && type == ElementType::Float32;
  Bytes converted = isReady ? stored : convertElements(storedType, stored, type);
  if (type == ElementType::Float32 && isAllFinite(converted.writable<float>()))
    return converted;

  Bytes before = convertElements(storedType, stored, ElementType::Float64);
  Bytes after = convertElements(type, converted, ElementType::Float64);
  for (const auto [given, taken] :
       llvm::zip_equal(before.writable<double>(), after.writable<double>())) {
    if (!std::isfinite(given))
      fail("it holds {0}", std::isnan(given) ? "NaN" : "infinity");
    if (isFloat(type) ? !std::isfinite(taken) : taken != given)
      fail("it holds {0}, which an input of type {1} cannot take", formatNumber(given, 10),
           nameOf(type));
  }
  return converted;
}

SampleReader::SampleReader(const std::filesystem::path &path, std::vector<Input> inputs)
    : path_(path.string()), inputs_(std::move(inputs)), positions_(inputs_.size()) {
  concerning(path_, [&] {
    for (const Input &input : inputs_)
      if (!isConvertible(input.type))
        fail("input '{0}' has type {1}, which samples cannot supply",
             printable(input.names.front()), nameOf(input.type));
    binding_ = bindArrays(path, inputs_);
  });
}

std::vector<Array> SampleReader::next() {
  std::vector<Array> sample;
  sample.reserve(inputs_.size());
  for (size_t input = 0; input < inputs_.size(); ++input)
    sample.push_back(nextFor(input));
  ++sampleIndex_;
  return sample;
}

Array SampleReader::nextFor(size_t input) {
  auto &[arrayIndex, cursor] = positions_[input];
  if (cursor && cursor->atEnd()) {
    cursor.reset();
    ++arrayIndex;
  }
  const BoundArray &array = binding_.arraysByInput[input].at(arrayIndex);
  const Input &wanted = inputs_[input];
  try {
    if (!cursor)
      cursor.emplace(array.source, array.sampleCount);
    const ElementType type =
        wanted.isQuantized && cursor->type() != wanted.type ? ElementType::Float32 : wanted.type;
    return {type, array.sampleShape, convertChecked(cursor->type(), cursor->next(), type)};
  } catch (const Error &error) {
    fail("{0}: {1}, sample {2}: {3}", path_, describe(array.source), sampleIndex_, error.what());
  }
}

} // namespace quantlens::samples
