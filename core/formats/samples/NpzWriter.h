#pragma once

#include "core/formats/samples/Array.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <filesystem>

namespace quantlens::samples {

/// Takes one array for each name. May be called from any thread and in any order of samples.
using PutSample = llvm::function_ref<void(size_t sample, std::span<const Array> arrays)>;

/// Writes an uncompressed .npz whose arrays have the sample as their first axis. `produce` must put
/// each of the samples once; they go straight to their place in the file, so none is held in memory
/// and their order does not affect its bytes. If anything throws, `path` stays as it was.
void writeNpz(const std::filesystem::path &path, std::span<const std::string> names,
              size_t sampleCount, llvm::function_ref<void(PutSample)> produce);

} // namespace quantlens::samples
