#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace quantlens::samples {

class ImageDecoder;

/// value = (pixel - mean) / deviation, for pixels of 0 to 255 and the model's order of channels.
struct Normalisation {
  std::array<float, 3> mean{0, 0, 0};
  std::array<float, 3> deviation{1, 1, 1};
  bool isBgr = false;

  bool operator==(const Normalisation &) const = default;
};

/// Where samples come from, and how they are read.
struct Source {
  /// A .npy or .npz file, or a folder.
  std::filesystem::path path;
  /// For the signatures that `path` does not feed, by key.
  std::map<std::string, std::filesystem::path> bySignature;
  /// For images, and for arrays of pixels.
  std::optional<Normalisation> normalisation;
  /// Null in a program that reads no images.
  std::shared_ptr<const ImageDecoder> imageDecoder;
  /// So many seeded random inputs, in place of files.
  size_t randomCount = 0;

  bool isRandom() const { return randomCount > 0; }
  bool empty() const { return path.empty() && bySignature.empty() && !isRandom(); }

  bool operator==(const Source &) const = default;
};

/// What a source holds for one function.
struct Contents {
  size_t count = 0;
  bool hasLabels = false;
  /// Sentences for the user, such as how many stray files were skipped.
  std::vector<std::string> remarks;
};

} // namespace quantlens::samples
