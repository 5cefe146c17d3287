#include "core/report/Wording.h"

#include "core/drawing/Heat.h"
#include "core/snapshot/ReferenceDoubt.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <algorithm>

namespace quantlens::report {
using namespace snapshot;

namespace {

/// Above this, a layer needs no explanation.
constexpr double soundSqnrDb = 35;
/// A factor of two in noise power.
constexpr double clearlyWorseDb = 3;
/// Rounding alone gives 0.289.
constexpr double beyondRounding = 0.45;

std::string fileNameOf(const std::filesystem::path &path) {
  return printable((path.has_filename() ? path : path.parent_path()).filename().string());
}

std::string causeInRounding(const LayerError &layer) {
  if (layer.clippedShare > 0 && layer.local->rmseInSteps.value_or(0) > beyondRounding)
    return "clipping";
  const bool keepsScale = layer.op == "AVERAGE_POOL_2D" || layer.op == "RESIZE_BILINEAR";
  return keepsScale ? "the coarse steps of its input" : "coarse steps";
}

std::string causeInWeights(const WeightError &weights) {
  const auto worst = std::ranges::min_element(weights.channels, {}, &ChannelError::sqnrDb);
  if (weights.channels.size() > 1 && worst->sqnrDb < weights.figures.sqnrDb - 2 * clearlyWorseDb &&
      weights.figures.rmseInSteps.value_or(0) > beyondRounding)
    return formatted("weights, channel {0}", worst - weights.channels.begin());
  return "weights";
}

} // namespace

std::string signatureAmongSeveral(const Snapshot &model, const std::string &chosen) {
  if (model.signatures.size() < 2)
    return "";
  const auto first = std::ranges::find(model.signatures, 0, &Signature::graph);
  return chosen.empty() && first != model.signatures.end() ? first->key : printable(chosen);
}

std::string headlineOf(const ComparisonReport &report) {
  const Comparison &comparison = report.comparison;
  const std::string reference = !report.reference.empty()  ? fileNameOf(report.reference)
                                : comparison.isAgainstTwin ? "its dequantized twin"
                                                           : "itself as it was opened";
  return formatted("{0} against {1}, on {2}", fileNameOf(report.model), reference,
                   formatCount(comparison.sampleCount,
                               comparison.isFromRandomInputs ? "random input" : "sample"));
}

std::vector<std::string> caveatsOf(const ComparisonReport &report) {
  std::vector<std::string> caveats;
  if (report.comparison.isAgainstTwin)
    caveats.emplace_back("The twin has the same weights, so their error does not show. Compare "
                         "with the float model to see it.");
  if (const std::string doubt = doubtAboutReference(report.comparison); !doubt.empty())
    caveats.push_back("Check the reference: " + doubt + ".");
  if (!report.signature.empty())
    caveats.push_back("Of the model's signatures, only '" + report.signature + "' is compared.");
  if (const size_t count = report.comparison.leftOut.size())
    caveats.push_back(formatCount(count, "op") + " could not be measured.");
  return caveats;
}

std::string describeAccuracy(const Comparison &comparison) {
  if (!comparison.referenceAccuracy || !comparison.quantizedAccuracy)
    return "";
  return formatted("{0} in float, {1} quantized",
                   drawing::formatShare(*comparison.referenceAccuracy),
                   drawing::formatShare(*comparison.quantizedAccuracy));
}

std::string describe(const SampleError &sample) {
  std::string text = formatted("#{0}{1}{2}: {3}", sample.index, sample.name.empty() ? "" : " ",
                               sample.name, drawing::formatSqnr(sample.sqnrDb));
  if (sample.referenceClass && sample.referenceClass != sample.quantizedClass)
    text += formatted(", class {0} → {1}", *sample.referenceClass, *sample.quantizedClass);
  if (sample.label)
    text += formatted(", label {0}", *sample.label);
  return text;
}

std::vector<const LayerError *> worstFirst(const Comparison &comparison) {
  std::vector<const LayerError *> layers;
  for (const LayerError &layer : comparison.layers)
    if (layer.local)
      layers.push_back(&layer);
  std::ranges::sort(layers, {}, [](const LayerError *layer) {
    return std::pair(layer->worstLocalSqnrDb(), layer);
  });
  return layers;
}

const WeightError *weightsOf(const LayerError &layer) {
  const auto found = std::ranges::find(layer.weights, "weights", &WeightError::role);
  return found == layer.weights.end() || found->figures.sqnrDb == highestSqnrDb ? nullptr : &*found;
}

std::string causeOf(const LayerError &layer) {
  if (layer.noticedSqnrDb == layer.worstLocalSqnrDb())
    return formatted("clipping, which the next ops pass over ({0} after them)",
                     drawing::formatSqnr(*layer.noticedSqnrDb));
  if (!layer.local || layer.worstLocalSqnrDb() > soundSqnrDb)
    return "";
  if (layer.imposedSqnrDb == layer.worstLocalSqnrDb())
    return formatted("steps too coarse for an op that must keep them ({0} there)",
                     drawing::formatSqnr(*layer.imposedSqnrDb));
  for (const SliceError &slice : layer.slices)
    if (slice.local.sqnrDb == layer.worstLocalSqnrDb() &&
        slice.local.sqnrDb < layer.local->sqnrDb - clearlyWorseDb)
      return "slice '" + slice.name + "'";
  if (layer.roundingSqnrDb && *layer.roundingSqnrDb < layer.local->sqnrDb + clearlyWorseDb)
    return causeInRounding(layer);
  // A bias is added as it is, so its error must be about as large as the layer's to explain that.
  const auto suspicion = [&](const WeightError &constant) {
    const bool isTooSmall =
        constant.role == "bias" && constant.figures.rmse < layer.local->rmse / 2;
    return isTooSmall ? highestSqnrDb : constant.figures.sqnrDb;
  };
  const auto worst = std::ranges::min_element(layer.weights, {}, suspicion);
  if (worst == layer.weights.end() || suspicion(*worst) == highestSqnrDb)
    return "the kernel's arithmetic";
  return worst->role == "weights" ? causeInWeights(*worst) : worst->role;
}

} // namespace quantlens::report
