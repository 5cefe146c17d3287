#pragma once

#include "core/analysis/OpView.h"

#include <mlir/IR/BuiltinOps.h>

#include <functional>
#include <variant>

/// The passes that findings offer. Each looks for its own fault, so it leaves sound ops alone, and
/// a check offers it only where it has something to do.
namespace quantlens::passes::fixes {

/// Empty if there is nothing to repair, or no way to. Valid until the IR next changes.
using Edit = std::function<void()>;

struct Repair {
  using ForOp = Edit (*)(const analysis::OpView &);
  using ForTensor = Edit (*)(const analysis::TensorView &);
  using ForModel = Edit (*)(mlir::ModuleOp);

  /// The pass. Its option `ops` narrows it to the ops, or the ops' results, with those ids.
  llvm::StringLiteral name;
  llvm::StringLiteral title;
  std::variant<ForOp, ForTensor, ForModel> plan;
  bool changesResults = false;
  bool needsChoice = false;
  bool changesInterface = false;
};

extern const Repair correctAxis;
extern const Repair recoverScale;
extern const Repair correctZeroPoint;

extern const Repair reencodeBias;
extern const Repair widenWeightScales;
extern const Repair reencodeWeights;

extern const Repair matchScales;
extern const Repair shareUnionRange;
extern const Repair setFixedRange;
extern const Repair raiseOutputScale;

extern const Repair matchTypes;
extern const Repair shiftToInt8;
extern const Repair mergeCasts;

extern const Repair concatenateInFloat;
extern const Repair splitOutput;
extern const Repair clampMask;

extern const Repair rebindSignatures;
extern const Repair dropBrokenSignatures;
extern const Repair inlineBuffers;
extern const Repair pinShapes;
/// No finding offers it: the export of a changed model runs it.
extern const Repair updateVersions;

/// The concatenation and the ops after it that only move its values; empty if a kernel goes on to
/// compute with them as integers.
llvm::SmallVector<mlir::Operation *> tailOf(mlir::Operation *concatenation);

} // namespace quantlens::passes::fixes
