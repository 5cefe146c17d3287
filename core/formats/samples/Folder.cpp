#include "core/formats/samples/Folder.h"

#include "core/formats/samples/Labels.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace quantlens::samples {
namespace fs = std::filesystem;

static bool comesBefore(const fs::path &left, const fs::path &right) {
  const int order = llvm::StringRef(left.stem().native()).compare_numeric(right.stem().native());
  return order != 0 ? order < 0 : left < right;
}

static bool isHidden(const fs::path &path) {
  return path.filename().native().starts_with('.') || path.filename() == "__MACOSX";
}

std::string Folder::nameOf(const fs::path &path) const {
  return path.lexically_relative(root_).string();
}

Listing Folder::list(const fs::path &folder) {
  std::error_code code;
  if (!listed_.insert(fs::weakly_canonical(folder, code)).second)
    return {};
  std::vector<fs::path> paths;
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end;
       entry.increment(code))
    paths.push_back(entry->path());
  if (code)
    fail("{0}cannot be read: {1}",
         folder == root_ ? "" : "folder '" + printable(nameOf(folder)) + "' ", code.message());
  std::ranges::sort(paths, comesBefore);

  Listing listing;
  for (const fs::path &path : paths) {
    if (!fs::is_directory(path, code))
      addFile(path, listing);
    else if (isHidden(path))
      skip({&path, 1});
    else
      listing.subfolders.push_back(path);
  }
  return listing;
}

void Folder::addFile(const fs::path &path, Listing &listing) {
  const std::optional<Encoding> encoding = encodingByExtension(path);
  const std::string name = nameOf(path);
  if (path.filename() == classListName)
    listing.classList = path;
  if (!encoding || isHidden(path)) {
    skippedFiles_.push_back(name);
  } else {
    ArraySource file =
        concerning("file '" + printable(name) + "'", [&] { return fileSource(path, *encoding); });
    file.nameInFolder = name;
    if (encoding == Encoding::Image && decoder_ && !decoder_->recognises(path))
      unreadableImages_.push_back(name);
    else
      listing.files.push_back(std::move(file));
  }
}

std::vector<ArraySource> Folder::filesBelow(Listing listing) {
  for (const fs::path &subfolder : listing.subfolders)
    std::ranges::move(filesBelow(list(subfolder)), std::back_inserter(listing.files));
  return std::move(listing.files);
}

void Folder::keepOnly(Encoding encoding, std::vector<ArraySource> &files) {
  const auto isOther = [&](const ArraySource &file) { return file.encoding != encoding; };
  for (const ArraySource &file : files)
    if (isOther(file))
      skip({&file, 1});
  std::erase_if(files, isOther);
}

void Folder::skip(std::span<const ArraySource> files) {
  for (const ArraySource &file : files)
    skippedFiles_.push_back(file.nameInFolder);
}

void Folder::skip(std::span<const fs::path> subfolders) {
  for (const fs::path &subfolder : subfolders)
    skippedFolders_.push_back(nameOf(subfolder));
}

std::string Folder::readClassList(const fs::path &path) {
  std::erase(skippedFiles_, nameOf(path));
  const Bytes file = readFile(path);
  return concerning("file '" + printable(nameOf(path)) + "'", [&] { return textOf(file).str(); });
}

std::vector<std::string> Folder::remarks() const {
  std::vector<std::string> remarks;
  const auto add = [&](std::span<const std::string> names, std::string_view noun) {
    if (!names.empty())
      remarks.push_back(
          formatted("Skipped {0} ({1}).", formatCount(names.size(), noun), listNames(names)));
  };
  add(skippedFiles_, "stray file");
  add(unreadableImages_, "unreadable image");
  add(skippedFolders_, "subfolder");
  return remarks;
}

Encoding mainEncodingOf(std::span<const ArraySource> files) {
  const auto countOf = [&](Encoding encoding) {
    return std::ranges::count(files, encoding, &ArraySource::encoding);
  };
  return std::ranges::max({Encoding::Npy, Encoding::Npz, Encoding::Raw, Encoding::Image}, {},
                          countOf);
}

} // namespace quantlens::samples
