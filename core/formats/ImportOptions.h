#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace quantlens::formats {

/// Which part of a TensorFlow graph is the model. Whatever is left empty is worked out.
struct ImportOptions {
  /// Tensor names, as "node" or "node:1".
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// One for each input, in order; -1 for an unknown size.
  std::vector<std::vector<int64_t>> inputShapes;
  /// A SavedModel's signature.
  std::string signature;

  bool operator==(const ImportOptions &) const = default;
};

} // namespace quantlens::formats
