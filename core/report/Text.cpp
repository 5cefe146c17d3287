#include "core/report/Wording.h"

#include "core/drawing/Heat.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/raw_ostream.h>

namespace quantlens::report {
using namespace snapshot;
using drawing::formatShare;
using drawing::formatSqnr;

namespace {

constexpr size_t shownSamples = 3;
constexpr size_t shownLeftOut = 5;
/// Names go last, as they may be of any length.
constexpr const char *rowPattern = "  {0,9} {1,11} {2,6} {3,7} {4,9}  {5,-17} {6}\n";

void writeLayer(const LayerError &layer, llvm::raw_ostream &out) {
  const WeightError *weights = weightsOf(layer);
  const std::string cause = causeOf(layer);
  const auto stepsOf = [](const ErrorFigures &figures) {
    return figures.rmseInSteps ? formatted("{0:F2}", *figures.rmseInSteps) : "";
  };
  out << formatted(rowPattern, formatSqnr(layer.local->sqnrDb),
                   formatSqnr(layer.accumulated.sqnrDb), stepsOf(*layer.local),
                   layer.params ? formatShare(layer.clippedShare) : "",
                   weights ? formatSqnr(weights->figures.sqnrDb) : "", layer.op,
                   layer.name + (cause.empty() ? "" : "  ← " + cause));
  for (const SliceError &slice : layer.slices)
    if (slice.local.sqnrDb < layer.local->sqnrDb || layer.slices.size() <= 4)
      out << formatted(rowPattern, formatSqnr(slice.local.sqnrDb),
                       formatSqnr(slice.accumulated.sqnrDb), stepsOf(slice.local), "", "",
                       formatted("  slice {0}:{1}", slice.begin, slice.end), slice.name);
}

} // namespace

void writeText(const ComparisonReport &report, size_t layerCount, llvm::raw_ostream &out) {
  const Comparison &comparison = report.comparison;
  out << headlineOf(report) << '\n';
  for (const std::string &caveat : caveatsOf(report))
    out << caveat << '\n';

  out << "\nOutputs\n";
  for (const OutputError &output : comparison.outputs)
    out << formatted("  {0,9}  {1}{2}\n", formatSqnr(output.accumulated.sqnrDb), output.name,
                     output.top1Agreement
                         ? " (top-1 agreement " + formatShare(*output.top1Agreement) + ")"
                         : "");
  if (comparison.outputs.empty())
    out << "  none could be computed\n";
  if (const std::string accuracy = describeAccuracy(comparison); !accuracy.empty())
    out << "  Accuracy: " << accuracy << '\n';

  const std::vector<const LayerError *> layers = worstFirst(comparison);
  out << (layers.size() > layerCount ? formatted("\nThe {0} worst of {1}, by their own error\n",
                                                 layerCount, formatCount(layers.size(), "layer"))
                                     : "\nLayers, by their own error\n");
  out << formatted(rowPattern, "local", "accumulated", "steps", "clipped", "weights", "op", "name");
  for (const LayerError *layer : llvm::ArrayRef(layers).take_front(layerCount))
    writeLayer(*layer, out);

  if (!comparison.worstSamples.empty())
    out << "\nWorst samples\n";
  for (const SampleError &sample : llvm::ArrayRef(comparison.worstSamples).take_front(shownSamples))
    out << "  " << describe(sample) << '\n';

  if (!comparison.leftOut.empty())
    out << "\nLeft out\n";
  for (const LeftOut &op : llvm::ArrayRef(comparison.leftOut).take_front(shownLeftOut))
    out << formatted("  {0} '{1}': {2}\n", op.op, op.name, op.reason);
  if (comparison.leftOut.size() > shownLeftOut)
    out << formatted("  and {0} more, which --json lists\n",
                     comparison.leftOut.size() - shownLeftOut);
}

} // namespace quantlens::report
