#pragma once

#include "core/support/Bytes.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <string>

namespace quantlens {

/// The whole file, copied rather than mapped: converters rewrite models in place.
/// Throws an Error that names the file.
Bytes readFile(const std::filesystem::path &path);

/// UTF-8 text without the byte order mark that Windows editors put in front.
llvm::StringRef textOf(const Bytes &file);

/// A file that is complete but not yet in its place, mapped rather than copied.
struct WrittenFile {
  /// Gives back the memory of all that has been read so far.
  void dropPages() const;

  Bytes bytes;
};

/// Writes to a temporary file beside `path`, shows that to `verify`, and renames it over `path`
/// once it is on disk. If either function throws, the disk refuses or the process is killed, `path`
/// stays as it was. A link stays a link, and a file keeps its owner and permissions. Throws an
/// Error that names the file.
void writeFileAtomically(const std::filesystem::path &path,
                         llvm::function_ref<void(llvm::raw_pwrite_stream &)> write,
                         llvm::function_ref<void(const WrittenFile &)> verify = nullptr);

/// ".tflite" for "Model.TFLITE".
std::string lowerCaseExtension(const std::filesystem::path &path);

} // namespace quantlens
