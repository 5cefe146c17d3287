#pragma once

#include "core/formats/samples/Source.h"
#include "core/quant/Params.h"
#include "core/recipe/Recipe.h"
#include "core/support/Job.h"

#include <llvm/ADT/DenseMap.h>
#include <mlir/IR/Value.h>

namespace mlir::func {
class FuncOp;
} // namespace mlir::func

namespace quantlens::analysis {

struct RangeRule {
  recipe::RangeMethod method = recipe::RangeMethod::MinMax;
  double percentile = 99.99;
  /// Of the activations, for RangeMethod::LeastError.
  int bits = 8;
};

struct Calibration {
  /// Of each float32 argument and op result, constants aside. A bound may be infinite. A tensor
  /// that never holds a value, being empty or in a branch that no sample takes, has no entry.
  llvm::DenseMap<mlir::Value, quant::Range> ranges;
  /// A sentence for each op that cannot be executed. What depends on one has no range.
  std::vector<std::string> leftOut;
};

/// Runs each function on its samples. A function that several of them call gets its ranges from
/// all. Throws an Error that names the tensor and the sample if one holds NaN.
Calibration calibrate(llvm::ArrayRef<mlir::func::FuncOp> functions, const samples::Source &samples,
                      const RangeRule &rule, const Job &job);

} // namespace quantlens::analysis
