#include "core/ir/Casts.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Marks.h"
#include "core/passes/MixedPrecision.h"
#include "core/passes/PassSupport.h"
#include "core/passes/PrepareFloatOps.h"
#include "core/passes/Quantizable.h"
#include "core/passes/RangePairs.h"
#include "core/passes/RedundantRanges.h"
#include "core/propagation/Rules.h"
#include "core/quant/Ranges.h"
#include "core/support/Error.h"

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_PREPAREQUANTIZEPASS
#include "core/passes/Passes.h.inc"

namespace {

/// Only between float values: where an integer op reads the type, it is not ours to change.
void makePairsSigned(func::FuncOp function) {
  for (auto quantize : function.getOps<ir::QuantizeLike>()) {
    const ir::QuantizedType type = ir::quantizedTypeOf(quantize.output().getType());
    if (!type || type.isSigned() || !ir::isFloat32(quantize.input().getType()) ||
        !llvm::all_of(quantize->getUsers(), llvm::IsaPred<ir::DequantizeLike>))
      continue;
    ir::retype(
        quantize.output(),
        ir::quantizedTypeOf(quant::withSignedness(ir::paramsOf(type), true), type.getContext()));
    ir::recordStep(type.getContext(), "make signed", quantize.getLoc());
  }
}

void warnAboutSuspectGraphs(func::FuncOp function) {
  for (Operation &op : function.getOps()) {
    const ir::OpFacts *facts = ir::factsOf(&op);
    if (auto quantize = dyn_cast<ir::QuantizeLike>(op)) {
      const Value source = ir::dequantizedFrom(quantize.input());
      if (source && source.getDefiningOp<ir::QuantizeLike>() &&
          source.getType() != quantize.output().getType())
        emitWarning(op.getLoc())
            << ir::describe(&op)
            << " quantizes a value again, at another scale: it is rounded twice";
    } else if (facts && facts->builtin == "CONCATENATION" && op.getNumResults() == 1 &&
               ir::isFloat32(op.getResult(0).getType()) && !ir::soleQuantizerOf(op.getResult(0))) {
      emitWarning(op.getLoc()) << ir::describe(&op)
                               << " has no range of its own: it takes one input's, which may clip "
                                  "the others";
    }
  }
}

struct PrepareQuantize : impl::PrepareQuantizePassBase<PrepareQuantize> {
  using PrepareQuantizePassBase::PrepareQuantizePassBase;

  void runOnOperation() override {
    if (!getOperation().isExternal() &&
        failed(runGuarded(getOperation(), [&] { prepare(getOperation()); })))
      signalPassFailure();
  }

  void prepare(func::FuncOp function) {
    const int bits = activationBits;
    if (bits != 8 && !(bits == 16 && quantizeSigned))
      fail("activation-number-of-bits must be 8, or 16 with quantize-signed; it is {0}", bits);
    requireWeightBits(weightBits);
    if (weightBits == 4 && !quantizeSigned)
      fail("weights of 4 bits need quantize-signed");
    const bool isMixed = quantizeSigned && hasChosenPrecisions(function);
    auto adjustForOp = [&](Operation *op, propagation::RuleOptions &forOp) {
      forOp.activationBits = isMixed ? marks::activationBitsOf(op, bits) : bits;
      forOp.perAxisWeights = marks::hasPerAxisWeights(op, forOp.perAxisWeights);
      forOp.weightBits = takesInt4Weights(*ir::factsOf(op), forOp.activationBits) ? weightBits : 8;
      forOp.insistsOnWidth = isMixed || bits == 16;
    };
    auto constraintsOf = [&](Operation *op) { return constraintsIfQuantizable(op, bits); };
    const propagation::GraphOptions options{.constraintsOf = constraintsOf,
                                            .isSigned = quantizeSigned,
                                            .activationBits = bits,
                                            .perAxisWeights = !disablePerChannel,
                                            .floatScales = legacyFloatScale,
                                            .adjustForOp = adjustForOp};
    if (!postTraining && (allowlist.empty() ? function.getName() == "main"
                                            : llvm::is_contained(allowlist, function.getName())))
      applyInputRanges(function, inputRanges, options);
    if (!hasAnyRange(function))
      return;

    prepareFloatOps(function, bits);
    if (isMixed)
      drawPrecisionBorders(function, bits, integerIo);
    if (postTraining)
      dropRedundantRanges(function, bits);
    if (quantizeSigned)
      makePairsSigned(function);
    if (quantizeSigned && postTraining)
      releaseUnusableConstantPairs(function, bits);
    turnRangesIntoPairs(function, options);
    returnThroughPairs(function);
    if (!postTraining)
      warnAboutSuspectGraphs(function);
    propagatePairs(function, options);
  }
};

} // namespace
} // namespace quantlens::passes
