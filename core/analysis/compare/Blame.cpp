#include "core/analysis/compare/Blame.h"

#include "core/ir/OpLookup.h"

namespace quantlens::analysis {

/// The next ops must leave a quarter of a layer's noise at most, for its clipping to be passed
/// over.
constexpr double unnoticedDb = 6;
constexpr double exactDb = 100;

void addNoticedErrors(const Pair &pair, llvm::ArrayRef<LayerMeter> meters,
                      std::span<snapshot::LayerError> errors) {
  const Network &network = pair.quantized;
  // By source: the worst that a reader gets from it, and how many readers are known so.
  std::vector<double> worstSeen(network.tensorCount(), snapshot::highestSqnrDb);
  std::vector<size_t> readersSeen(network.tensorCount());
  const auto seenOf = [&](TensorId id) -> std::optional<double> {
    const TensorId source = network.sourceOf(id);
    if (network.isReadOutside(source) || readersSeen[source] < network.readersOf(source).size())
      return std::nullopt;
    return worstSeen[source];
  };

  for (size_t index = errors.size(); index-- > 0;) {
    const Layer &layer = pair.layers[index];
    const std::optional<double> seen = seenOf(layer.link.quantized);
    const std::optional<snapshot::ErrorFigures> &local = errors[index].local;
    if (const std::optional<double> rest = meters[index].sqnrDbWithoutClipping();
        rest && seen && local && std::min(*rest, *seen) > local->sqnrDb + unnoticedDb)
      errors[index].noticedSqnrDb = std::min(*rest, *seen);

    const std::optional<double> inherited = meters[index].inheritedSqnrDb();
    if (!inherited || !local || !network.computes(*layer.step))
      continue;
    for (const Link input : layer.region->inputs) {
      // An op that only moves or picks stored values leaves the noticing to those after it.
      const bool passesOn = seen && local->sqnrDb > exactDb &&
                            errors[index].params == network.info(input.quantized).params;
      const TensorId source = network.sourceOf(input.quantized);
      worstSeen[source] = std::min(worstSeen[source], passesOn ? *seen : *inherited);
      ++readersSeen[source];
    }
  }
}

void addImposedErrors(const Pair &pair, std::span<snapshot::LayerError> errors) {
  const Network &network = pair.quantized;
  std::vector<double> imposedOn(network.tensorCount(), snapshot::highestSqnrDb);
  for (size_t index = errors.size(); index-- > 0;) {
    const Layer &layer = pair.layers[index];
    snapshot::LayerError &error = errors[index];
    if (!error.local || !error.params)
      continue;
    const double imposed = imposedOn[layer.link.quantized];
    const TensorId input = layer.region && layer.region->inputs.size() == 1
                               ? layer.region->inputs.front().quantized
                               : exec::noTensor;
    if (input != exec::noTensor && ir::factsOfBuiltin(error.op).sameScale &&
        network.info(input).params == error.params)
      imposedOn[input] = std::min({imposedOn[input], imposed, error.local->sqnrDb});
    else if (imposed < std::min(error.noticedSqnrDb.value_or(error.local->sqnrDb), exactDb))
      error.imposedSqnrDb = imposed;
  }
}

} // namespace quantlens::analysis
