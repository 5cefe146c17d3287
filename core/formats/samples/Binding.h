#pragma once

#include "core/formats/samples/Array.h"
#include "core/formats/samples/ArraySource.h"

namespace quantlens::samples {

/// An array, seen as samples for one input.
struct BoundArray {
  ArraySource source;
  int64_t sampleCount = 0;
  /// As the model takes it: with the batch axis, and with no unknown size.
  Shape sampleShape;
};

struct Binding {
  /// For each input, the arrays that hold its samples, one after the other.
  std::vector<std::vector<BoundArray>> arraysByInput;
  int64_t sampleCount = 0;
};

/// Decides which arrays feed which input, and checks their shapes and counts. Reads only headers.
Binding bindArrays(const std::filesystem::path &path, std::span<const Input> inputs);

/// "array 'x'".
std::string describe(const ArraySource &array);

} // namespace quantlens::samples
