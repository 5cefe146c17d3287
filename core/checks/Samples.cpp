#include "core/checks/Families.h"
#include "core/ir/Signatures.h"
#include "core/quant/Ranges.h"
#include "core/snapshot/Describe.h"
#include "core/support/Text.h"

namespace quantlens::checks {
using namespace mlir;
using snapshot::ErrorFigures;
using snapshot::LayerError;
using enum Severity;

namespace {

constexpr double mostClipped = 0.01;
constexpr double leastSqnrDb = 20;

/// Its range is not its own: a kernel fixes it, or its op copies an input's.
bool inheritsRange(const OpView &op) {
  return !op.result().is(ElementType::Float32) &&
         (op.facts->fixedInt8 || std::has_single_bit(op.facts->sameScale.operands));
}

/// A float op's result with the type that the QUANTIZE after it stores it in, if there is one.
TensorView asStored(const TensorView &result, const LayerError &layer) {
  if (result.params || !layer.params)
    return result;
  for (Operation *user : result.value.getUsers()) {
    if (!isa<ir::QuantizeLike>(user))
      continue;
    TensorView stored(user->getResult(0));
    stored.value = result.value;
    return stored;
  }
  return result;
}

/// Converters cut a range short where the next op would clamp the values anyway.
bool isClampedNext(Value tensor) {
  return !tensor.use_empty() && llvm::all_of(tensor.getUsers(), [](Operation *user) {
    if (isa<ir::QuantizeLike, ir::DequantizeLike>(user))
      return isClampedNext(user->getResult(0));
    const ir::OpFacts *facts = ir::factsOf(user);
    return facts && (facts->builtin.starts_with("RELU") || facts->builtin == "MAXIMUM" ||
                     facts->builtin == "MINIMUM");
  });
}

/// Makes the finding a note if tuning chose to clip.
bool excuseTuning(Draft &draft, const Report &report) {
  if (!report.circumstances().isTuned)
    return false;
  draft.advise("Tuning chose this range, as it lowers the error at the output.").finding.severity =
      Note;
  return true;
}

/// A softmax does not mind that low logits are clipped, and `tune` clips them on purpose.
bool goesUnnoticed(const LayerError &layer) {
  return layer.noticedSqnrDb >= leastSqnrDb;
}

void checkClipping(const OpView &op, const TensorView &tensor, const LayerError &layer,
                   Report &report) {
  if (layer.clippedShare <= mostClipped || isClampedNext(tensor.value) || goesUnnoticed(layer))
    return;
  Draft &draft = report.add(
      "activation-clipped", "clipped", Warning, op.op, tensor.value,
      formatted("{0:f1}% of the values of {1} are clipped: they span {2}, but its type "
                "holds {3}.",
                100 * layer.clippedShare, report.quoted(tensor.value),
                snapshot::describe(layer.range), snapshot::describe(tensor.params->range())));
  if (!excuseTuning(draft.rank(layer.clippedShare), report))
    report.offerRange(draft, "Use the samples' range", tensor.value, layer.range);
}

void checkUse(const OpView &op, const TensorView &tensor, const LayerError &layer, Report &report) {
  const double steps = (layer.bulk.max - layer.bulk.min) / tensor.scale();
  if (steps >= 16 || layer.zeroShare >= 0.9 || layer.range.min == layer.range.max)
    return;
  // A requantize into a concatenation is that op's finding.
  if (op.isCast() && op.operand(0).params)
    return;
  Draft &draft = report.add(
      "range-underused", "underused", Warning, op.op, tensor.value,
      formatted("99.8% of the values of {0} lie in {1}, which is only {2} of its {3} steps.",
                report.quoted(tensor.value), snapshot::describe(layer.bulk), number(steps),
                tensor.params->storage.max - tensor.params->storage.min));
  draft.rank(-steps);
  auto narrows = [&](quant::Range range) {
    range = quant::stretchedToZero(range);
    return 2 * (range.max - range.min) < tensor.width();
  };
  if (narrows(layer.range))
    report.offerRange(draft, "Use the samples' range", tensor.value, layer.range);
  else if (narrows(layer.bulk))
    report.offerRange(draft, "Clip the outliers", tensor.value, layer.bulk);
  report.offerWider(draft, op);
  if (isa<BlockArgument>(analysis::originOf(tensor.value)))
    draft.advise("This is an input, so look at the samples' preprocessing first.");
}

bool isHigh(const ErrorFigures &figures, const TensorView &tensor) {
  // With 16 bits, the error of 8-bit weights is many steps by design.
  return figures.sqnrDb < leastSqnrDb ||
         (bitWidthOf(tensor.type) == 8 && figures.rmseInSteps.value_or(0) > 0.7);
}

void checkError(const OpView &op, const TensorView &tensor, const LayerError &layer,
                Report &report) {
  if (!layer.local || layer.range == quant::Range())
    return;
  std::string subject = formatted("{0} {1}", layer.op, report.quoted(tensor.value));
  const ErrorFigures *local =
      isHigh(*layer.local, tensor) && !goesUnnoticed(layer) ? &*layer.local : nullptr;
  const ErrorFigures *accumulated = &layer.accumulated;
  const snapshot::SliceError *worst = nullptr;
  for (const snapshot::SliceError &slice : layer.slices) {
    if (slice.range == quant::Range() || !isHigh(slice.local, tensor) ||
        (local && slice.local.sqnrDb >= local->sqnrDb))
      continue;
    worst = &slice;
    local = &slice.local;
    accumulated = &slice.accumulated;
  }
  if (!local)
    return;
  if (worst)
    subject = formatted("The slice {0} to {1} of {2}", worst->begin, worst->end - 1, subject);
  Draft &draft = report.add(
      "high-error-op", "local-error", Warning, op.op, tensor.value,
      formatted("{0} has {1:f1} dB of SQNR from clean inputs{2}, and {3:f1} dB in the whole model. "
                "The reference is {4}.",
                subject, local->sqnrDb,
                local->rmseInSteps
                    ? formatted(" (an RMSE of {0} steps, where rounding gives 0.289)",
                                formatNumber(*local->rmseInSteps, 3))
                    : "",
                accumulated->sqnrDb,
                report.circumstances().comparison->isAgainstTwin
                    ? "the model with its weights dequantized"
                    : "the float model"));
  draft.rank(-local->sqnrDb);
  if (worst && draft.offer(fixes::concatenateInFloat))
    return;
  if (layer.clippedShare > 0 && !inheritsRange(op)) {
    if (excuseTuning(draft, report))
      return;
    report.offerRange(draft, "Use the samples' range", tensor.value, layer.range);
  }
  // More bits do not widen a range.
  if (layer.clippedShare <= mostClipped || inheritsRange(op))
    report.offerWider(draft, op);
  draft.advise("Sensitivity ranks the ops by the output error that widening them recovers.");
}

Value inputNamed(ModuleOp module, const std::string &name, Report &report) {
  for (func::FuncOp function : ir::subgraphsOf(module))
    for (const Value input : function.getArguments())
      if (report.nameOf(input) == printable(name))
        return input;
  return nullptr;
}

} // namespace

void checkLayer(const OpView &op, Report &report) {
  if (!report.circumstances().comparison)
    return;
  for (const TensorView &result : op.results) {
    const LayerError *layer = result ? report.layerOf(result.value) : nullptr;
    if (!layer)
      continue;
    const TensorView stored = asStored(result, *layer);
    if (stored.isPerTensor() && stored.isNarrowInteger() && !inheritsRange(op)) {
      checkClipping(op, stored, *layer, report);
      checkUse(op, stored, *layer, report);
    }
    checkError(op, stored, *layer, report);
  }
}

void checkSamples(ModuleOp module, Report &report) {
  constexpr const char *id = "suspect-samples";
  const Circumstances &circumstances = report.circumstances();
  if (!circumstances.samplesFault.empty()) {
    report.add(id, "unusable", Warning, nullptr, nullptr, circumstances.samplesFault);
    return;
  }
  const samples::Survey *survey = circumstances.survey;
  if (!survey)
    return report.skip(id, "it needs samples");

  constexpr size_t fewest = 16;
  if (survey->distinctCount < std::min(survey->count, fewest))
    report
        .add(id, "identical", Warning, nullptr, nullptr,
             survey->distinctCount == 1
                 ? formatted("All {0} samples are identical.", survey->count)
                 : formatted("Only {0} of the {1} samples differ from each other.",
                             survey->distinctCount, survey->count))
        .advise("Give varied samples; a generator may be returning one buffer again and again.");
  else if (survey->count < fewest)
    report
        .add(id, "few", Warning, nullptr, nullptr,
             formatted("Ranges and errors from only {0} are not to be trusted.",
                       formatCount(survey->count, "sample")))
        .advise("Give 100 or more.");
  for (const samples::InputSurvey &input : survey->inputs) {
    const double span = input.span.max - input.span.min;
    const double width = input.expected ? input.expected->max - input.expected->min : 0;
    if (width > 0 && span > 0 && std::max(span / width, width / span) >= 8)
      report
          .add(id, "span", Warning, nullptr, inputNamed(module, input.name, report),
               formatted("The samples for '{0}' span {1}, but the model takes {2}.",
                         printable(input.name), snapshot::describe(input.span),
                         snapshot::describe(*input.expected)))
          .advise("Normalise them as in training: with --normalize, or in the Samples dialog.");
  }
}

} // namespace quantlens::checks
