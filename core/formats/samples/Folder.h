#pragma once

#include "core/formats/samples/ArraySource.h"
#include "core/formats/samples/ImageDecoder.h"

#include <set>

namespace quantlens::samples {

/// Files and subfolders come in the order of their names, with "2" before "10".
struct Listing {
  /// Those that may hold samples.
  std::vector<ArraySource> files;
  std::vector<std::filesystem::path> subfolders;
  /// Empty if there is none.
  std::filesystem::path classList;
};

/// Lists a folder of samples, and keeps count of what is passed over.
class Folder {
public:
  /// `decoder` may be null.
  Folder(std::filesystem::path root, const ImageDecoder *decoder)
      : root_(std::move(root)), decoder_(decoder) {}

  Listing list(const std::filesystem::path &folder);
  /// The files of `listing`, and of its subfolders at any depth.
  std::vector<ArraySource> filesBelow(Listing listing);

  /// Skips those that are encoded otherwise.
  void keepOnly(Encoding encoding, std::vector<ArraySource> &files);
  void skip(std::span<const ArraySource> files);
  void skip(std::span<const std::filesystem::path> subfolders);
  /// A class list counts as skipped until this is called.
  std::string readClassList(const std::filesystem::path &path);
  /// Sentences on what was skipped.
  std::vector<std::string> remarks() const;

private:
  std::string nameOf(const std::filesystem::path &path) const;
  void addFile(const std::filesystem::path &path, Listing &listing);

  std::filesystem::path root_;
  const ImageDecoder *decoder_;
  /// Links can lead in a circle.
  std::set<std::filesystem::path> listed_;
  std::vector<std::string> skippedFiles_;
  std::vector<std::string> unreadableImages_;
  std::vector<std::string> skippedFolders_;
};

/// The encoding that most have.
Encoding mainEncodingOf(std::span<const ArraySource> files);

} // namespace quantlens::samples
