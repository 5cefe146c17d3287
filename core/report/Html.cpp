#include "core/drawing/Heat.h"
#include "core/report/Plots.h"
#include "core/report/Wording.h"
#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/raw_ostream.h>

namespace quantlens::report {
using namespace snapshot;
using drawing::formatShare;

namespace {

constexpr size_t layersWithPlots = 6;

constexpr const char *head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2530; max-width: 1120px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1.2em; margin-top: 1.8em } h3 { font-size: 1em; margin: 1.4em 0 0 }
h1, h3, li, .name { overflow-wrap: anywhere }
p { margin: .4em 0 } .faint, th { color: #5f6b7a }
.caveat { background: #faefc4; padding: .5em .8em; border-radius: 4px }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; text-align: right; white-space: nowrap; border-bottom: 1px solid #e3e7ec }
th { position: sticky; top: 0; background: #fff; font-weight: 500 }
.word, .name { text-align: left } .name { white-space: normal; min-width: 14em }
tr:target { outline: 2px solid #1d2530 }
.plots { display: flex; gap: 20px } .plots svg { width: 49% }
svg text { font-size: 12px; fill: #5f6b7a } svg path { fill: none }
circle { stroke: #1d2530; stroke-width: .7 }
.grid { stroke: #e3e7ec } .accumulated { stroke: #1d2530; stroke-width: 1.5 }
svg .float { fill: #8fb4e3 } .quantized { stroke: #c25e00; stroke-width: 1.2 }
.limit { stroke: #1d2530; stroke-dasharray: 5 3 }
</style>)";

std::string cell(const std::string &text, const char *style = "") {
  return formatted(R"(<td class="{0}">{1}</td>)", style, escaped(text));
}

std::string heatCell(std::optional<double> sqnrDb) {
  if (!sqnrDb)
    return cell("");
  const drawing::Colour fill = drawing::heatOf(sqnrDb);
  return formatted(R"(<td style="background:{0};color:{1}">{2}</td>)", cssColour(fill.light),
                   cssColour(drawing::textOn(fill).light), drawing::formatSqnr(*sqnrDb));
}

std::string detailCells(const std::optional<ErrorFigures> &figures) {
  if (!figures)
    return cell("") + cell("") + cell("");
  return cell(figures->rmseInSteps ? formatted("{0:F2}", *figures->rmseInSteps) : "") +
         cell(formatted("{0:F5}", figures->cosine)) + cell(formatNumber(figures->largest, 3));
}

void writeOutputs(const Comparison &comparison, llvm::raw_ostream &out) {
  out << R"(<h2>Outputs</h2><table><tr><th class="name">output<th>SQNR<th>RMSE in steps<th>cosine)"
         "<th>largest error<th>top-1 agreement</tr>\n";
  for (const OutputError &output : comparison.outputs)
    out << "<tr>" << cell(output.name, "name") << heatCell(output.accumulated.sqnrDb)
        << detailCells(output.accumulated)
        << cell(output.top1Agreement ? formatShare(*output.top1Agreement) : "") << "</tr>\n";
  out << "</table>";
  if (const std::string accuracy = describeAccuracy(comparison); !accuracy.empty())
    out << "<p>Accuracy: " << accuracy << ".</p>";
}

void writeWorstLayers(const Comparison &comparison, llvm::raw_ostream &out) {
  out << R"(<h2>The worst layers</h2><p class="faint">By their own error. Dashed lines mark the )"
         "range that a layer can store.</p>\n";
  const std::vector<const LayerError *> layers = worstFirst(comparison);
  for (const LayerError *layer : llvm::ArrayRef(layers).take_front(layersWithPlots)) {
    const std::string cause = causeOf(*layer);
    out << formatted("<h3>{0} {1}</h3><p>{2}{3}. In float it spans {4}{5}.</p>", escaped(layer->op),
                     escaped(layer->name), drawing::formatSqnr(layer->worstLocalSqnrDb()),
                     cause.empty() ? "" : ", mostly from " + escaped(cause),
                     snapshot::describe(layer->range),
                     layer->params ? "; it can store " + describeCoverage(*layer->params) : "");
    out << R"(<div class="plots">)";
    if (!layer->referenceHistogram.shares.empty())
      writeHistogramPlot(*layer, out);
    if (!layer->referenceHistogram.shares.empty() && layer->channels.size() > 1)
      writeChannelPlot(*layer, out);
    out << "</div>\n";
  }
}

void writeLayers(const Comparison &comparison, llvm::raw_ostream &out) {
  out << R"(<h2>All layers</h2><p class="faint">Local: the layer's own error, given clean inputs. )"
         "Accumulated: with all that came before it. Steps, cosine and largest error are local; "
         "rounding alone gives 0.29 steps.</p>"
         R"(<table><tr><th><th class="word">op<th class="name">name<th>local<th>accumulated)"
         "<th>RMSE in steps<th>cosine<th>largest error<th>clipped<th>weights</tr>\n";
  for (const auto [index, layer] : llvm::enumerate(comparison.layers)) {
    const WeightError *weights = weightsOf(layer);
    out << formatted(R"(<tr id="layer{0}"><td class="faint">{0}</td>)", index + 1)
        << cell(layer.op, "word") << cell(layer.name, "name")
        << heatCell(layer.local ? std::optional(layer.local->sqnrDb) : std::nullopt)
        << heatCell(layer.accumulated.sqnrDb) << detailCells(layer.local)
        << cell(layer.params ? formatShare(layer.clippedShare) : "")
        << cell(weights ? drawing::formatSqnr(weights->figures.sqnrDb) : "") << "</tr>\n";
    for (const SliceError &slice : layer.slices)
      out << "<tr>" << cell("") << cell(formatted("slice {0}:{1}", slice.begin, slice.end), "faint")
          << cell(slice.name, "name") << heatCell(slice.local.sqnrDb)
          << heatCell(slice.accumulated.sqnrDb) << detailCells(slice.local) << cell("") << cell("")
          << "</tr>\n";
  }
  out << "</table>\n";
}

template <typename Items, typename Describe>
void writeList(const char *title, const Items &items, Describe describe, llvm::raw_ostream &out) {
  if (items.empty())
    return;
  out << "<h2>" << title << "</h2><ul>";
  for (const auto &item : items)
    out << "<li>" << escaped(describe(item)) << "</li>\n";
  out << "</ul>";
}

} // namespace

void writeHtml(const ComparisonReport &report, llvm::raw_ostream &out) {
  const Comparison &comparison = report.comparison;
  out << head
      << formatted("<title>{0}</title></head><body><h1>{0}</h1>\n", escaped(headlineOf(report)));
  if (comparison.isFromRandomInputs)
    out << R"(<p class="caveat">These figures come from random inputs, not from real samples.</p>)";
  for (const std::string &caveat : caveatsOf(report))
    out << R"(<p class="caveat">)" << escaped(caveat) << "</p>\n";
  for (const std::string &note : report.sampleNotes)
    out << R"(<p class="faint">)" << escaped(note) << "</p>\n";

  writeOutputs(comparison, out);
  out << "<h2>Error along the graph</h2>";
  writeErrorPlot(comparison, out);
  writeWorstLayers(comparison, out);
  writeList(
      "Worst samples", comparison.worstSamples,
      [](const SampleError &sample) { return describe(sample); }, out);
  writeList(
      "Left out", comparison.leftOut,
      [](const LeftOut &op) { return formatted("{0} '{1}': {2}", op.op, op.name, op.reason); },
      out);
  writeLayers(comparison, out);
  out << "</body></html>\n";
}

} // namespace quantlens::report
