#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/passes/PassSupport.h"
#include "core/passes/PrepareFloatOps.h"

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_FOLDCONSTANTPAIRSPASS
#include "core/passes/Passes.h.inc"

namespace {

/// Before: use(dequantize (quantize {volatile} %constant))
/// After:  use(%rounded_constant)
struct RoundConstant : OpInterfaceRewritePattern<ir::DequantizeLike> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ir::DequantizeLike dequantize,
                                PatternRewriter &rewriter) const override {
    auto quantize = dequantize.input().getDefiningOp<ir::QuantizeLike>();
    const Value rounded =
        quantize && ir::isVolatile(quantize) ? roundedConstant(rewriter, dequantize) : nullptr;
    if (!rounded)
      return rewriter.notifyMatchFailure(dequantize,
                                         "it is not part of a constant's inserted pair");
    rewriter.replaceOp(dequantize, rounded);
    return success();
  }
};

struct FoldConstantPairs : impl::FoldConstantPairsPassBase<FoldConstantPairs> {
  void runOnOperation() override {
    // Export runs this pass, and must not erase the dead ops of a model that has no such pair.
    if (llvm::none_of(getOperation().getOps<ir::QuantizeLike>(), [](ir::QuantizeLike quantize) {
          return ir::isVolatile(quantize) && ir::constantAttrOf(quantize.input());
        }))
      return;
    RewritePatternSet patterns(&getContext());
    patterns.add<RoundConstant>(&getContext());
    if (failed(runGuarded(getOperation(),
                          [&] { applyPatterns(getOperation(), std::move(patterns)); })))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
