#pragma once

#include <filesystem>
#include <vector>

namespace quantlens::session {

/// The file itself or, in a fixed order, those that make up a SavedModel folder.
std::vector<std::filesystem::path> filesOfModel(const std::filesystem::path &model);

} // namespace quantlens::session
