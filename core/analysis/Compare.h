#pragma once

#include "core/formats/samples/Source.h"
#include "core/snapshot/Comparison.h"
#include "core/support/Job.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace quantlens::exec {
class ResultMemory;
} // namespace quantlens::exec

namespace quantlens::analysis {

struct ComparedFunctions {
  /// The one that the samples are meant for: `quantized`, or what passes made that from.
  mlir::func::FuncOp original;
  /// Null for the dequantized twin of `original`.
  mlir::func::FuncOp reference;
  mlir::func::FuncOp quantized;
};

/// Runs the reference and the quantized function on the samples. Throws an Error if their inputs do
/// not correspond, or if nothing of them can be executed. `memory` may be null, and changes no
/// figure.
snapshot::Comparison compare(ComparedFunctions functions, const samples::Source &samples,
                             snapshot::Detail detail, exec::ResultMemory *memory, const Job &job);

} // namespace quantlens::analysis
