#pragma once

#include "core/formats/samples/Binding.h"
#include "core/formats/samples/Pixels.h"
#include "core/formats/samples/RandomSamples.h"
#include "core/formats/samples/SampleCursor.h"

namespace quantlens::samples {

/// Feeds a model from a source's `path` or with random numbers, holding one sample at a time.
/// Every Error names the file. Not thread-safe.
class SampleReader {
public:
  /// Binds files and arrays to `inputs` and checks their shapes, without reading a sample.
  SampleReader(Source source, std::vector<Input> inputs);
  SampleReader(const std::filesystem::path &path, std::vector<Input> inputs)
      : SampleReader(Source{path}, std::move(inputs)) {}

  /// At least 1.
  size_t size() const { return binding_.sampleCount; }
  Contents contents() const { return {size(), !binding_.labels.empty(), binding_.remarks}; }
  /// One for each sample, or none.
  std::span<const int64_t> labels() const { return binding_.labels; }
  const std::vector<Input> &inputs() const { return inputs_; }

  /// An array for each input, of its type and shape. Refuses NaN, infinity, and a value that an
  /// integer input cannot hold. Any order will do, but going back in a compressed array is slow.
  Sample read(size_t sample) { return fetch(sample)(); }
  /// The arrays of the sample after the one that was read last.
  std::vector<Array> next() { return read(nextSample_).arrays; }

  /// Does the part of `read` that uses this object. The rest, such as decoding an image, may run
  /// once on any thread, beside further calls.
  std::function<Sample()> fetch(size_t sample);

private:
  struct Feed {
    std::optional<RandomInput> random;
    /// Set if the input gets pixels.
    std::optional<PixelRule> pixelRule;
    /// Within `array`, if there is one.
    std::optional<SampleCursor> cursor;
    const BoundArray *array = nullptr;
  };

  void prepareRandom();
  void prepareFiles();
  const BoundArray &arrayOf(size_t input, size_t sample) const;
  Array readStored(size_t input, size_t sample);
  Array finish(size_t input, size_t sample, Array stored) const;
  [[noreturn]] void failAt(size_t input, size_t sample, const Error &error) const;

  Source source_;
  std::vector<Input> inputs_;
  Binding binding_;
  std::vector<Feed> feeds_;
  size_t nextSample_ = 0;
};

} // namespace quantlens::samples
