#include "core/quant/Ranges.h"
#include "core/analysis/NeedlessCasts.h"
#include "core/checks/Families.h"
#include "core/ir/Constants.h"
#include "core/passes/Reencode.h"
#include "core/snapshot/Describe.h"

namespace quantlens::checks {
using namespace mlir;
using analysis::originOf;
using enum Severity;

namespace {

double widthOf(quant::Range range) {
  range = quant::stretchedToZero(range);
  return range.max - range.min;
}

bool isSwamped(quant::Range range, const TensorView &shared) {
  return quant::isSwamped(range, shared.width(), bitWidthOf(shared.type));
}

struct Slice {
  TensorView source;
  quant::Range range;
  /// Its producer stores it with the wide scale already.
  bool isRoundedEarly = false;
};

std::optional<Slice> narrowSliceOf(const OpView &op, size_t index, Report &report) {
  const TensorView &operand = op.operand(index);
  if (!operand.isPerTensor() || ir::constantAttrOf(originOf(operand.value)))
    return std::nullopt;
  auto isNarrow = [&](quant::Range range) { return isSwamped(range, op.result()); };
  const TensorView source = analysis::narrowestSourceOf(operand).tensor;
  if (isNarrow(source.params->range()))
    return Slice{source, source.params->range()};
  std::optional<quant::Range> seen = report.calibratedRangeOf(operand.value);
  if (const snapshot::LayerError *layer = report.layerOf(op.result().value);
      !seen && layer && layer->slices.size() == op.operands.size())
    seen = layer->slices[index].range;
  return seen && isNarrow(*seen) ? std::optional(Slice{source, *seen, true}) : std::nullopt;
}

void offerForConcatenation(Draft &draft, const OpView &op, ArrayRef<Slice> slices, Report &report) {
  std::vector<recipe::Rule> ranges;
  for (const Slice &slice : slices)
    if (slice.isRoundedEarly)
      ranges.emplace_back(report.ruleFor(slice.source.value)).range = slice.range;
  const SmallVector<Operation *> tail = fixes::tailOf(op.op);
  // Quantizing again gives each producer its own range back.
  if (!ranges.empty() && report.circumstances().hasFloatSource) {
    if (!tail.empty())
      draft.offer(fixes::concatenateInFloat.title.str(),
                  report.rulesFor(tail, recipe::Precision::Float));
  } else {
    for (const fixes::Repair *repair : {&fixes::concatenateInFloat, &fixes::splitOutput})
      if (snapshot::Fix *fix = draft.offer(*repair))
        fix->rules = ranges;
  }
  // An integer output becomes a float one.
  if (!tail.empty() && !draft.offers.empty())
    draft.offers.front().fix.changesInterface |= llvm::any_of(tail, [](Operation *member) {
      return !isa<ir::DequantizeLike>(member) &&
             llvm::any_of(member->getUsers(), llvm::IsaPred<func::ReturnOp>);
    });
  if (draft.offers.empty())
    report.offerWider(draft, op);
  draft.advise(
      "In the source model, scale the wide branch to the narrow one's range, such as boxes "
      "to 0..1.");
}

/// An integer output after a float concatenation brings the shared scale back.
void checkFloatConcatenation(const OpView &op, Report &report) {
  const Value result = op.result().value;
  if (report.circumstances().isUnfinished || !result || !result.hasOneUse() ||
      !isa<ir::QuantizeLike>(*result.user_begin()))
    return;
  const TensorView stored(result.user_begin()->getResult(0));
  for (const TensorView &operand : op.operands) {
    Operation *cast = operand ? operand.value.getDefiningOp() : nullptr;
    if (!stored.isPerTensor() || !isa_and_present<ir::DequantizeLike>(cast) ||
        ir::constantAttrOf(originOf(operand.value)))
      continue;
    const TensorView source(cast->getOperand(0));
    if (!source.isPerTensor() || !isSwamped(source.params->range(), stored))
      continue;
    report
        .add("concat-range-mismatch", "rounded-again", Warning, op.op, result,
             formatted("{0} runs in float, but its result is quantized again. That leaves {1} "
                       "({2}) {3} steps.",
                       op.facts->builtin, report.quoted(source.value),
                       snapshot::describe(source.params->range()),
                       number(source.width() / stored.scale())))
        .advise("Keep the result float, or make its parts separate outputs.");
    return;
  }
}

void checkConcatenation(const OpView &op, Report &report) {
  if (!op.result().isPerTensor())
    return;
  std::vector<Slice> slices;
  for (size_t index = 0; index < op.operands.size(); ++index)
    if (std::optional<Slice> slice = narrowSliceOf(op, index, report))
      slices.push_back(std::move(*slice));
  // If all are narrow, the result's range is simply too wide.
  if (slices.empty() || slices.size() == op.operands.size())
    return;
  const Slice &worst = *std::ranges::min_element(
      slices, {}, [](const Slice &slice) { return widthOf(slice.range); });
  const double ratio = op.result().width() / widthOf(worst.range);
  Draft &draft = report.add(
      "concat-range-mismatch", "shared-scale", Warning, op.op, op.result().value,
      formatted("{0} stores {1} ({2}) in the range {3}, which is {4} times as wide. That leaves it "
                "{5} steps: {6:f1} of {7} bits are lost.",
                op.facts->builtin, report.quoted(worst.source.value),
                snapshot::describe(worst.range), snapshot::describe(op.result().params->range()),
                number(ratio), number(widthOf(worst.range) / op.result().scale()),
                std::min<double>(std::log2(ratio), bitWidthOf(op.result().type)),
                bitWidthOf(op.result().type)));
  offerForConcatenation(draft, op, slices, report);
}

bool checkMask(const OpView &op, Report &report) {
  constexpr double huge = 1e4;
  for (const TensorView *port : op.dataPorts()) {
    if (!port->isPerTensor() || port->width() < huge)
      continue;
    const std::optional<ir::FloatConstant> real = passes::realValuesOf(originOf(port->value));
    if (!real || real->data.empty())
      continue;
    const auto magnitude = [](float value) { return std::abs(value); };
    const auto [least, most] = std::ranges::minmax(real->tensor().values, {}, magnitude);
    // Storing it may have rounded it down.
    if (magnitude(most) + port->scale() < huge || magnitude(least) * 256 > magnitude(most))
      continue;
    Draft &draft = report.add(
        "swamped-operand", "mask", Warning, op.op, port->value,
        formatted(
            "The constant {0} holds {1} beside values near {2}, so {3} works in steps of {4}.",
            report.quoted(port->value), number(most), number(least), op.facts->builtin,
            number(port->scale())));
    draft.offer(fixes::clampMask);
    report.offerWider(draft, op);
    draft.advise(
        "If it is a mask, a value such as -20 masks as well. Clamp it and calibrate again.");
    return true;
  }
  return false;
}

void checkSum(const OpView &op, Report &report) {
  if (!op.result().isPerTensor())
    return;
  for (const TensorView &operand : op.operands) {
    // Zeros, or a range that never varied, have nothing to lose.
    if (!operand.isPerTensor() || operand.width() <= 4 * quant::collapsedWidth ||
        operand.width() >= 4 * op.result().scale())
      continue;
    Draft &draft = report.add(
        "swamped-operand", "sum", Warning, op.op, operand.value,
        formatted("The whole range of {0} ({1}) is {2} steps of {3}'s result, so it is "
                  "all but lost.",
                  report.quoted(operand.value), snapshot::describe(operand.params->range()),
                  number(operand.width() / op.result().scale()), op.facts->builtin));
    draft.offer(fixes::clampMask);
    report.offerWider(draft, op);
    draft.advise("If the other operand holds a mask, clamp its value and calibrate again.");
    return;
  }
}

} // namespace

void checkRanges(const OpView &op, Report &report) {
  const bool concatenates = op.is("CONCATENATION") || op.is("PACK");
  if (concatenates && !op.result().params)
    checkFloatConcatenation(op, report);
  if (op.isCast() || (!op.result().params && !op.operand(0).params) || checkMask(op, report))
    return;
  if (concatenates)
    checkConcatenation(op, report);
  else if (op.is("ADD") || op.is("SUB"))
    checkSum(op, report);
}

} // namespace quantlens::checks
