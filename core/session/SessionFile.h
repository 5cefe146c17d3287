#pragma once

#include "core/session/SavedSession.h"

/// The .qlens file; docs/formats.md describes it. Every Error from here names the file.
namespace quantlens::session {

/// By its extension.
bool isSessionFile(const std::filesystem::path &path);

/// Its paths come back absolute. The samples have no image decoder yet.
SavedSession readSession(const std::filesystem::path &path);
/// Atomically.
void writeSession(const SavedSession &session, const std::filesystem::path &path);

} // namespace quantlens::session
