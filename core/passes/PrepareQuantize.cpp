#include "core/ir/Casts.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/PrepareFloatOps.h"
#include "core/passes/Quantizable.h"
#include "core/passes/RedundantRanges.h"
#include "core/propagation/GraphDriver.h"
#include "core/quant/Ranges.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::passes {
using namespace mlir;
using ir::CastSpelling;
using ir::quantfork::StatsOp;

#define GEN_PASS_DEF_PREPAREQUANTIZEPASS
#include "core/passes/Passes.h.inc"

namespace {

constexpr double suspiciousWidth = 1e6;

quant::Range parseRange(StringRef text) {
  const auto [minText, maxText] = text.split('|');
  quant::Range range;
  if (minText.trim().getAsDouble(range.min) || maxText.trim().getAsDouble(range.max) ||
      !std::isfinite(range.max - range.min) || range.min > range.max)
    fail("input-ranges: '{0}' is not a range such as -1|1", printable(text));
  return range;
}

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

/// Otherwise the op that gives the value would have a float user, and so stay float.
void returnThroughPairs(func::FuncOp function) {
  for (OpOperand &output : function.front().getTerminator()->getOpOperands()) {
    if (!output.get().hasNUses(2))
      continue;
    const auto user = llvm::find_if(output.get().getUsers(), llvm::IsaPred<ir::QuantizeLike>);
    Operation *quantize = user == output.get().user_end() ? nullptr : *user;
    if (!quantize || !quantize->hasOneUse() || !isa<ir::DequantizeLike>(*quantize->user_begin()))
      continue;
    output.set(quantize->user_begin()->getResult(0));
    ir::recordStep(function.getContext(), "return through pair", output.get().getLoc());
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

  Value createPair(OpBuilder &builder, Location origin, Value value, quant::Params params) {
    if (legacyFloatScale)
      params = quant::withFloatScales(params);
    const Value quantized = ir::createQuantize(builder, CastSpelling::Tfl, origin, value,
                                               ir::quantizedTypeOf(params, &getContext()));
    return ir::createDequantize(builder, CastSpelling::Tfl, origin, quantized);
  }

  void applyInputRanges(func::FuncOp function) {
    if (allowlist.empty() ? function.getName() != "main"
                          : !llvm::is_contained(allowlist, function.getName()))
      return;
    if (!inputRanges.empty() && inputRanges.size() != function.getNumArguments())
      fail("input-ranges has {0}, but @{1} has {2}", formatCount(inputRanges.size(), "range"),
           printable(function.getName()), formatCount(function.getNumArguments(), "input"));
    OpBuilder builder = OpBuilder::atBlockBegin(&function.front());
    for (BlockArgument input : function.getArguments()) {
      if (!ir::isFloat32(input.getType()) ||
          llvm::all_of(input.getUsers(), llvm::IsaPred<ir::QuantizeLike, StatsOp>))
        continue;
      if (inputRanges.empty()) {
        emitWarning(input.getLoc())
            << "input " << input.getArgNumber() << " has no range: calibrate, or give input-ranges";
        continue;
      }
      const Value real =
          createPair(builder, input.getLoc(), input,
                     quant::paramsForCalibratedRange(parseRange(inputRanges[input.getArgNumber()]),
                                                     activationBits, quantizeSigned));
      Operation *quantize = ir::dequantizedFrom(real).getDefiningOp();
      quantize->removeAttr(ir::attr::isVolatile);
      input.replaceAllUsesExcept(real, quantize);
      ir::recordStep(&getContext(), "input range to pair", {quantize->getLoc(), real.getLoc()});
    }
  }

  void turnRangesIntoPairs(func::FuncOp function) {
    for (StatsOp stats : llvm::make_early_inc_range(function.getOps<StatsOp>())) {
      const quant::Range range = quant::stretchedToZero(stats.range());
      if (range.max - range.min < quant::collapsedWidth)
        emitWarning(stats.getInput().getLoc())
            << "tensor '" << printable(ir::sourceNameOf(stats))
            << "' was zero on every sample; anything else that it holds later will be lost";
      else if (range.max - range.min >= suspiciousWidth)
        emitWarning(stats.getInput().getLoc())
            << "tensor '" << printable(ir::sourceNameOf(stats)) << "' spans "
            << formatNumber(range.min, 3) << " to " << formatNumber(range.max, 3)
            << "; if a mask causes that, its ordinary values will all round to zero";
      if (!ir::isFloat32(stats.getType())) {
        dropRange(stats, "drop range of a non-float tensor");
        continue;
      }
      OpBuilder builder(stats);
      const Value source = stats.getInput();
      const Location location = stats.getLoc();
      const Value real =
          createPair(builder, source.getLoc(), source,
                     quant::paramsForCalibratedRange(range, activationBits, quantizeSigned));
      stats.replaceAllUsesWith(real);
      stats.erase();
      ir::recordStep(
          &getContext(), "range to pair",
          {ir::dequantizedFrom(real).getLoc(), real.getLoc(), location, source.getLoc()});
    }
  }

  void prepare(func::FuncOp function) {
    const int bits = activationBits;
    if (bits != 8 && !(bits == 16 && quantizeSigned))
      fail("activation-number-of-bits must be 8, or 16 with quantize-signed; it is {0}", bits);
    if (!postTraining)
      applyInputRanges(function);
    // With no range to start from, weights alone would be rounded, and for nothing.
    if (llvm::none_of(function.getOps(), [](Operation &op) {
          return isa<StatsOp, ir::QuantizeLike>(op) ||
                 (isa<ir::DequantizeLike>(op) && ir::dequantizedFrom(op.getResult(0)));
        }))
      return;

    prepareFloatOps(function, bits);
    if (postTraining)
      dropRedundantRanges(function, bits);
    if (quantizeSigned)
      makePairsSigned(function);
    turnRangesIntoPairs(function);
    returnThroughPairs(function);
    if (!postTraining)
      warnAboutSuspectGraphs(function);

    propagation::Trace unwanted;
    propagation::Trace *trace = Environment::of(&getContext()).trace;
    propagation::propagateOverGraph(
        function,
        {.constraintsOf = [&](Operation *op) { return constraintsIfQuantizable(op, bits); },
         .isSigned = quantizeSigned,
         .activationBits = bits,
         .perAxisWeights = !disablePerChannel,
         .floatScales = legacyFloatScale},
        trace ? *trace : unwanted);
  }
};

} // namespace
} // namespace quantlens::passes
