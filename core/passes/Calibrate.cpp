#include "core/analysis/Calibration.h"
#include "core/exec/Lowering.h"
#include "core/exec/SampleInputs.h"
#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/KeptFloat.h"
#include "core/passes/PassSupport.h"
#include "core/passes/Quantizable.h"
#include "core/recipe/Names.h"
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

void warn(func::FuncOp function, const std::string &message) {
  emitWarning(function.getLoc()) << message;
}

/// Why `samples` cannot feed the function; empty if they can.
std::string misfitOf(func::FuncOp function, const samples::Source &samples) {
  try {
    if (function.getNumArguments() > 0)
      exec::openSamples(function, samples);
    return "";
  } catch (const Error &error) {
    return error.what();
  }
}

/// Runs each signature that has samples of its own or that the common ones fit. Those that are left
/// are added to `explained`, with a warning.
Ranges measuredRanges(func::FuncOp entry, const samples::Source &samples,
                      const analysis::RangeRule &rule, DenseSet<Operation *> &explained) {
  const bool hasCommon = !samples.path.empty() || samples.isRandom();
  std::vector<func::FuncOp> fed;
  for (const auto &[key, function] : exec::entrancesOf(entry)) {
    const bool mustFit =
        !exec::ownSamplesOf(function, samples).empty() || (function == entry && hasCommon);
    const std::string misfit = mustFit     ? ""
                               : hasCommon ? misfitOf(function, samples)
                                           : "no samples were given for it";
    if (misfit.empty()) {
      fed.push_back(function);
    } else if (!key.empty() && calibrationNeedsSamples(function)) {
      warn(function, formatted("signature '{0}' stays float until it has samples of its own "
                               "(--signature-data {0}=PATH): {1}",
                               printable(key), misfit));
      explained.insert(function);
    }
  }

  analysis::Calibration calibration =
      analysis::calibrate(fed, samples, rule, Environment::of(entry.getContext()).job);
  for (const std::string &cause : calibration.leftOut)
    warn(entry, cause + "; all that depends on it is not calibrated, and stays float");
  if (samples.isRandom())
    warn(entry, "the ranges come from random inputs; calibrate on real samples before you rely on "
                "this model");
  return std::move(calibration.ranges);
}

void calibrate(ModuleOp module, const samples::Source &samples, StringRef signature,
               const analysis::RangeRule &rule) {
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
    fail("calibration needs samples, as the file does not record a range for every tensor; give "
         "typical inputs (--data), or try it out on random ones (--random)");
  DenseSet<Operation *> explained;
  Ranges ranges =
      samples.empty() ? recordedRanges(module) : measuredRanges(entry, samples, rule, explained);

  for (func::FuncOp function : ir::subgraphsOf(module)) {
    const size_t rangeCount = ranges.size();
    spareDeliberateFloatOps(function, ranges);
    bool wasReached = ranges.size() < rangeCount;
    for (const Value value : valuesLackingTypes(function)) {
      const auto found = ranges.find(value);
      // An empty tensor has no range, and a damaged file may record one upside down.
      if (found == ranges.end() || found->second.min > found->second.max)
        continue;
      attachRange(value, found->second);
      wasReached = true;
    }
    if (!wasReached && !explained.contains(function) && calibrationNeedsSamples(function))
      warn(function,
           formatted("graph '{0}' stays float: the samples do not reach it; add some that do",
                     printable(function.getName())));
  }
}

struct Calibrate : impl::CalibratePassBase<Calibrate> {
  using CalibratePassBase::CalibratePassBase;

  void runOnOperation() override {
    samples::Source samples = Environment::of(&getContext()).samples;
    if (!data.empty())
      samples = {data.getValue(), {}, samples.normalisation, samples.imageDecoder};
    if (failed(runGuarded(getOperation(),
                          [&] { calibrate(getOperation(), samples, signature, rule()); })))
      signalPassFailure();
  }

  analysis::RangeRule rule() const {
    const auto method = concerning(
        "calibrate: ranges", [&] { return recipe::parse<recipe::RangeMethod>(ranges.getValue()); });
    if (!(percentile > 50 && percentile <= 100))
      fail("calibrate: the percentile must be above 50 and at most 100, not {0}",
           formatNumber(percentile));
    if (bits != 8 && bits != 16)
      fail("calibrate: bits must be 8 or 16, not {0}", bits.getValue());
    return {method, percentile, bits};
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
