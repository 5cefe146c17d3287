#include "ui/panels/ErrorText.h"

#include "core/drawing/Heat.h"
#include "core/drawing/Labels.h"
#include "core/report/Wording.h"
#include "core/snapshot/Describe.h"
#include "core/snapshot/ReferenceDoubt.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "ui/Diagnosis.h"
#include "ui/Document.h"

namespace quantlens::ui {

using namespace drawing;
using namespace snapshot;

namespace {

using Rows = std::vector<std::vector<Markup>>;

/// The tables below the graph hold the rest.
constexpr size_t mostListed = 12;

/// A label cannot break a long name.
std::string shortName(const std::string &name, double width = 220) {
  return name.empty() ? "unnamed" : elided(name, {}, width);
}

template <typename Item>
std::span<const Item> firstOf(const std::vector<Item> &items) {
  return std::span(items).first(std::min(items.size(), mostListed));
}

void writeRest(PageWriter &out, size_t count) {
  if (count > mostListed)
    out.paragraph(Markup("and " + std::to_string(count - mostListed) + " more").faint());
}

void writeRandomNote(PageWriter &out, const Comparison &comparison) {
  if (comparison.isFromRandomInputs)
    out.note("Measured on random inputs. Real data may behave quite differently.", palette::caution,
             0, true);
}

void writeSlices(PageWriter &out, const std::vector<SliceError> &slices) {
  std::vector<const SliceError *> worstFirst;
  worstFirst.reserve(slices.size());
  for (const SliceError &slice : slices)
    worstFirst.push_back(&slice);
  std::ranges::sort(worstFirst, {},
                    [](const auto *slice) { return std::pair(slice->local.sqnrDb, slice); });
  Rows rows;
  for (const SliceError *slice : firstOf(worstFirst))
    rows.push_back(
        {Markup(shortName(slice->name, 150)) + Markup::lineBreak() +
             Markup(formatted("[{0}:{1}], {2}", slice->begin, slice->end, describe(slice->range)))
                 .faint(),
         heatChip(slice->local.sqnrDb)});
  if (!rows.empty())
    out.heading("Slices of the result");
  out.table(rows);
  writeRest(out, slices.size());
}

void writeOutputs(PageWriter &out, const Comparison &comparison) {
  out.heading("Outputs");
  if (comparison.outputs.empty())
    out.paragraph(Markup("None could be computed.").faint());
  for (const OutputError &output : firstOf(comparison.outputs)) {
    Rows rows{{Markup(shortName(output.name, 150)).linkedTo(std::to_string(output.node)),
               heatChip(output.accumulated.sqnrDb)}};
    if (output.layer != none)
      for (const SliceError &slice : firstOf(comparison.layers[output.layer].slices))
        rows.push_back(
            {Markup(formatted("[{0}:{1}] {2}", slice.begin, slice.end, shortName(slice.name, 110)))
                 .faint(),
             heatChip(slice.accumulated.sqnrDb)});
    if (output.top1Agreement)
      rows.push_back({Markup("top-1 agreement").faint(), formatShare(*output.top1Agreement)});
    rows.push_back({Markup("largest error").faint(), formatNumber(output.accumulated.largest, 3)});
    out.table(rows);
  }
  writeRest(out, comparison.outputs.size());
}

void writeWorstSamples(PageWriter &out, const std::vector<SampleError> &samples) {
  if (samples.empty())
    return;
  out.heading("Worst samples");
  const bool hasClasses = samples.front().referenceClass.has_value();
  const bool hasLabels = samples.front().label.has_value();
  Rows rows;
  const auto add = [&](Markup name, Markup label, Markup classes, Markup sqnr) {
    rows.push_back({std::move(name)});
    if (hasLabels)
      rows.back().push_back(std::move(label));
    if (hasClasses)
      rows.back().push_back(std::move(classes));
    rows.back().push_back(std::move(sqnr));
  };
  add(Markup("sample").faint(), Markup("label").faint(), Markup("class").faint(),
      Markup("SQNR").faint());
  const auto number = [](std::optional<int64_t> value) {
    return value ? std::to_string(*value) : "";
  };
  for (const SampleError &sample : samples) {
    Markup classes = number(sample.referenceClass);
    if (sample.quantizedClass != sample.referenceClass)
      classes = (classes + " → " + number(sample.quantizedClass)).coloured(palette::removed);
    add(sample.name.empty() ? std::to_string(sample.index) : shortName(sample.name, 80),
        number(sample.label), classes, formatSqnr(sample.sqnrDb));
  }
  out.table(rows);
}

void writeLeftOut(PageWriter &out, const std::vector<LeftOut> &ops) {
  if (!ops.empty())
    out.heading("Left out");
  for (const LeftOut &op : firstOf(ops)) {
    const std::string id = std::to_string(op.node);
    out.paragraph((op.node == 0 ? Markup(shortName(op.op) + " of the reference")
                                : Markup(shortName(op.op) + " #" + id).linkedTo(id)) +
                  " " + Markup(op.reason).faint());
  }
  writeRest(out, ops.size());
}

} // namespace

std::string whyNotMeasured(const Document &document, const Diagnosis &diagnosis) {
  if (document.state.inside)
    return "The model is checked and measured at the end of a step.";
  if (!document.canBeMeasured())
    return "Nothing is quantized yet, so there is no error to show.";
  if (document.state.samples.empty())
    return "Samples are needed to see where accuracy goes.";
  if (!diagnosis.isMeasuring)
    return diagnosis.measureFault;
  return diagnosis.outputs ? "Measuring each layer…" : "Measuring the error…";
}

Markup heatChip(double sqnrDb) {
  const Colour heat = heatOf(sqnrDb);
  return Markup("\u00a0" + formatSqnr(sqnrDb) + "\u00a0").coloured(textOn(heat)).filled(heat);
}

Markup linkTo(const LayerError &layer) {
  return Markup(shortName(labelOf(layer), 190)).linkedTo(std::to_string(layer.node));
}

std::string aboutComparison(const Comparison &comparison, const Document &document) {
  PageWriter out;
  out.title("Whole model", {});
  writeRandomNote(out, comparison);
  if (comparison.outputSqnrDb)
    out.row("output SQNR", heatChip(*comparison.outputSqnrDb));
  if (comparison.referenceAccuracy && comparison.quantizedAccuracy)
    out.row("accuracy", formatShare(*comparison.referenceAccuracy) + " → " +
                            formatShare(*comparison.quantizedAccuracy));
  out.row("measured on",
          formatCount(comparison.sampleCount, comparison.isFromRandomInputs ? "input" : "sample"));
  const std::filesystem::path &reference =
      document.state.reference.empty() ? document.state.model : document.state.reference;
  out.row("against", comparison.isAgainstTwin ? "its dequantized twin"
                                              : shortName(reference.filename().string(), 130));
  if (comparison.isAgainstTwin)
    out.note("The twin has the same rounded weights, so their error cannot show. Compare with the "
             "float model to see it.",
             palette::faintText, 0, true);
  if (const std::string doubt = doubtAboutReference(comparison); !doubt.empty())
    out.note("Check the reference: " + doubt + ".", palette::removed, 0, true);
  writeOutputs(out, comparison);
  writeWorstSamples(out, comparison.worstSamples);
  writeLeftOut(out, comparison.leftOut);
  return out.finish();
}

std::string aboutLayer(const LayerError &layer, const Comparison &comparison) {
  PageWriter out;
  out.title(shortName(layer.op, 170), Markup("#" + std::to_string(layer.node)).faint());
  out.paragraph(Markup(shortName(layer.name)).faint());
  writeRandomNote(out, comparison);
  if (const std::string cause = report::causeOf(layer); !cause.empty())
    out.note(Markup("Likeliest cause: ") + Markup(shortName(cause, 600)).bold(),
             heatOf(layer.worstLocalSqnrDb()), 0, true);
  Rows rows{{{}, Markup("local").faint(), Markup("accumulated").faint()}};
  const auto add = [&](const char *name, auto describeFigure) {
    rows.push_back({Markup(name).faint(), layer.local ? describeFigure(*layer.local) : Markup(),
                    describeFigure(layer.accumulated)});
  };
  add("SQNR", [](const ErrorFigures &of) { return heatChip(of.sqnrDb); });
  add(layer.accumulated.rmseInSteps ? "RMSE, steps" : "RMSE", [](const ErrorFigures &of) {
    return Markup(formatNumber(of.rmseInSteps.value_or(of.rmse), 3));
  });
  add("cosine", [](const ErrorFigures &of) { return Markup(formatted("{0:F5}", of.cosine)); });
  add("largest", [](const ErrorFigures &of) { return Markup(formatNumber(of.largest, 3)); });
  if (layer.roundingSqnrDb)
    rows.push_back({Markup("rounding only").faint(), formatSqnr(*layer.roundingSqnrDb), {}});
  out.table(rows);
  writeSlices(out, layer.slices);
  out.heading("Values");
  out.row("float range", describe(layer.range));
  if (layer.params)
    out.row("clipped", formatShare(layer.clippedShare));
  return out.finish();
}

std::string aboutWeights(const LayerError &layer, const Comparison &comparison) {
  PageWriter out;
  if (comparison.isAgainstTwin || layer.weights.empty())
    return {};
  out.heading("Constants against the float ones");
  Rows rows;
  for (const WeightError &weights : firstOf(layer.weights))
    rows.push_back({weights.role, heatChip(weights.figures.sqnrDb)});
  out.table(rows);
  return out.finish();
}

std::string aboutUnmeasured(const Node &node, const Comparison &comparison) {
  PageWriter out;
  out.title(shortName(node.type, 170), Markup("#" + std::to_string(node.id)).faint());
  const auto leftOut = std::ranges::find(comparison.leftOut, node.id, &LeftOut::node);
  out.paragraph(Markup(leftOut == comparison.leftOut.end()
                           ? "It has no error of its own to measure."
                           : "Left out: " + leftOut->reason)
                    .faint());
  return out.finish();
}

std::string aboutLayers(std::vector<const LayerError *> layers, const Comparison &comparison) {
  PageWriter out;
  out.title(formatCount(layers.size(), "measured op"), Markup("selected").faint());
  writeRandomNote(out, comparison);
  std::ranges::sort(layers, {}, &LayerError::worstLocalSqnrDb);
  Rows rows;
  for (const LayerError *layer : firstOf(layers))
    rows.push_back({linkTo(*layer), heatChip(layer->worstLocalSqnrDb())});
  out.heading("Local error");
  out.table(rows);
  writeRest(out, layers.size());
  return out.finish();
}

} // namespace quantlens::ui
