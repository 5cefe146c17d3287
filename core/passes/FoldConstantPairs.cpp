#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/passes/PassSupport.h"

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_FOLDCONSTANTPAIRSPASS
#include "core/passes/Passes.h.inc"

namespace {

struct FoldConstantPairs : impl::FoldConstantPairsPassBase<FoldConstantPairs> {
  void runOnOperation() override {
    for (auto dequantize : llvm::to_vector(getOperation().getOps<ir::DequantizeLike>())) {
      auto quantize = dequantize.input().getDefiningOp<ir::QuantizeLike>();
      if (!quantize || !ir::isVolatile(quantize) || !ir::dequantizedFrom(dequantize.output()))
        continue;
      const Value source = quantize.input();
      const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(source);
      const quant::Params params = ir::paramsOf(ir::quantizedTypeOf(quantize.output().getType()));
      if (!constant || !quant::faultIn(params, constant->shape.vec()).empty())
        continue;
      const Bytes rounded = quant::dequantizeValues(
          quant::quantizeValues(constant->tensor(), params), constant->shape, params);
      const auto type = cast<ShapedType>(source.getType());
      OpBuilder builder(dequantize);
      dequantize.output().replaceAllUsesWith(
          deriveConstant(builder, source, type, ir::makeConstantAttr(type, rounded)));
      for (Operation *op :
           {dequantize.getOperation(), quantize.getOperation(), source.getDefiningOp()})
        if (isOpTriviallyDead(op))
          op->erase();
    }
  }
};

} // namespace
} // namespace quantlens::passes
