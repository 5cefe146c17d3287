#include "core/analysis/KernelRules.h"
#include "core/checks/Families.h"
#include "core/snapshot/Describe.h"

namespace quantlens::checks {
using namespace mlir;
using namespace analysis;
using enum Severity;

namespace {

void checkSameScale(const OpView &op, Report &report) {
  const std::optional<ScaleClash> clash = scaleClashOf(op);
  // What pools tolerate, and rounding hides.
  if (!clash || (!clash->isRefused && clash->steps < 0.5 &&
                 std::abs(clash->from->scale() - clash->to->scale()) <= 1e-6))
    return;
  const bool isError = clash->isRefused || clash->steps >= 0.5;
  std::string effect = "That moves no value by half a step, but other runtimes may refuse it.";
  if (clash->isRefused)
    effect = "The runtime refuses the model.";
  else if (isError)
    effect =
        formatted("The runtime silently miscomputes it, by up to {0} steps.", number(clash->steps));
  const bool hasManyInputs = std::popcount(op.facts->sameScale.operands) > 1;
  Draft &draft = report.add(
      "same-scale-violation", clash->isRefused ? "refused" : "miscomputed",
      isError ? Error : Warning, op.op, (hasManyInputs ? clash->from : clash->to)->value,
      formatted("{0} cannot rescale, but reads {1} ({2}) and gives {3} ({4}). {5}",
                op.facts->builtin, report.quoted(clash->from->value), paramsText(*clash->from),
                report.quoted(clash->to->value), paramsText(*clash->to), effect));
  draft.offer(fixes::matchScales);
  if (draft.offer(fixes::shareUnionRange)) {
    const quant::Range a = clash->from->params->range();
    const quant::Range b = clash->to->params->range();
    const double both = std::max(a.max, b.max) - std::min(a.min, b.min);
    draft.advise(formatted("One range for both costs the input {0:f1} bits and the output {1:f1}.",
                           std::log2(both / clash->from->width()),
                           std::log2(both / clash->to->width())));
  }
}

void checkFixedRange(const OpView &op, Report &report) {
  const std::optional<FixedRangeFault> fault = fixedRangeFaultOf(op);
  if (!fault)
    return;
  const quant::Params required = *fixedOutputOf(op);
  const bool isMicro = report.isFor(snapshot::Target::Kind::TfliteMicro);
  report
      .add("fixed-range-violation", fault->isRefused ? "refused" : "tolerated",
           fault->isRefused || isMicro ? Error : Warning, op.op, op.result().value,
           formatted("{0} must give scale 1/{1} and zero point {2}, but {3} has {4}. {5}",
                     op.facts->builtin, std::lround(1 / required.scales.front()),
                     required.zeroPoints.front(), report.quoted(op.result().value),
                     paramsText(op.result()),
                     fault->isRefused ? "The runtime refuses the model."
                                      : "TensorFlow Lite's usual kernel copes, but TensorFlow Lite "
                                        "Micro's does not."))
      .offer(fixes::setFixedRange);
}

void checkRescale(const OpView &op, Report &report) {
  constexpr const char *id = "rescale-out-of-range";
  if (!op.result().isPerTensor())
    return;
  Draft *draft = nullptr;
  if (const double limit = abortingScaleOf(op); op.result().scale() <= limit)
    draft = &report.add(
        id, "aborts", Error, op.op, op.result().value,
        formatted("{0} gives {1} at scale {2}, but with these inputs it must be above {3}. The "
                  "runtime aborts without a message.",
                  op.facts->builtin, report.quoted(op.result().value), number(op.result().scale()),
                  number(limit)));
  else if (const std::optional<DeclinedRatio> declined = declinedRatioOf(op))
    draft = &report.add(
        id, "xnnpack", Warning, op.op, op.result().value,
        formatted("{0} rescales by {1} to give {2}. XNNPACK only takes factors {3} {4}.",
                  op.facts->builtin, number(declined->ratio), report.quoted(op.result().value),
                  declined->ratio < declined->taken.min ? "from" : "below",
                  number(declined->ratio < declined->taken.min ? declined->taken.min
                                                               : declined->taken.max)));
  else
    return;
  // Only an abort is worth a coarser result without asking.
  if (snapshot::Fix *fix = draft->offer(fixes::raiseOutputScale))
    fix->needsChoice = draft->finding.severity != Error;
  report.offerFloat(*draft, op);
}

/// Kernels read one scale from these ports, and find 0 in place of a list.
void checkSingleScales(const OpView &op, Report &report) {
  if (op.isCast() || !op.readsScales())
    return;
  for (const TensorView *port : op.dataPorts()) {
    if (!port->isPerAxis())
      continue;
    Draft &draft = report.add(
        "invalid-quant-axis", "not-weights", Error, op.op, port->value,
        formatted("{0} has {1}, but {2} reads one scale there. The runtime refuses, aborts or "
                  "silently miscomputes the op.",
                  report.quoted(port->value), paramsText(*port), op.facts->builtin));
    if (!draft.offer(fixes::correctAxis))
      draft.advise("Only weights can have a scale for each channel.");
  }
}

} // namespace

void checkKernel(const OpView &op, Report &report) {
  if (const std::string fault = typeFaultOf(op, report.isFor(snapshot::Target::Kind::TfliteMicro));
      !fault.empty()) {
    Draft &draft = report.add("type-mismatch", "no-kernel", Error, op.op, op.result().value,
                              formatted("No kernel of {0} takes {1}. The runtime refuses or "
                                        "silently miscomputes the op.",
                                        op.facts->builtin, fault));
    if (!draft.offer(fixes::matchTypes))
      draft.advise("Its tensors lack the scales that a conversion needs.");
    return;
  }
  checkSingleScales(op, report);
  checkSameScale(op, report);
  checkFixedRange(op, report);
  checkRescale(op, report);
}

} // namespace quantlens::checks
