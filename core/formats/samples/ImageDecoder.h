#pragma once

#include "core/support/Bytes.h"

#include <filesystem>

namespace quantlens::samples {

struct ImageSize {
  int64_t height = 0;
  int64_t width = 0;
};

struct Image {
  ImageSize size;
  /// Rows of red, green, blue and alpha bytes. The colours are not multiplied by alpha.
  Bytes rgba;
};

/// Implemented outside the core, which links no image library. Called from any thread.
class ImageDecoder {
public:
  virtual ~ImageDecoder() = default;

  /// Looks only at the file's first bytes.
  virtual bool recognises(const std::filesystem::path &file) const = 0;
  /// The image, turned upright and stretched to `size`, in which a negative side stays as it is.
  /// Throws an Error if the file is damaged.
  virtual Image decode(const std::filesystem::path &file, ImageSize size) const = 0;
};

} // namespace quantlens::samples
