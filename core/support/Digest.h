#pragma once

#include "core/support/Job.h"

#include <filesystem>
#include <span>
#include <string>

namespace quantlens {

/// "blake3:" and the hash of the files' contents, one after the other. What cannot be read counts
/// as empty.
std::string digestOf(std::span<const std::filesystem::path> files, const Job &job = {});

} // namespace quantlens
