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

/// Writes to a temporary file beside `path` and renames it over `path` once it is on disk. If
/// `write` throws or the disk refuses, `path` stays as it was. Throws an Error that names the file.
void writeFileAtomically(const std::filesystem::path &path,
                         llvm::function_ref<void(llvm::raw_pwrite_stream &)> write);

/// ".tflite" for "Model.TFLITE".
std::string lowerCaseExtension(const std::filesystem::path &path);

} // namespace quantlens
