#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/passes/PassSupport.h"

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
    const std::optional<ir::FloatConstant> constant =
        quantize && ir::isVolatile(quantize) ? ir::floatConstantOf(quantize.input()) : std::nullopt;
    if (!constant || !ir::dequantizedFrom(dequantize.output()))
      return rewriter.notifyMatchFailure(dequantize,
                                         "it is not part of a constant's inserted pair");
    const quant::Params params = ir::paramsOf(ir::quantizedTypeOf(quantize.output().getType()));
    if (const std::string fault = quant::faultIn(params, constant->shape.vec()); !fault.empty())
      return rewriter.notifyMatchFailure(dequantize, fault);
    const Bytes rounded = quant::dequantizeValues(quant::quantizeValues(constant->tensor(), params),
                                                  constant->shape, params);
    const auto type = cast<ShapedType>(quantize.input().getType());
    rewriter.replaceOp(dequantize, deriveConstant(rewriter, quantize.input(), type,
                                                  ir::makeConstantAttr(type, rounded)));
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
