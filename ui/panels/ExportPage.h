#pragma once

#include "core/snapshot/ExportSummary.h"

#include <filesystem>

namespace quantlens::ui {

/// What an export to `file` changed, as rich text.
std::string exportPage(const std::filesystem::path &file, const snapshot::ExportSummary &summary);

} // namespace quantlens::ui
