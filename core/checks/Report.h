#pragma once

#include "core/analysis/KernelRules.h"
#include "core/checks/Checks.h"
#include "core/ir/LastingNames.h"
#include "core/ir/TensorTable.h"
#include "core/passes/fixes/Repair.h"
#include "core/support/Error.h"

#include <deque>
#include <map>

namespace quantlens::checks {
using analysis::OpView;
using analysis::TensorView;
using snapshot::Severity;
namespace fixes = passes::fixes;

class Report;

/// One finding at one place, before equal ones are merged.
struct Draft {
  struct Offer {
    /// Without its pipeline, if there is a `repair`.
    snapshot::Fix fix;
    const fixes::Repair *repair = nullptr;
    /// What to run the repair on; 0 for the whole model.
    uint32_t id = 0;
    /// The tensor that goes with `id`.
    mlir::Value subject;
  };

  /// Adds the fix if it can do something here. Returns it, or null.
  snapshot::Fix *offer(const fixes::Repair &repair);
  Draft &offer(std::string title, std::vector<recipe::Rule> rules);
  Draft &advise(std::string text);
  /// Of many equal findings, the worst few then stay apart.
  Draft &rank(double value);
  /// It becomes one finding with all its equals, however few, and counts once.
  Draft &together();

  Report *report = nullptr;
  mlir::Operation *op = nullptr;
  mlir::Value tensor;
  snapshot::Finding finding;
  std::vector<Offer> offers;
  std::optional<double> badness;
  bool isAlwaysMerged = false;
};

/// Collects the findings on one module.
class Report {
public:
  Report(mlir::ModuleOp module, const Circumstances &circumstances);

  const Circumstances &circumstances() const { return circumstances_; }
  bool isFor(snapshot::Target::Kind kind) const { return circumstances_.target.kind == kind; }
  bool hasTarget() const { return !isFor(snapshot::Target::Kind::None); }

  /// Either of `op` and `tensor` may be null. Findings are equal if `id` and `reason` are.
  Draft &add(const char *id, std::string reason, Severity severity, mlir::Operation *op,
             mlir::Value tensor, std::string message);
  void skip(const char *id, std::string reason);

  /// As an export names it.
  std::string nameOf(mlir::Value tensor);
  /// In quotes, and shortened if it is long.
  std::string quoted(mlir::Value tensor);
  /// As a recipe names it; empty if it cannot.
  std::string lastingNameOf(mlir::Value tensor);
  /// A rule for the op that gives `tensor`, which sets nothing yet.
  recipe::Rule ruleFor(mlir::Value tensor);
  /// Rules that give the ops this precision.
  std::vector<recipe::Rule> rulesFor(llvm::ArrayRef<mlir::Operation *> ops,
                                     recipe::Precision precision);
  /// Offers to run the draft's op in int16, if it has such a kernel, and in float.
  void offerWider(Draft &draft, const OpView &op);
  void offerFloat(Draft &draft, const OpView &op);
  void offerRange(Draft &draft, std::string title, mlir::Value tensor, quant::Range range);

  /// The figures for a tensor; null if it has none.
  const snapshot::LayerError *layerOf(mlir::Value tensor);
  /// The range that calibration gave the op that `tensor` comes from.
  std::optional<quant::Range> calibratedRangeOf(mlir::Value tensor);

  /// Worked out once for weights that many ops share, as those of an unrolled loop do.
  std::optional<analysis::WeightSums> weightSumsOf(const TensorView &weights, int axis);

  /// Whether a repair of the whole model has anything to do.
  bool applies(fixes::Repair::ForModel plan);

  snapshot::Findings finish();

private:
  struct Names {
    explicit Names(mlir::func::FuncOp function) : table(function), lasting(function) {}

    ir::TensorTable table;
    ir::LastingNames lasting;
  };
  const Names &namesAround(mlir::Value tensor);

  mlir::ModuleOp module_;
  const Circumstances &circumstances_;
  std::deque<Draft> drafts_;
  llvm::DenseMap<std::pair<mlir::Value, int>, std::optional<analysis::WeightSums>> weightSums_;
  std::map<fixes::Repair::ForModel, bool> applicable_;
  std::vector<snapshot::Findings::Skipped> skipped_;
  llvm::DenseMap<mlir::Operation *, std::unique_ptr<Names>> names_;
  llvm::DenseMap<snapshot::NodeId, llvm::SmallVector<const snapshot::LayerError *, 1>> layers_;
  llvm::DenseMap<std::pair<snapshot::NodeId, unsigned>, quant::Range> calibrated_;
};

/// Four significant digits.
std::string number(double value);
/// "scale 0.0235, zero point -128".
std::string paramsText(const TensorView &tensor);
/// " in channel 3", or nothing for a tensor with one scale.
std::string inChannel(const TensorView &tensor, size_t channel);

} // namespace quantlens::checks
