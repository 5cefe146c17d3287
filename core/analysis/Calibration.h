#pragma once

#include "core/formats/samples/Source.h"
#include "core/quant/Params.h"
#include "core/support/Job.h"

#include <llvm/ADT/DenseMap.h>
#include <mlir/IR/Value.h>

#include <filesystem>

namespace mlir::func {
class FuncOp;
} // namespace mlir::func

namespace quantlens::analysis {

/// The min and max over all samples of each float32 argument and op result, constants aside, in
/// `function` and in those that it calls. A bound may be infinite. A tensor that never holds a
/// value, being empty or in a branch that no sample takes, has no entry.
/// Throws an Error that names the tensor and the sample if one holds NaN.
llvm::DenseMap<mlir::Value, quant::Range> calibrate(mlir::func::FuncOp function,
                                                    const samples::Source &samples, const Job &job);

} // namespace quantlens::analysis
