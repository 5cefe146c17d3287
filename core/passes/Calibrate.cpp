#include "core/analysis/Calibration.h"
#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/Quantizable.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::passes {
using namespace mlir;
using ir::quantfork::StatsOp;

#define GEN_PASS_DEF_CALIBRATEPASS
#include "core/passes/Passes.h.inc"

namespace {

using Ranges = DenseMap<Value, quant::Range>;

/// Constants get their types from their contents, and values next to a cast have one already.
bool lacksType(Value value) {
  if (!ir::isFloat32(value.getType()) || ir::constantAttrOf(value) || ir::soleQuantizerOf(value))
    return false;
  auto dequantize = value.getDefiningOp<ir::DequantizeLike>();
  return !ir::dequantizedFrom(value) && !(dequantize && ir::constantAttrOf(dequantize.input()));
}

std::vector<Value> valuesLackingTypes(func::FuncOp function) {
  std::vector<Value> values;
  llvm::copy_if(function.getArguments(), std::back_inserter(values), lacksType);
  for (Operation &op : function.getOps())
    if (!isa<StatsOp>(op))
      llvm::copy_if(op.getResults(), std::back_inserter(values), lacksType);
  return values;
}

bool hasStats(Value value) {
  return llvm::any_of(value.getUsers(), llvm::IsaPred<StatsOp>);
}

/// An op that only moves values needs no range of its own.
bool needsOwnRange(Value value) {
  Operation *op = value.getDefiningOp();
  const ir::OpFacts *facts = op ? ir::factsOf(op) : nullptr;
  if (value.use_empty() || isa_and_present<ir::tfl::TensorOp>(op))
    return false;
  return !facts || !(facts->sameScale || facts->fixedInt8);
}

Ranges recordedRanges(ModuleOp module) {
  Ranges ranges;
  for (const func::FuncOp function : ir::subgraphsOf(module))
    for (const Value value : valuesLackingTypes(function))
      if (const auto range = ir::recordedRangeOf(value); range && !hasStats(value))
        ranges[value] = *range;
  return ranges;
}

/// No range holds an infinity, and the runtime's QUANTIZE wraps around on one instead of clamping.
void keepNeighboursFloat(Value unbounded) {
  Operation *producer = unbounded.getDefiningOp();
  if (producer && padsForMaxPool(producer))
    return;
  if (producer && constraintsIfQuantizable(producer, 8))
    keepFloat(producer, "it gives infinite or nearly infinite values");
  for (Operation *user : unbounded.getUsers())
    if (constraintsIfQuantizable(user, 8))
      keepFloat(user, "it reads infinite or nearly infinite values");
}

void attachRange(Value value, quant::Range range) {
  for (Operation *user : llvm::make_early_inc_range(value.getUsers())) {
    if (auto stale = dyn_cast<StatsOp>(user)) {
      stale.replaceAllUsesWith(value);
      stale.erase();
    }
  }
  if (!quant::isBounded(static_cast<float>(range.min)) ||
      !quant::isBounded(static_cast<float>(range.max)))
    return keepNeighboursFloat(value);
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  auto stats = StatsOp::create(builder, ir::derivedFrom(value.getLoc()), value, range);
  value.replaceAllUsesExcept(stats, stats);
}

void calibrate(ModuleOp module, const samples::Source &samples, StringRef signature) {
  const func::FuncOp entry = ir::entryFunction(module, signature);
  if (!module
           .walk([](Operation *op) {
             return isa<func::FuncOp, ModuleOp>(op) || !isFloatOperator(op)
                        ? WalkResult::advance()
                        : WalkResult::interrupt();
           })
           .wasInterrupted())
    fail("there is nothing to calibrate: the model has no float op");
  if (samples.empty() && calibrationNeedsSamples(entry))
    fail("calibration needs samples: the file does not record a range for every tensor");
  const Ranges ranges =
      samples.empty()
          ? recordedRanges(module)
          : analysis::calibrate(entry, samples, Environment::of(module.getContext()).job);

  for (func::FuncOp function : ir::subgraphsOf(module)) {
    bool wasReached = false;
    for (const Value value : valuesLackingTypes(function)) {
      const auto found = ranges.find(value);
      // An empty tensor has no range, and a damaged file may record one upside down.
      if (found == ranges.end() || found->second.min > found->second.max)
        continue;
      attachRange(value, found->second);
      wasReached = true;
    }
    if (!wasReached && calibrationNeedsSamples(function))
      emitWarning(function.getLoc()) << "graph '" << printable(function.getName())
                                     << "' stays float: the samples do not reach it";
  }
}

struct Calibrate : impl::CalibratePassBase<Calibrate> {
  using CalibratePassBase::CalibratePassBase;

  void runOnOperation() override {
    const samples::Source samples =
        data.empty() ? Environment::of(&getContext()).samples : samples::Source{data.getValue()};
    if (failed(runGuarded(getOperation(), [&] { calibrate(getOperation(), samples, signature); })))
      signalPassFailure();
  }
};

} // namespace

bool calibrationNeedsSamples(func::FuncOp function) {
  // Training chose which tensors get a range; an op beside one that has none stays float.
  const auto isTrainedRange = [](ir::QuantizeLike quantize) {
    return !ir::isVolatile(quantize) && !ir::constantAttrOf(quantize.input()) &&
           llvm::all_of(quantize->getUsers(), llvm::IsaPred<ir::DequantizeLike>);
  };
  if (llvm::any_of(function.getOps<ir::QuantizeLike>(), isTrainedRange))
    return false;
  return llvm::any_of(valuesLackingTypes(function), [](Value value) {
    return needsOwnRange(value) && !ir::recordedRangeOf(value) && !hasStats(value);
  });
}

} // namespace quantlens::passes
