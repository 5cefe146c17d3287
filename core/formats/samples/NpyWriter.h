#pragma once

#include "core/formats/samples/Array.h"
#include "core/support/Job.h"

#include <filesystem>

namespace quantlens::samples {

/// Writes row-major `data` atomically. NumPy must have `type`.
void writeNpy(const std::filesystem::path &path, ElementType type, const Shape &shape,
              const Bytes &data, const Job &job = {});

} // namespace quantlens::samples
