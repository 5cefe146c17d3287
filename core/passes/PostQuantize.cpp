#include "core/ir/Casts.h"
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
      quantize.erase();
    }
    warnIfFloat(input, "input");
  }
  for (OpOperand &output : function.front().getTerminator()->getOpOperands()) {
    if (const Value quantized = ir::dequantizedFrom(output.get()))
      output.set(quantized);
    warnIfFloat(output.get(), "output");
  }
  updateFunctionType(function);
}

struct PostQuantize : impl::PostQuantizePassBase<PostQuantize> {
  using PostQuantizePassBase::PostQuantizePassBase;

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { cleanUp(getOperation()); })))
      signalPassFailure();
  }

  void cleanUp(func::FuncOp function) {
    RewritePatternSet requantizes(&getContext());
    addTrivialRequantizePatterns(requantizes);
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
