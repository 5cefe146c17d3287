#pragma once

#include "core/checks/Report.h"
#include "core/quant/Ranges.h"

#include <cmath>

/// The checks, by what they look at.
namespace quantlens::checks {

using quant::mostSpreadFor;

/// Each tensor's own parameters.
void checkTensor(const TensorView &tensor, Report &report);
/// What the op's kernel needs of its types and scales.
void checkKernel(const OpView &op, Report &report);
/// The weights and bias of a convolution or FULLY_CONNECTED.
void checkWeights(const OpView &op, Report &report);
/// Ranges that do not go together.
void checkRanges(const OpView &op, Report &report);
/// What the samples show.
void checkLayer(const OpView &op, Report &report);
void checkCast(const OpView &op, Report &report);
/// What the target lacks.
void checkPortability(const OpView &op, Report &report);

void checkFloatOps(mlir::func::FuncOp function, Report &report);
void checkShapes(mlir::func::FuncOp function, Report &report);
void checkBoundary(mlir::func::FuncOp function, Report &report);

void checkSignatures(mlir::ModuleOp module, Report &report);
void checkStorage(mlir::ModuleOp module, Report &report);
void checkSamples(mlir::ModuleOp module, Report &report);

/// A `target-unsupported` finding: a note if no target is chosen, else as severe as the target's
/// argument says. Null if that is absent.
struct Unsupported {
  std::optional<Severity> onTflite;
  std::optional<Severity> onMicro;
  std::optional<Severity> onAccelerator;
};
Draft *addUnsupported(Report &report, const char *reason, Unsupported severities,
                      mlir::Operation *op, mlir::Value tensor,
                      llvm::function_ref<std::string()> message);

} // namespace quantlens::checks
