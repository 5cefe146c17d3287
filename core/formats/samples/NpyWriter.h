#pragma once

#include "core/formats/samples/Array.h"
#include "core/support/Job.h"

#include <filesystem>

namespace quantlens::samples {

/// Writes row-major elements atomically, asking for a block at a time. NumPy must have `type`.
void writeNpy(const std::filesystem::path &path, ElementType type, const Shape &shape,
              const std::function<Bytes(size_t first, size_t count)> &elements,
              const Job &job = {});

} // namespace quantlens::samples
