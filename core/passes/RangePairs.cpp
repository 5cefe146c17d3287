#include "core/passes/RangePairs.h"

#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Environment.h"
#include "core/passes/Marks.h"
#include "core/passes/RedundantRanges.h"
#include "core/quant/Ranges.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::passes {
using namespace mlir;
using ir::quantfork::StatsOp;
using propagation::GraphOptions;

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

Value createPair(OpBuilder &builder, Location origin, Value value, quant::Range range, int bits,
                 const GraphOptions &options) {
  quant::Params params = quant::paramsForCalibratedRange(range, bits, options.isSigned);
  if (options.floatScales)
    params = quant::withFloatScales(params);
  const Value quantized = ir::createQuantize(builder, options.spelling, origin, value,
                                             ir::quantizedTypeOf(params, value.getContext()));
  return ir::createDequantize(builder, options.spelling, origin, quantized);
}

} // namespace

void applyInputRanges(func::FuncOp function, ArrayRef<std::string> inputRanges,
                      const GraphOptions &options) {
  if (!inputRanges.empty() && inputRanges.size() != function.getNumArguments())
    fail("input-ranges has {0}, but @{1} has {2}", formatCount(inputRanges.size(), "range"),
         printable(function.getName()), formatCount(function.getNumArguments(), "input"));
  OpBuilder builder = OpBuilder::atBlockBegin(&function.front());
  for (BlockArgument input : function.getArguments()) {
    if (!ir::isFloat32(input.getType()) ||
        llvm::all_of(input.getUsers(), llvm::IsaPred<ir::QuantizeLike, StatsOp>))
      continue;
    if (inputRanges.empty()) {
      emitWarning(input.getLoc()) << "input " << input.getArgNumber()
                                  << " has no range: calibrate, or give input-ranges";
      continue;
    }
    const Value real =
        createPair(builder, input.getLoc(), input, parseRange(inputRanges[input.getArgNumber()]),
                   options.activationBits, options);
    Operation *quantize = ir::dequantizedFrom(real).getDefiningOp();
    quantize->removeAttr(ir::attr::isVolatile);
    input.replaceAllUsesExcept(real, quantize);
    ir::recordStep(function.getContext(), "input range to pair",
                   {quantize->getLoc(), real.getLoc()});
  }
}

void turnRangesIntoPairs(func::FuncOp function, const GraphOptions &options) {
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
    const Value real = createPair(builder, source.getLoc(), source, range,
                                  marks::activationBitsOf(stats, options.activationBits), options);
    stats.replaceAllUsesWith(real);
    stats.erase();
    ir::recordStep(function.getContext(), "range to pair",
                   {ir::dequantizedFrom(real).getLoc(), real.getLoc(), location, source.getLoc()});
  }
}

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

bool hasAnyRange(func::FuncOp function) {
  return llvm::any_of(function.getOps(), [](Operation &op) {
    return isa<StatsOp, ir::QuantizeLike>(op) ||
           (isa<ir::DequantizeLike>(op) && ir::dequantizedFrom(op.getResult(0)));
  });
}

void propagatePairs(func::FuncOp function, const GraphOptions &options) {
  propagation::Trace unwanted;
  propagation::Trace *trace = Environment::of(function.getContext()).trace;
  propagation::propagateOverGraph(function, options, trace ? *trace : unwanted);
}

} // namespace quantlens::passes
