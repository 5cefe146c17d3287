#include "core/ir/OpId.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/PrepareFloatOps.h"
#include "core/passes/Quantizable.h"
#include "core/passes/RedundantRanges.h"
#include "core/propagation/InsertCasts.h"
#include "core/propagation/RegionContext.h"
#include "core/quant/Multiplier.h"
#include "core/quant/Ranges.h"
#include "core/support/Error.h"

#include <mlir/IR/TypeUtilities.h>

namespace quantlens::passes {
using namespace mlir;
using ir::QuantizedType;
using ir::quantfork::RegionOp;
using ir::quantfork::StatsOp;
using propagation::DeviceTarget;
using propagation::typesIn;

#define GEN_PASS_DEF_WRAPREGIONSPASS
#define GEN_PASS_DEF_PROPAGATEREGIONSPASS
#define GEN_PASS_DEF_UNWRAPREGIONSPASS
#define GEN_PASS_DEF_LOWERREGIONSCALESPASS
#include "core/passes/Passes.h.inc"

namespace {

/// The type that a range or a cast beside the value gives it; else its own element type.
Type specOf(Value value) {
  StatsOp stats = value.getDefiningOp<StatsOp>();
  if (!stats && value.hasOneUse())
    stats = dyn_cast<StatsOp>(*value.user_begin());
  if (stats && ir::isFloat32(value.getType()))
    return ir::quantizedTypeOf(quant::paramsForCalibratedRange(stats.range(), 8, /*isSigned=*/true),
                               value.getContext());
  if (const Value quantized = ir::dequantizedFrom(value))
    return ir::quantizedTypeOf(quantized.getType());
  if (ir::QuantizeLike quantize = ir::soleQuantizerOf(value);
      quantize && ir::isFloat32(value.getType()))
    return ir::quantizedTypeOf(quantize.output().getType());
  return getElementTypeOrSelf(value);
}

/// The region takes the op's place and its id.
void wrap(Operation *op) {
  OpBuilder builder(op);
  auto specsOf = [&](ValueRange values) {
    return builder.getTypeArrayAttr(llvm::map_to_vector(values, specOf));
  };
  auto region = RegionOp::create(builder, op->getLoc(), op->getResultTypes(), op->getOperands(),
                                 specsOf(op->getOperands()), specsOf(op->getResults()),
                                 op->getName().getIdentifier());
  if (const Attribute names = op->getAttr(ir::attr::tensors))
    region->setAttr(ir::attr::tensors, names);
  op->replaceAllUsesWith(region);
  op->setLoc(ir::derivedFrom(op->getLoc()));
  const Location unknown = builder.getUnknownLoc();
  Block *body = builder.createBlock(&region.getKernel(), {}, op->getOperandTypes(),
                                    SmallVector<Location>(op->getNumOperands(), unknown));
  op->moveBefore(body, body->end());
  op->setOperands(body->getArguments());
  ir::quantfork::ReturnOp::create(builder, unknown, op->getResults());
  ir::recordStep(op->getContext(), "wrap as region", region.getLoc());
}

struct WrapRegions : impl::WrapRegionsPassBase<WrapRegions> {
  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { wrapAll(getOperation()); })))
      signalPassFailure();
  }

  static void wrapAll(func::FuncOp function) {
    prepareFloatOps(function, 8);
    dropRedundantRanges(function, 8);
    for (Operation &op : llvm::make_early_inc_range(function.getOps()))
      if (constraintsIfQuantizable(&op, 8))
        wrap(&op);
    for (StatsOp stats : llvm::make_early_inc_range(function.getOps<StatsOp>()))
      dropRange(stats, "range moved into specs");
  }
};

struct PropagateRegions : impl::PropagateRegionsPassBase<PropagateRegions> {
  using PropagateRegionsPassBase::PropagateRegionsPassBase;

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { propagate(); })))
      signalPassFailure();
  }

  void propagate() {
    const DeviceTarget device = DeviceTarget::load(target);
    propagation::Trace unwanted;
    propagation::Trace *trace = Environment::of(&getContext()).trace;
    propagation::RegionContext context(getOperation(), device, trace ? *trace : unwanted);
    context.propagate(dumps ? &llvm::errs() : nullptr);
    context.finalize();
  }
};

void unwrap(RegionOp region) {
  const Location location = region.getLoc();
  Block *body = region.getBody();
  Operation *terminator = body->getTerminator();
  for (auto [argument, operand] : llvm::zip_equal(body->getArguments(), region.getOperands()))
    argument.replaceAllUsesWith(operand);
  region.replaceAllUsesWith(terminator->getOperands());
  terminator->erase();
  if (llvm::hasSingleElement(*body))
    body->front().setLoc(location);
  region->getBlock()->getOperations().splice(region->getIterator(), body->getOperations());
  region.erase();
  ir::recordStep(location.getContext(), "unwrap region", location);
}

