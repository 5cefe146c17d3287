#include "core/analysis/KernelRules.h"
#include "core/checks/Families.h"
#include "core/ir/Constants.h"
#include "core/support/Text.h"

namespace quantlens::checks {
using namespace mlir;
using namespace analysis;
using enum Severity;

namespace {

void checkEncoding(const OpView &op, Report &report) {
  const TensorView &weights = op.weights();
  Draft *draft = nullptr;
  if (hasWeightsOnWrongAxis(op)) {
    draft = &report.add(
        "invalid-quant-axis", "not-output-channels", Error, op.op, weights.value,
        formatted("The weights {0} have their scales along axis {1}, but the output channels of "
                  "{2} are axis {3}. The runtime refuses or silently miscomputes the op.",
                  report.quoted(weights.value), *weights.params->axis, op.facts->builtin,
                  op.facts->weightAxis));
    // If the scales fit both axes, only the user knows which was meant.
    const bool isAmbiguous = draft->offer(fixes::correctAxis) != nullptr;
    draft->offer(fixes::reencodeWeights);
    for (Draft::Offer &offer : draft->offers)
      offer.fix.needsChoice = isAmbiguous;
  } else if (weights.isSound && needsSymmetricWeights(op)) {
    const size_t channel = *firstNonZeroPoint(weights);
    const bool isRefused = op.is("CONV_2D") && !op.input().is(ElementType::Float32);
    draft = &report.add(
        "invalid-zero-point", "weights", Error, op.op, weights.value,
        formatted("The weights {0} have the zero point {1}{2}, but {3} needs 0. The runtime {4}.",
                  report.quoted(weights.value), weights.zeroPoint(channel),
                  inChannel(weights, channel), op.facts->builtin,
                  isRefused ? "refuses the model" : "refuses or silently miscomputes the op"));
    draft->offer(fixes::reencodeWeights);
  }
  if (draft && draft->offers.empty())
    draft->advise("Only dense, constant weights can be encoded again. Quantize the float model.");
}

void checkBiasEncoding(const OpView &op, Report &report) {
  const TensorView &bias = op.bias();
  if (const std::optional<size_t> channel = firstNonZeroPoint(bias);
      channel && axisFaultOf(bias).empty()) {
    report
        .add("invalid-zero-point", "bias", Error, op.op, bias.value,
             formatted("The bias {0} has the zero point {1}{2}, but {3} needs 0. The runtime "
                       "refuses or silently miscomputes the op.",
                       report.quoted(bias.value), bias.params->zeroPoints[*channel],
                       inChannel(bias, *channel), op.facts->builtin))
        .offer(fixes::reencodeBias);
    return;
  }
  const std::optional<BiasDrift> drift = biasDriftOf(op);
  if (!drift)
    return;
  const bool isError = drift->isRefused || drift->steps >= 0.5;
  std::string effect = "That moves no result by half a step, but old runtimes refuse it.";
  if (drift->isRefused)
    effect = "The runtime refuses the model.";
  else if (isError)
    effect = formatted("The runtime ignores the bias's scale, and silently miscomputes {0} by {1} "
                       "steps.",
                       op.facts->builtin, number(drift->steps));
  const int digits = std::abs(drift->scale / drift->product - 1) < 1e-3 ? 8 : 4;
  report
      .add(!bias.params || firstInvalidScale(bias) ? "invalid-scale" : "bias-scale-mismatch",
           drift->isRefused ? "refused" : "ignored", isError ? Error : Warning, op.op, bias.value,
           formatted("The bias {0} has the scale {1} in channel {2}, but the input's scale times "
                     "the weights' is {3}. {4}",
                     report.quoted(bias.value), formatNumber(drift->scale, digits), drift->channel,
                     formatNumber(drift->product, digits), effect))
      .offer(fixes::reencodeBias);
}

void checkOverflow(const OpView &op, const WeightSums &sums, Report &report) {
  const std::optional<BiasOverflow> overflow = biasOverflowOf(op, sums);
  if (!overflow)
    return;
  const std::string where = formatted(
      "channel {0}{1}", overflow->channel,
      overflow->channelCount > 1 ? formatted(" and {0} more", overflow->channelCount - 1) : "");
  const std::string name = report.quoted(op.bias().value);
  Draft &draft =
      overflow->isClipped
          ? report
                .add("bias-overflow", "clipped", Error, op.op, op.bias().value,
                     formatted("The bias {0} is clipped at the limit of int32 in {1}. The "
                               "accumulator wraps around, so the runtime silently miscomputes {2}.",
                               name, where, op.facts->builtin))
                .advise("The clipped value itself can only come back from the float model.")
          : report.add("bias-overflow", "accumulator", Warning, op.op, op.bias().value,
                       formatted("With the bias {0}, the accumulator of {1} can reach {2} in {3}; "
                                 "int32 ends at 2.147e9.",
                                 name, op.facts->builtin, number(overflow->bound), where));
  if (snapshot::Fix *fix = draft.offer(fixes::widenWeightScales))
    fix->needsChoice = !overflow->isClipped;
}

std::string listOf(ArrayRef<size_t> channels) {
  constexpr size_t mostListed = 8;
  const ArrayRef<size_t> listed = channels.take_front(mostListed);
  return formatted("{0:$[, ]}{1}", llvm::make_range(listed.begin(), listed.end()),
                   channels.size() > mostListed ? ", …" : "");
}

void offerPerAxis(Draft &draft, const OpView &op, Report &report) {
  if (!report.circumstances().hasFloatSource || op.weights().params->axis) {
    draft.advise("Stored integers cannot give the precision back. Quantize the float model with a "
                 "scale for each channel, or let tuning equalise the channels.");
    return;
  }
  recipe::Rule rule = report.ruleFor(op.result().value);
  rule.perAxis = true;
  draft.offer("Give each channel its own scale", {std::move(rule)});
}

void checkDeadChannels(const OpView &op, const WeightSums &sums, Report &report) {
  if (!op.input().isPerTensor() || !op.result().isPerTensor())
    return;
  const size_t count = sums.sums.size();
  const snapshot::LayerError *layer = report.layerOf(op.result().value);
  const bool knowsFloat =
      layer && !report.circumstances().comparison->isAgainstTwin && layer->channels.size() == count;
  std::vector<size_t> dead;
  std::vector<size_t> killed;
  for (const auto [channel, sum] : llvm::enumerate(sums.sums)) {
    if (sum * op.weights().scale(channel) * op.input().width() >= 0.5 * op.result().scale())
      continue;
    dead.push_back(channel);
    if (knowsFloat && layer->channels[channel].range.max - layer->channels[channel].range.min >
                          op.result().scale())
      killed.push_back(channel);
  }
  if (!killed.empty()) {
    offerPerAxis(report.add("dead-channel", "varies-in-float", Warning, op.op, op.weights().value,
                            formatted("{0} of the {1} channels of {2} are constant, although they "
                                      "vary in the float model: {3}.",
                                      killed.size(), count, report.quoted(op.result().value),
                                      listOf(killed))),
                 op, report);
  } else if (!dead.empty()) {
    const size_t bytes = ir::constantBytesOf(op.weights().value)->size() * dead.size() / count;
    report.add("dead-channel", "constant", Note, op.op, op.weights().value,
               formatted("The weights cannot move {0} of the {1} channels of {2} by half a step: "
                         "{3}. They cost {4}.",
                         dead.size(), count, report.quoted(op.result().value), listOf(dead),
                         formatByteCount(bytes)));
  }
}

void checkSharedScale(const OpView &op, const TensorView &weights, const WeightSums &sums,
                      Report &report) {
  if (weights.params->axis || bitWidthOf(weights.type) != 8)
    return;
  const auto used = llvm::count_if(sums.peaks, [](double peak) { return peak > 0; });
  const auto coarse = llvm::count_if(sums.peaks, [](double peak) { return peak > 0 && peak < 8; });
  if (coarse == 0 || coarse * 10 < used)
    return;
  Draft &draft = report.add(
      "per-tensor-weight-loss", "coarse", Warning, op.op, weights.value,
      formatted("The weights {0} share one scale, so {1} of their {2} non-zero channels stay below "
                "8 steps: 3 bits or fewer.",
                report.quoted(weights.value), coarse, used));
  if (op.weights().params)
    offerPerAxis(draft, op, report);
}

void checkTargets(const OpView &op, const std::optional<WeightSums> &sums, Report &report) {
  const TensorView &weights = op.weights();
  if (op.is("FULLY_CONNECTED") && weights.isPerAxis() && op.input().isNarrowInteger()) {
    if (Draft *draft = addUnsupported(
            report, "per-axis-fc", {.onAccelerator = Warning}, op.op, weights.value, [&] {
              return formatted("FULLY_CONNECTED has a scale for each channel of {0}. Its version "
                               "does not say so, and accelerators and older runtimes may take only "
                               "one.",
                               report.quoted(weights.value));
            })) {
      recipe::Rule rule = report.ruleFor(op.result().value);
      rule.perAxis = false;
      draft->offer("Give the weights one scale", {std::move(rule)});
    }
  }
  if (sums && sums->holdsMinus128 && !firstNonZeroPoint(weights)) {
    Draft *draft = addUnsupported(
        report, "weight-minus-128", {Warning, Warning, Warning}, op.op, weights.value, [&] {
          return formatted("The weights {0} hold -128. The specification allows -127 to 127, and "
                           "optimised kernels rely on that.",
                           report.quoted(weights.value));
        });
    if (snapshot::Fix *fix = draft->offer(fixes::reencodeWeights))
      fix->needsChoice = true;
  }
}

} // namespace

void checkWeights(const OpView &op, Report &report) {
  if (!op.weights() || !op.result() || !typeFaultOf(op).empty())
    return;
  checkEncoding(op, report);
  if (!op.isProduct())
    return;
  checkBiasEncoding(op, report);
  // A weight-only model widens its weights on the way in.
  const Value source = originOf(op.weights().value);
  const std::optional<TensorView> stored =
      op.weights().params ? std::nullopt : std::optional(TensorView(source));
  const TensorView &weights = stored ? *stored : op.weights();
  const std::optional<WeightSums> sums = report.weightSumsOf(weights, op.facts->weightAxis);
  if (sums)
    checkSharedScale(op, weights, *sums, report);
  if (stored)
    return;
  if (sums) {
    checkOverflow(op, *sums, report);
    checkDeadChannels(op, *sums, report);
  }
  if (!report.circumstances().isUnfinished)
    checkTargets(op, sums, report);
}

} // namespace quantlens::checks
