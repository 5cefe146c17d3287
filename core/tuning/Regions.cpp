#include "core/tuning/Regions.h"

#include "core/tuning/Trials.h"

#include <llvm/ADT/Sequence.h>

#include <queue>

namespace quantlens::tuning {
namespace {

/// How many sources a region takes in while it looks for its best size.
constexpr int mostGrowth = 10;
/// A tensor with more ops around it, such as an attention mask, would join the whole graph.
constexpr size_t mostNeighbours = 24;

/// The rest of the error is too small a part to have been measured well.
constexpr double trustedShare = 0.97;

double costFactorOf(Precision precision) {
  return precision == Precision::Int8 ? 1 : (precision == Precision::Int16 ? 2 : 4);
}

double meritOf(const Region &region) {
  return region.gain / std::max(region.cost, 1.0);
}

template <typename T>
void sortAndDropRepeats(std::vector<T> &values) {
  llvm::sort(values);
  values.erase(llvm::unique(values), values.end());
}

} // namespace

ErrorMap::ErrorMap(const Candidate &candidate, llvm::ArrayRef<Sample> samples, double seconds,
                   const Job &job)
    : network_(*candidate.network), precisions_(candidate.precisions),
      sourcesByOp_(precisions_.size()) {
  std::vector<Change> changes;
  for (size_t group = 0; group < network_.groups.size(); ++group) {
    Change change = roundingOf(candidate, group);
    Source source{.cure = Precision::Float};
    for (const TensorId tensor : llvm::make_first_range(change.grids)) {
      llvm::append_range(source.ops, network_.opsAround(tensor));
      if (candidate.precisionOf(tensor) == Precision::Int8)
        source.cure = Precision::Int16;
    }
    sortAndDropRepeats(source.ops);
    if (!change.empty()) {
      changes.push_back(std::move(change));
      sources_.push_back(std::move(source));
    }
  }
  for (const auto [index, op, layer] : llvm::enumerate(network_.graph().ops, network_.layers)) {
    borderCost_ += layer.macs / 2000;
    if (precisions_[index] == Precision::Float ||
        llvm::none_of(op.inputs, [&](TensorId input) { return network_.isFloatConstant(input); }))
      continue;
    const bool keepsEightBits = layer.facts->weights != 0 || precisions_[index] == Precision::Int16;
    changes.push_back({.ops = {index}});
    sources_.push_back({{index}, keepsEightBits ? Precision::Float : Precision::Int16});
  }

  const std::vector<double> errors =
      Trials(candidate, samples, Trials::Balance::Signal, job)
          .locateWithin(seconds * workPerSecond, changes, "Measuring sensitivity");
  const double total = llvm::sum_of(errors);
  for (auto [index, source] : llvm::enumerate(sources_)) {
    source.share = total > 0 ? errors[index] / total : 0;
    for (const size_t op : source.ops)
      sourcesByOp_[op].push_back(index);
  }
}

bool ErrorMap::isCured(const Source &source) const {
  return llvm::all_of(source.ops, [&](size_t op) { return precisions_[op] >= source.cure; });
}

Precision ErrorMap::widened(size_t op, Precision wanted) const {
  return network_.layers[op].widened(precisions_[op], wanted);
}

std::vector<size_t> ErrorMap::sourcesAround(llvm::ArrayRef<size_t> ops) const {
  std::vector<size_t> sources;
  for (const size_t op : ops)
    llvm::append_range(sources, sourcesByOp_[op]);
  sortAndDropRepeats(sources);
  return sources;
}

double ErrorMap::costAround(llvm::ArrayRef<size_t> ops) const {
  const auto countOf = [&](TensorId id) { return exec::elementCount(network_.places[id].shape); };
  double cost = 0;
  std::vector<TensorId> tensors;
  for (const size_t index : ops) {
    const exec::Op &op = network_.graph().ops[index];
    const double elements = op.outputs.empty() ? 0 : countOf(op.outputs.front());
    cost += (network_.layers[index].macs + elements + borderCost_ / 4) *
            costFactorOf(precisions_[index]);
    for (const TensorId tensor : llvm::concat<const TensorId>(op.inputs, op.outputs))
      if (tensor != exec::noTensor && network_.places[tensor].group &&
          network_.places[tensor].users.size() < mostNeighbours)
        tensors.push_back(tensor);
  }
  sortAndDropRepeats(tensors);
  for (const TensorId tensor : tensors) {
    const auto around = network_.opsAround(tensor);
    if (llvm::any_of(around, [&](size_t op) { return precisions_[op] != precisions_[around[0]]; }))
      cost += countOf(tensor) + borderCost_;
  }
  return cost;
}

Region ErrorMap::evaluate(std::vector<size_t> ops, Precision precision) {
  sortAndDropRepeats(ops);
  Region region{std::move(ops), precision};
  std::vector<size_t> open = sourcesAround(region.ops);
  llvm::erase_if(open, [&](size_t source) { return isCured(sources_[source]); });
  const double costBefore = costAround(region.ops);

  std::vector<Precision> before;
  before.reserve(region.ops.size());
  for (const size_t op : region.ops)
    before.push_back(std::exchange(precisions_[op], widened(op, precision)));
  for (const size_t source : open)
    region.gain += isCured(sources_[source]) ? sources_[source].share : 0;
  region.cost = std::max(costAround(region.ops) - costBefore, borderCost_ / 4);
  for (const auto [op, saved] : llvm::zip_equal(region.ops, before))
    precisions_[op] = saved;
  return region;
}

Region ErrorMap::regionOf(size_t op) {
  return evaluate({op}, Precision::Float);
}

Region ErrorMap::growFrom(size_t source, Precision precision) {
  Region region = evaluate(sources_[source].ops, precision);
  Region best = region;
  for (int growth = 0; growth < mostGrowth && region.ops.size() <= 2 * mostNeighbours; ++growth) {
    std::optional<Region> next;
    for (const size_t neighbour : sourcesAround(region.ops)) {
      const Source &other = sources_[neighbour];
      if (other.cure > precision || other.ops.size() > mostNeighbours || isCured(other) ||
          std::ranges::includes(region.ops, other.ops))
        continue;
      std::vector<size_t> ops = region.ops;
      llvm::append_range(ops, other.ops);
      if (Region larger = evaluate(std::move(ops), precision);
          !next || meritOf(larger) > meritOf(*next))
        next = std::move(larger);
    }
    if (!next)
      break;
    region = std::move(*next);
    if (meritOf(region) > meritOf(best))
      best = region;
  }
  return best;
}

std::vector<Region> ErrorMap::separateRegions() {
  // The best regions lie around the worst roundings.
  constexpr size_t mostSeeds = 2000;
  auto seeds = llvm::to_vector(llvm::seq(sources_.size()));
  if (seeds.size() > mostSeeds) {
    std::ranges::sort(seeds, {},
                      [&](size_t seed) { return std::pair(-sources_[seed].share, seed); });
    seeds.resize(mostSeeds);
  }
  std::vector<Region> grown;
  for (const size_t source : seeds)
    if (Region region = growFrom(source, Precision::Float);
        region.ops.size() > 1 && region.gain > 0)
      grown.push_back(std::move(region));
  std::ranges::sort(grown, std::greater(), meritOf);
  std::vector<bool> isTaken(precisions_.size());
  std::vector<Region> regions;
  for (Region &region : grown) {
    if (llvm::any_of(region.ops, [&](size_t op) { return isTaken[op]; }))
      continue;
    for (const size_t op : region.ops)
      isTaken[op] = true;
    regions.push_back(std::move(region));
  }
  return regions;
}

std::vector<Region> ErrorMap::wideningOrder(const Job &job) {
  // A seed's merit changes only when something near it is widened, so it is checked on its turn.
  using Seed = std::tuple<double, size_t, Precision>;
  std::priority_queue<Seed> seeds;
  const auto plant = [&](size_t source) {
    job.throwIfCancelled();
    for (const Precision precision : {Precision::Int16, Precision::Float})
      if (sources_[source].share > 0 && precision >= sources_[source].cure &&
          !isCured(sources_[source]))
        seeds.emplace(meritOf(growFrom(source, precision)), source, precision);
  };
  for (size_t source = 0; source < sources_.size(); ++source)
    plant(source);

  const bool hasMacs =
      llvm::any_of(network_.layers, [](const Layer &layer) { return layer.macs > 0; });
  const auto isQuantized = [&](size_t op) {
    return precisions_[op] != Precision::Float && (!hasMacs || network_.layers[op].macs > 0);
  };
  size_t quantizedCount = llvm::count_if(llvm::seq(precisions_.size()), isQuantized);

  std::vector<Region> order;
  for (double gained = 0; !seeds.empty() && gained < trustedShare;) {
    const auto [merit, source, precision] = seeds.top();
    seeds.pop();
    if (isCured(sources_[source]))
      continue;
    Region region = growFrom(source, precision);
    if (meritOf(region) < merit) {
      seeds.emplace(meritOf(region), source, precision);
      continue;
    }
    const size_t lost = llvm::count_if(region.ops, [&](size_t op) {
      return isQuantized(op) && widened(op, precision) == Precision::Float;
    });
    if (region.gain == 0 || lost == quantizedCount)
      continue;
    quantizedCount -= lost;
    for (const size_t op : region.ops)
      precisions_[op] = widened(op, precision);
    for (const size_t neighbour : sourcesAround(region.ops))
      if (sources_[neighbour].ops.size() <= mostNeighbours)
        plant(neighbour);
    gained += region.gain;
    order.push_back(std::move(region));
  }
  return order;
}

} // namespace quantlens::tuning
