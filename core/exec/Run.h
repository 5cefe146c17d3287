#pragma once

#include "core/formats/samples/Source.h"
#include "core/support/Job.h"

#include <filesystem>

namespace mlir::func {
class FuncOp;
} // namespace mlir::func

namespace quantlens::exec {

/// Throws an Error unless the samples for the function, and those named for any signature, bind to
/// the inputs and have their shapes. Neither runs the function nor reads a sample.
samples::Contents checkSamples(mlir::func::FuncOp function, const samples::Source &samples);

/// Runs the function on each sample, and writes the stored values of its outputs, or of all its
/// ops' results, to `npz`: one array for each tensor, whose first axis is the sample. An empty or
/// repeated name is written as `name#index`. If this throws, `npz` stays as it was.
///
/// Returns a sentence for each op that cannot be executed. What depends on one is left out, and it
/// is an Error if that leaves nothing.
std::vector<std::string> writeOutputs(mlir::func::FuncOp function, const samples::Source &samples,
                                      const std::filesystem::path &npz, bool allTensors,
                                      const Job &job);

} // namespace quantlens::exec
