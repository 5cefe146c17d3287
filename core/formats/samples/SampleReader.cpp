#include "core/formats/samples/SampleReader.h"

#include "core/formats/samples/Normalisation.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Limits.h"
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
      fail("it holds {0}; remove that sample, or repair what made it",
           std::isnan(given) ? "NaN" : "infinity");
    if (isFloat(type) ? !std::isfinite(taken) : taken != given)
      fail("it holds {0}, which an input of type {1} cannot take; save the samples as {1}",
           formatNumber(given, 10), nameOf(type));
  }
  return converted;
}

SampleReader::SampleReader(Source source, std::vector<Input> inputs)
    : source_(std::move(source)), inputs_(std::move(inputs)), feeds_(inputs_.size()) {
  concerning(source_.isRandom() ? "random inputs" : source_.path.string(), [&] {
    for (const Input &input : inputs_)
      if (!isConvertible(input.type))
        fail("{0} has type {1}, which samples cannot supply", describe(input), nameOf(input.type));
    if (source_.isRandom())
      prepareRandom();
    else
      prepareFiles();
  });
}

void SampleReader::prepareRandom() {
  constexpr size_t mostDescribed = 4;
  limits::checkSamples(source_.randomCount);
  binding_.sampleCount = static_cast<int64_t>(source_.randomCount);
  for (const auto [index, input, feed] : llvm::enumerate(inputs_, feeds_)) {
    feed.random.emplace(input, source_.normalisation);
    if (index < mostDescribed)
      binding_.remarks.push_back(
          formatted("Random values for {0}: {1}.", describe(input), feed.random->describeValues()));
  }
}

void SampleReader::prepareFiles() {
  binding_ = bindArrays(source_, inputs_);
  const auto areImages = [](const std::vector<BoundArray> &arrays) {
    return arrays.front().source.encoding == Encoding::Image;
  };
  // Arrays that come beside images hold something else, such as a state.
  const bool normalisesArrays =
      source_.normalisation && llvm::none_of(binding_.arraysByInput, areImages);
  for (const auto [input, feed, arrays] :
       llvm::zip_equal(inputs_, feeds_, binding_.arraysByInput)) {
    const bool getsImages = areImages(arrays);
    if (getsImages && !source_.imageDecoder)
      fail("it holds images, which a pass cannot read by itself; give them to quantlens-cli "
           "(--data)");
    if (!getsImages && !(normalisesArrays && takesPixels(input, inputs_)))
      continue;
    // An input of plain integers beside a float one wants its pixels as they are.
    const bool isReal = isFloat(input.type) || input.isQuantized;
    feed.pixelRule =
        pixelRuleFor(input, isReal || inputs_.size() == 1 ? source_.normalisation : std::nullopt);
    if (!getsImages)
      binding_.remarks.push_back(formatted("The numbers for {0} are taken for pixels: {1}.",
                                           describe(input), describe(*source_.normalisation)));
    else if (!feed.pixelRule->remark.empty())
      binding_.remarks.push_back(feed.pixelRule->remark);
  }
  if (source_.normalisation &&
      llvm::none_of(feeds_, [](const Feed &feed) { return feed.pixelRule.has_value(); }))
    binding_.remarks.emplace_back("No input takes pixels, so the normalisation is not used.");
}

const BoundArray &SampleReader::arrayOf(size_t input, size_t sample) const {
  return *std::prev(std::ranges::upper_bound(
      binding_.arraysByInput[input], static_cast<int64_t>(sample), {}, &BoundArray::firstSample));
}

void SampleReader::failAt(size_t input, size_t sample, const Error &error) const {
  const BoundArray &array = arrayOf(input, sample);
  const bool isWholeFile = array.sampleCount == 1 && !array.source.nameInFolder.empty();
  fail("{0}: {1}{2}: {3}", source_.path.string(), describe(array.source),
       isWholeFile ? "" : formatted(", sample {0}", sample - array.firstSample), error.what());
}

std::function<Sample()> SampleReader::fetch(size_t sample) {
  if (sample >= size())
    throw std::out_of_range("there is no such sample");
  nextSample_ = sample + 1;
  Sample fetched;
  if (!binding_.labels.empty())
    fetched.label = binding_.labels[sample];
  for (size_t input = 0; input < inputs_.size(); ++input)
    fetched.arrays.push_back(source_.isRandom() ? Array() : readStored(input, sample));
  if (!source_.isRandom() && arrayOf(0, sample).sampleCount == 1)
    fetched.name = arrayOf(0, sample).source.nameInFolder;

  return [this, sample, fetched = std::move(fetched)] {
    Sample finished = fetched;
    for (const auto [input, array] : llvm::enumerate(finished.arrays))
      array = finish(input, sample, std::move(array));
    return finished;
  };
}

Array SampleReader::readStored(size_t input, size_t sample) {
  const BoundArray &array = arrayOf(input, sample);
  if (array.source.encoding == Encoding::Image)
    return {};
  Feed &feed = feeds_[input];
  try {
    if (std::exchange(feed.array, nullptr) != &array)
      feed.cursor.emplace(array.source, array.sampleCount);
    feed.cursor->seek(static_cast<int64_t>(sample) - array.firstSample);
    Array stored{feed.cursor->type(), array.sampleShape, feed.cursor->next()};
    if (stored.data.size() !=
        *checkedElementCount(stored.shape, INT64_MAX) * byteWidthOf(stored.type))
      fail("the file changed while it was being read");
    feed.array = &array;
    return stored;
  } catch (const Error &error) {
    failAt(input, sample, error);
  }
}

Array SampleReader::finish(size_t input, size_t sample, Array stored) const {
  const Feed &feed = feeds_[input];
  if (feed.random)
    return feed.random->draw(sample, input);
  const Input &wanted = inputs_[input];
  const auto convertTo = [&](ElementType type) {
    stored.data = convertChecked(stored.type, stored.data, type);
    stored.type = type;
  };
  try {
    if (const ArraySource &file = arrayOf(input, sample).source; file.encoding == Encoding::Image)
      stored = pixelsOf(
          source_.imageDecoder->decode(file.path, imageLayoutOf(wanted)->sizeIn(*wanted.shape)),
          wanted);
    if (feed.pixelRule) {
      convertTo(ElementType::Float32);
      normalise(stored, wanted, feed.pixelRule->normalisation);
    }
    const bool isStored =
        feed.pixelRule ? feed.pixelRule->givesStoredValues : stored.type == wanted.type;
    convertTo(wanted.isQuantized && !isStored ? ElementType::Float32 : wanted.type);
    return stored;
  } catch (const Error &error) {
    failAt(input, sample, error);
  }
}

} // namespace quantlens::samples
