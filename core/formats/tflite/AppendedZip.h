#pragma once

#include "core/support/Bytes.h"

#include <optional>

namespace quantlens::tflite {

/// The archive of labels and vocabularies that metadata writers put after a model.
struct AppendedZip {
  /// A zip file of its own: offsets count from its first byte.
  Bytes archive;
  /// In the model file, they counted from the start of that file.
  bool wasAbsolute = false;
};

/// Looks after the first `modelSize` bytes. Throws an Error if a zip starts there but is cut short.
std::optional<AppendedZip> findAppendedZip(const Bytes &file, size_t modelSize);

/// A copy of `archive` whose offsets are right when it starts at `position` of a file.
Bytes placeZipAt(const Bytes &archive, uint64_t position);

} // namespace quantlens::tflite
