#pragma once

#include "core/formats/samples/Source.h"
#include "core/snapshot/Comparison.h"
#include "core/support/Job.h"

namespace mlir::func {
class FuncOp;
} // namespace mlir::func

namespace quantlens::analysis {

/// Runs both functions on the samples. A null `reference` stands for the dequantized twin of
/// `quantized`. Throws an Error if their inputs do not correspond.
snapshot::Comparison compare(mlir::func::FuncOp reference, mlir::func::FuncOp quantized,
                             const samples::Source &samples, snapshot::Detail detail,
                             const Job &job);

} // namespace quantlens::analysis
