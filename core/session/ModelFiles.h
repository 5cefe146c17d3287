#pragma once

#include "core/formats/samples/Source.h"

#include <filesystem>
#include <vector>

namespace quantlens::session {

/// The file itself or, in a fixed order, those that make up a SavedModel folder.
std::vector<std::filesystem::path> filesOfModel(const std::filesystem::path &model);

/// Of all those files together.
uint64_t byteCountOfModel(const std::filesystem::path &model);

/// Each file or folder that is named.
std::vector<std::filesystem::path> pathsOf(const samples::Source &samples);

/// When each of those files last changed. A folder counts as never changed.
using FileTimes = std::vector<std::filesystem::file_time_type>;
FileTimes timesOf(const samples::Source &samples);

} // namespace quantlens::session
