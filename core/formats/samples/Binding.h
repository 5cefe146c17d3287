#pragma once

#include "core/formats/samples/Fitting.h"

namespace quantlens::samples {

struct Binding {
  /// For each input, the arrays that hold its samples, one after the other.
  std::vector<std::vector<BoundArray>> arraysByInput;
  int64_t sampleCount = 0;
  /// One for each sample, or none.
  std::vector<int64_t> labels;
  std::vector<std::string> remarks;
};

/// Decides which arrays and files at `source.path` feed which input, and checks their shapes and
/// counts. Reads only headers and labels.
Binding bindArrays(const Source &source, std::span<const Input> inputs);

/// Whether a normalisation that the user chose applies to the arrays for one of `inputs`.
bool takesPixels(const Input &input, std::span<const Input> inputs);

} // namespace quantlens::samples