struct UnwrapRegions : impl::UnwrapRegionsPassBase<UnwrapRegions> {
  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { unwrapAll(getOperation()); })))
      signalPassFailure();
  }

  static void unwrapAll(func::FuncOp function) {
    propagation::CastInserter casts(ir::CastSpelling::Tfl);
    for (RegionOp region : llvm::to_vector(function.getOps<RegionOp>())) {
      for (const auto [operand, type] :
           llvm::zip_equal(region->getOpOperands(), typesIn(region.getInputSpecs())))
        if (type && isa<TensorType>(operand.get().getType()))
          casts.giveOperand(operand, type);
      for (const auto [result, type] :
           llvm::zip_equal(region.getResults(), typesIn(region.getOutputSpecs())))
        if (type && isa<TensorType>(result.getType()))
          casts.giveResult(result, type);
      casts.forget(region.getResults());
      unwrap(region);
    }
  }
};

struct LowerRegionScales : impl::LowerRegionScalesPassBase<LowerRegionScales> {
  using LowerRegionScalesPassBase::LowerRegionScalesPassBase;

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] {
          const DeviceTarget device = DeviceTarget::load(target);
          for (const RegionOp region : getOperation().getOps<RegionOp>())
            lower(region, device);
        })))
      signalPassFailure();
  }

  static std::optional<quant::Params> perTensor(QuantizedType type) {
    return isa_and_present<mlir::quant::UniformQuantizedType>(type)
               ? std::optional(ir::paramsOf(type))
               : std::nullopt;
  }

  static quant::Multiplier accumulatorMultiplier(const ir::OpFacts::Bias &ports,
                                                 ArrayRef<QuantizedType> inputs,
                                                 const quant::Params &output) {
    auto scaleAt = [&](unsigned index) {
      const auto params = index < inputs.size() ? perTensor(inputs[index]) : std::nullopt;
      if (!params)
        fail("its operand {0} needs one scale for the whole tensor", index);
      return params->scales.front();
    };
    const double product = scaleAt(ports.input) * scaleAt(ports.weights);
    if (std::abs(scaleAt(ports.operand) - product) > 1e-6)
      fail("its bias's scale is not the product of its input's and its weights'");
    return quant::toFixedPoint(product / output.scales.front());
  }

  static void lower(RegionOp region, const DeviceTarget &device) {
    const auto inputs = typesIn(region.getInputSpecs());
    const auto outputs = typesIn(region.getOutputSpecs());
    const propagation::DeviceKernel *kernel =
        device.find(region.getLogicalKernel(), inputs, outputs);
    if (!kernel || !(kernel->constraints.sameScale || kernel->constraints.bias))
      return;
    Builder builder(region);
    auto pair = [&](int64_t first, int64_t second) {
      return builder.getDenseI64ArrayAttr({first, second});
    };
    auto limit = [&](StringRef name) {
      const auto value = region->getAttrOfType<FloatAttr>(name);
      return value ? std::optional(value.getValueAsDouble()) : std::nullopt;
    };
    SmallVector<Attribute> multipliers;
    SmallVector<Attribute> ranges;
    try {
      for (const QuantizedType type : outputs) {
        const std::optional<quant::Params> output = perTensor(type);
        if (!output)
          fail("each of its results needs one scale for the whole tensor");
        const quant::Multiplier multiplier =
            kernel->constraints.bias
                ? accumulatorMultiplier(kernel->constraints.bias, inputs, *output)
                : quant::Multiplier{1, 0};
        multipliers.push_back(pair(multiplier.mantissa, multiplier.exponent));
        ranges.push_back(
            std::apply(pair, quant::storedLimits(*output, limit("min"), limit("max"))));
      }
    } catch (const Error &error) {
      emitWarning(region.getLoc())
          << ir::describe(region) << " gets no multipliers: " << error.what();
      return;
    }
    region->setAttr("input_multipliers",
                    builder.getArrayAttr(SmallVector<Attribute>(inputs.size(), pair(1, 0))));
    region->setAttr("output_multipliers", builder.getArrayAttr(multipliers));
    region->setAttr("output_ranges", builder.getArrayAttr(ranges));
    ir::recordStep(region.getContext(), "lower scales", region.getLoc());
  }
};

} // namespace
} // namespace quantlens::passes
