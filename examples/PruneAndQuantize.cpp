// Adds a pass that prunes small weights, runs it before the int8 pipeline, and reports its cost.

#include "core/analysis/OpView.h"
#include "core/ir/Constants.h"
#include "core/passes/PassSupport.h"
#include "core/session/Session.h"
#include "core/snapshot/Comparison.h"
#include "core/support/Error.h"

#include <mlir/Pass/PassRegistry.h>

#include <algorithm>
#include <cmath>
#include <iostream>

using namespace quantlens;

namespace {

/// Before: conv(%x, [0.9, 0.02, -0.4])
/// After:  conv(%x, [0.9, 0, -0.4])
class PruneWeights : public mlir::RewritePattern {
public:
  PruneWeights(mlir::MLIRContext *context, double threshold)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context), threshold_(threshold) {}

  mlir::LogicalResult matchAndRewrite(mlir::Operation *op,
                                      mlir::PatternRewriter &rewriter) const override {
    const mlir::Value weights = analysis::OpView(op).weights().value;
    if (!weights)
      return mlir::failure();
    const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(weights);
    if (!constant)
      return rewriter.notifyMatchFailure(op, "its weights are no float constant");
    const auto isSmall = [&](float value) { return value != 0 && std::abs(value) < threshold_; };
    if (std::ranges::none_of(constant->data.as<float>(), isSmall))
      return rewriter.notifyMatchFailure(op, "none of its weights is below the threshold");

    // Earlier steps share the old data, so it must stay as it is.
    Bytes pruned = Bytes::copyOf(constant->data.span());
    std::ranges::replace_if(pruned.writable<float>(), isSmall, 0.0F);
    const auto type = mlir::cast<mlir::ShapedType>(weights.getType());
    const mlir::Value replacement =
        passes::deriveConstant(rewriter, weights, type, ir::makeConstantAttr(type, pruned));
    rewriter.modifyOpInPlace(op, [&] { op->replaceUsesOfWith(weights, replacement); });
    return mlir::success();
  }

private:
  double threshold_;
};

struct PrunePass : mlir::PassWrapper<PrunePass, mlir::OperationPass<mlir::func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PrunePass)

  PrunePass() = default;
  // MLIR copies the options itself.
  PrunePass(const PrunePass &other) : PassWrapper(other) {}

  llvm::StringRef getArgument() const override { return "example-prune"; }
  llvm::StringRef getDescription() const override { return "Set small weights to zero"; }
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    registry.insert<passes::Environment>();
  }

  void runOnOperation() override {
    mlir::RewritePatternSet patterns(&getContext());
    patterns.add<PruneWeights>(&getContext(), threshold);
    const auto apply = [&] { passes::applyPatterns(getOperation(), std::move(patterns)); };
    if (failed(passes::runGuarded(getOperation(), apply)))
      signalPassFailure();
  }

  Option<double> threshold{*this, "threshold", llvm::cl::desc("Smaller weights become zero"),
                           llvm::cl::init(0.01)};
};

void report(session::Session &session, const char *stage) {
  const auto comparison = session.compare(snapshot::Detail::Outputs);
  std::cout << formatted("{0}: {1:F1} dB\n", stage, comparison->outputSqnrDb.value_or(NAN));
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 4) {
    std::cerr << "usage: prune-and-quantize FLOAT.tflite SAMPLES.npz OUT.tflite\n";
    return 2;
  }
  try {
    const mlir::PassRegistration<PrunePass> registration;
    session::Session session(argv[1]);
    session.setSamples({.path = argv[2]});

    session.runPasses("example-prune{threshold=0.03}");
    const session::State state = session.state();
    std::cout << "rewrites: " << state.steps[state.current].smallStepCount << '\n';
    report(session, "pruned");

    session.run();
    report(session, "pruned and int8");
    session.exportModel(argv[3]);
    return 0;
  } catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
