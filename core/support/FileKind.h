#pragma once

#include <filesystem>

/// Tells files apart by their first bytes, since names mislead. A file that cannot be read is of no
/// kind here; its reader reports that.
namespace quantlens {

bool isTfliteFile(const std::filesystem::path &path);
/// `refuseForeignModel` can say what it is.
bool isForeignFile(const std::filesystem::path &path);

/// Throws an Error for a model of another framework, or an archive: what it is, and the way on.
void refuseForeignModel(const std::filesystem::path &path);
/// Throws an Error for a Git LFS pointer or a web page, which stand in for a file that was not
/// fetched.
void refusePlaceholder(const std::filesystem::path &path);

} // namespace quantlens
