#include "core/session/ModelFiles.h"

#include <algorithm>

namespace quantlens::session {
namespace fs = std::filesystem;

std::vector<fs::path> filesOfModel(const fs::path &model) {
  std::error_code code;
  const bool isFolder = fs::is_directory(model, code);
  if (!isFolder && !model.filename().string().starts_with("saved_model.pb"))
    return {model};
  const fs::path folder = isFolder ? model : model.parent_path();
  std::vector<fs::path> files = {folder / "saved_model.pb", folder / "saved_model.pbtxt"};
  for (const fs::directory_entry &entry : fs::directory_iterator(folder / "variables", code))
    files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

uint64_t byteCountOfModel(const fs::path &model) {
  uint64_t total = 0;
  std::error_code absent;
  for (const fs::path &file : filesOfModel(model))
    if (const uint64_t size = fs::file_size(file, absent); !absent)
      total += size;
  return total;
}

std::vector<fs::path> pathsOf(const samples::Source &samples) {
  std::vector<fs::path> paths;
  if (!samples.path.empty())
    paths.push_back(samples.path);
  for (const auto &[key, path] : samples.bySignature)
    paths.push_back(path);
  return paths;
}

FileTimes timesOf(const samples::Source &samples) {
  FileTimes times;
  std::error_code absent;
  for (const fs::path &path : pathsOf(samples))
    if (fs::is_regular_file(path, absent))
      times.push_back(fs::last_write_time(path, absent));
  return times;
}

} // namespace quantlens::session
