#pragma once

#include "core/support/Job.h"

#include <filesystem>

namespace mlir::func {
class FuncOp;
} // namespace mlir::func

namespace quantlens::exec {

/// The number of samples. Throws an Error unless they bind to the function's inputs and have their
/// shapes. Neither runs the function nor reads a sample.
size_t checkSamples(mlir::func::FuncOp function, const std::filesystem::path &samples);

/// Runs the function on each sample, and writes the stored values of its outputs, or of all its
/// ops' results, to `npz`: one array for each tensor, whose first axis is the sample. An empty or
/// repeated name is written as `name#index`. If this throws, `npz` stays as it was.
void writeOutputs(mlir::func::FuncOp function, const std::filesystem::path &samples,
                  const std::filesystem::path &npz, bool allTensors, const Job &job);

} // namespace quantlens::exec
