#pragma once

#include "core/formats/samples/Binding.h"
#include "core/formats/samples/SampleCursor.h"

namespace quantlens::samples {

/// Feeds a model from a .npy file, a .npz file or a folder of .npy files, holding one sample at a
/// time. Every Error names the file. Not thread-safe.
class SampleReader {
public:
  /// Binds arrays to `inputs` and checks their shapes, without reading a sample.
  SampleReader(const std::filesystem::path &path, std::vector<Input> inputs);

  /// At least 1.
  size_t size() const { return binding_.sampleCount; }

  /// The next of the `size()` samples: an array for each input, of its type and shape. Refuses NaN,
  /// infinity, and a value that an integer input cannot hold.
  std::vector<Array> next();

private:
  struct Position {
    size_t array = 0;
    std::optional<SampleCursor> cursor;
  };

  Array nextFor(size_t input);

  std::string path_;
  std::vector<Input> inputs_;
  Binding binding_;
  std::vector<Position> positions_;
  size_t sampleIndex_ = 0;
};

} // namespace quantlens::samples
