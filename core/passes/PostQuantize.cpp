#include "core/ir/Casts.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/CleanUpPatterns.h"
#include "core/passes/PassSupport.h"
#include "core/support/Text.h"

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_POSTQUANTIZEPASS
#define GEN_PASS_DEF_REMOVEQDQPASS
#include "core/passes/Passes.h.inc"

namespace {

/// Lets the caller pass and receive the integers. A called graph must keep its caller's types.
void removeAdaptors(func::FuncOp function) {
  if (!function.isPublic() || function.isExternal())
    return;
  auto warnIfFloat = [](Value value, StringRef role) {
    if (ir::isFloat32(value.getType()))
      emitWarning(value.getLoc()) << role << " '" << printable(ir::sourceNameOf(value))
                                  << "' stays float: it has no quantized type";
  };
  for (const BlockArgument input : function.getArguments()) {
    if (ir::QuantizeLike quantize = ir::soleQuantizerOf(input)) {
      ir::retype(input, ir::quantizedTypeOf(quantize.output().getType()));
      quantize.output().replaceAllUsesWith(input);
      const Location location = quantize.getLoc();
      quantize.erase();
      updateFunctionType(function);
      ir::recordStep(function.getContext(), "quantize input", {input.getLoc(), location});
    }
    warnIfFloat(input, "input");
  }
  for (OpOperand &output : function.front().getTerminator()->getOpOperands()) {
    if (const Value quantized = ir::dequantizedFrom(output.get())) {
      const Location location = output.get().getLoc();
      output.set(quantized);
      updateFunctionType(function);
      ir::recordStep(function.getContext(), "quantize output", {quantized.getLoc(), location});
    }
    warnIfFloat(output.get(), "output");
  }
}

/// These ops write their state, but if nothing else reads that, only their results matter.
struct PruneUnusedRecurrentOp : RewritePattern {
  PruneUnusedRecurrentOp(MLIRContext *context, StringRef opName)
      : RewritePattern(opName, /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    auto isSharedState = [](Value operand) {
      return ir::extraOf(operand, ir::extra::isVariable) && !operand.hasOneUse();
    };
    if (!op->use_empty() || llvm::any_of(op->getOperands(), isSharedState))
      return rewriter.notifyMatchFailure(op, "its result or its state is used");
    rewriter.eraseOp(op);
    return success();
  }
};

struct PostQuantize : impl::PostQuantizePassBase<PostQuantize> {
  using PostQuantizePassBase::PostQuantizePassBase;

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { cleanUp(getOperation()); })))
      signalPassFailure();
  }

  void cleanUp(func::FuncOp function) {
    RewritePatternSet requantizes(&getContext());
    addTrivialRequantizePatterns(requantizes);
    for (const StringRef opName : {"tfl.lstm", "tfl.unidirectional_sequence_lstm", "tfl.svdf"})
      requantizes.add<PruneUnusedRecurrentOp>(&getContext(), opName);
    applyPatterns(function, std::move(requantizes));
    if (!emitAdaptors)
      removeAdaptors(function);
    RewritePatternSet rest(&getContext());
    addVolatilePairPatterns(rest, Preserve::InputsAndOutputs);
    addConstantLayoutPatterns(rest);
    applyPatterns(function, std::move(rest));
  }
};

struct RemoveQdq : impl::RemoveQdqPassBase<RemoveQdq> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    addVolatilePairPatterns(patterns, Preserve::Nothing);
    if (failed(runGuarded(getOperation(),
                          [&] { applyPatterns(getOperation(), std::move(patterns)); })))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
