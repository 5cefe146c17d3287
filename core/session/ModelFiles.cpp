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

} // namespace quantlens::session
