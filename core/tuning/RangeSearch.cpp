#include "core/tuning/RangeSearch.h"

#include "core/exec/simd/Simd.h"
#include "core/support/Parallel.h"
#include "core/tuning/Trials.h"

#include <set>

namespace quantlens::tuning {
namespace {

constexpr std::string_view activity = "Choosing ranges";
constexpr double roundingWork = 8 * workPerSecond;
constexpr double clippingWork = 16 * workPerSecond;
/// A range's first cut leaves this share of its width.
constexpr double firstCut = 0.85;
/// Most of what clipping costs comes from rare samples, which a small set tends to lack.
constexpr double clippingCaution = 3;
constexpr int mostRounds = 14;

/// Distances from zero: below it, and above.
using Sides = std::array<double, 2>;

quant::Range rangeOf(Sides sides) {
  return {-sides[0], sides[1]};
}

/// Beyond these, the op gives what it gives at them.
Sides reachOf(const exec::Op &op) {
  static const std::map<std::string_view, Sides> saturating = {
      {"LOGISTIC", {logisticReach, logisticReach}},
      {"TANH", {3.2, 3.2}},
      {"HARD_SWISH", {3, INFINITY}},
      {"GELU", {4, INFINITY}},
      {"RELU", {0, INFINITY}},
      {"RELU6", {0, 6}},
      {"RELU_0_TO_1", {0, 1}},
      {"RELU_N1_TO_1", {1, 1}}};
  const auto found = saturating.find(op.name);
  return found == saturating.end() ? Sides{INFINITY, INFINITY} : found->second;
}

/// What of the group's values makes a difference to some op or output.
Sides usefulReachOf(const Network &network, size_t group) {
  Sides useful{};
  for (const TensorId tensor : network.groups[group].tensors) {
    if (llvm::is_contained(network.graph().outputs, tensor))
      return {INFINITY, INFINITY};
    for (const size_t user : network.places[tensor].users) {
      const exec::Op &op = network.graph().ops[user];
      const bool onlyMoves = !op.outputs.empty() && op.name != "AVERAGE_POOL_2D" &&
                             op.name != "RESIZE_BILINEAR" &&
                             network.places[op.outputs.front()].group == group;
      for (const size_t side : {0, 1})
        useful[side] = std::max(useful[side], onlyMoves ? 0 : reachOf(op)[side]);
    }
  }
  return useful;
}

/// How far one side of a group goes on each fitted sample.
struct Tail {
  std::vector<size_t> samplesBeyond(double bound) const {
    std::vector<size_t> samples;
    for (const auto [sample, peak] : llvm::enumerate(peaks))
      if (peak > bound)
        samples.push_back(sample);
    return samples;
  }

  /// The highest peaks so far say how much higher another sample may go. The more samples a bound
  /// was seen to clip, the better its cost is known, and the less room it needs.
  double withRoom(double bound) const {
    std::vector<double> highest = peaks;
    llvm::sort(highest, std::greater());
    highest.resize(std::min<size_t>(highest.size(), 6));

    const double excess = (llvm::sum_of(highest) - highest.size() * highest.back()) /
                          std::max<double>(highest.size() - 1, 1);
    const double clipped = samplesBeyond(bound).size();
    const double roomy = bound + std::min(excess, bound / 2) / (1 + clipped);
    return std::min(useful, clipped == 0 ? std::max(roomy, largestOfAll) : roomy);
  }

  std::vector<double> peaks;
  double useful = INFINITY;
  /// Of the peaks, and no more than `useful`.
  double largest = 0;
  /// Of the held-out samples too.
  double largestOfAll = 0;
};

using Tails = std::array<Tail, 2>;

std::vector<Tails> observeTails(const Candidate &candidate, const SampleSplit &split,
                                const Job &job) {
  std::vector<Sample> samples = split.fitted;
  llvm::append_range(samples, split.heldOut);
  const Network &network = *candidate.network;
  Machine machine(candidate.exactProgram(), job);
  const auto observe = [&](size_t worker, size_t sample) {
    std::vector<Sides> peaks(network.groups.size());
    machine.run(worker, samples[sample], [&](TensorId id, const Tensor &tensor) {
      if (const std::optional<size_t> group = network.places[id].group) {
        const exec::simd::Extent extent = exec::simd::extentOf(tensor.values());
        peaks[*group] = {std::max<double>(peaks[*group][0], -extent.min),
                         std::max<double>(peaks[*group][1], extent.max)};
      }
    });
    return peaks;
  };
  std::vector<Tails> tails(network.groups.size());
  size_t done = 0;
  mapInOrder(samples.size(), observe, [&](const std::vector<Sides> &peaks) {
    job.report(activity, ++done, samples.size());
    for (auto [sides, peak] : llvm::zip_equal(tails, peaks))
      for (const size_t side : {0, 1})
        sides[side].peaks.push_back(peak[side]);
  });
  for (auto [group, sides] : llvm::enumerate(tails)) {
    for (const size_t side : {0, 1}) {
      Tail &tail = sides[side];
      tail.largestOfAll = *llvm::max_element(tail.peaks);
      tail.peaks.resize(split.fitted.size());
      tail.useful = usefulReachOf(network, group)[side];
      tail.largest = std::min(tail.useful, *llvm::max_element(tail.peaks));
    }
  }
  return tails;
}

bool isInput(const Network &network, size_t group) {
  return !network.places[network.groups[group].tensors.front()].producer;
}

/// Gives each group whose range is free `choose(group)`, and some room.
void setRanges(Candidate &candidate, llvm::ArrayRef<Tails> tails,
               llvm::function_ref<Sides(size_t)> choose) {
  const Network &network = *candidate.network;
  for (const auto [index, group, sides] : llvm::enumerate(network.groups, tails)) {
    const Sides chosen = choose(index);
    const double wide = 2 * std::max(sides[0].largestOfAll, sides[1].largestOfAll);
    if (group.isFixed || wide == 0)
      continue;
    candidate.wideRanges[index] = {-wide, wide};
    // An input's range may hold its values exactly, and room would end that.
    if (!isInput(network, index) || chosen != Sides{sides[0].largest, sides[1].largest})
      candidate.ranges[index] =
          rangeOf({sides[0].withRoom(chosen[0]), sides[1].withRoom(chosen[1])});
  }
}

quant::Range alignedRange(quant::Range range, std::vector<float> values) {
  llvm::sort(values);
  const Tensor exact(ElementType::Float32, {std::ssize(values)},
                     Bytes::copyOf({reinterpret_cast<const uint8_t *>(values.data()),
                                    values.size() * sizeof(float)}));
  values.erase(llvm::unique(values), values.end());
  if (values.size() < 2 || values.size() > 256)
    return range;
  double gap = INFINITY;
  for (size_t index = 1; index < values.size(); ++index)
    gap = std::min<double>(gap, values[index] - values[index - 1]);
  const double span = values.back() - values.front();
  gap = span / std::round(span / gap);

  const auto errorIn = [&](quant::Range other) {
    Tensor rounded = copyOf(exact);
    Grid::of(other, 8).apply(exact, rounded);
    return energiesOf({exact}, {rounded}).front();
  };
  const double width = range.max - range.min;
  const double exactWidth = 255 * gap / std::max(1.0, std::floor(255 * gap / width + 1e-3));
  quant::Range best = range;
  for (const double wider : {exactWidth, 1.02 * width})
    if (const quant::Range other{range.min, range.min + wider};
        wider >= width && errorIn(other) < errorIn(best) / 1.5)
      best = other;
  return best;
}

/// The search for one group. Rounding error falls with the square of the range's width, so it is
/// measured once; clipping error is measured for each cut, on the samples that the cut touches.
struct Search {
  struct Side {
    double clipError = 0;
    /// The share of the width that the next cut leaves; 1 once the side is settled.
    double cut = firstCut;
    bool hasFailed = false;
    /// Each bound that was tried, with its clipping error.
    std::vector<std::pair<double, double>> tried;
  };

  double width() const { return bounds[0] + bounds[1]; }
  double roundingErrorAt(double other) const {
    return roundingError * std::pow(other / measuredWidth, 2);
  }
  double nextBound(size_t side) const {
    return std::max(bounds[side] - (1 - sides[side].cut) * width(),
                    bounds[side] * std::pow(sides[side].cut, 3));
  }
  double nextGain(size_t side) const {
    return roundingErrorAt(width()) - roundingErrorAt(width() - bounds[side] + nextBound(side));
  }

  void judge(size_t index, double bound, double gain, double clipError) {
    Side &side = sides[index];
    side.tried.emplace_back(bound, clipError);
    const double loss = clippingCaution * (clipError - side.clipError);
    if (loss < gain) {
      bounds[index] = bound;
      side.clipError = clipError;
      if (loss < gain / 8 && !side.hasFailed)
        side.cut *= side.cut;
    } else {
      side.cut = side.cut < firstCut * 0.99 ? std::sqrt(side.cut) : 1;
      side.hasFailed = true;
    }
  }

  /// The best of those tried if clipping counts so many times.
  Sides boundsWith(double caution, Sides widest) const {
    Sides best = bounds;
    for (const size_t side : {0, 1}) {
      best[side] = widest[side];
      double least = roundingErrorAt(best[0] + best[1]);
      for (const auto &[bound, clipError] : sides[side].tried) {
        const double error = roundingErrorAt(bound + best[1 - side]) + caution * clipError;
        if (error < least)
          std::tie(least, best[side]) = std::pair(error, bound);
      }
    }
    return best;
  }

  size_t group = 0;
  Sides bounds{};
  std::array<Side, 2> sides;
  double roundingError = 0;
  double measuredWidth = INFINITY;
};

class RangeSearcher {
public:
  RangeSearcher(Candidate candidate, const SampleSplit &samples, const Job &job)
      : candidate_(std::move(candidate)), tails_(observeTails(candidate_, samples, job)),
        trials_(candidate_, samples.fitted, Trials::Balance::Noise, job) {
    for (const auto [index, group] : llvm::enumerate(candidate_.network->groups))
      searches_.push_back({index, {tails_[index][0].largest, tails_[index][1].largest}});
  }

  std::vector<Candidate> run() {
    for (int round = 0; round < mostRounds; ++round) {
      measureRounding(round == 0 ? roundingWork : roundingWork / 16);
      if (!tryCuts())
        break;
    }
    std::vector<Candidate> results;
    for (const double caution : {10 * clippingCaution, clippingCaution}) {
      setRanges(results.emplace_back(candidate_), tails_, [&](size_t group) {
        return searches_[group].boundsWith(caution,
                                           {tails_[group][0].largest, tails_[group][1].largest});
      });
    }
    return results;
  }

private:
  Change changeOf(const Search &search, Grid grid) const {
    Change change;
    for (const TensorId tensor : candidate_.network->groups[search.group].tensors)
      if (candidate_.precisionOf(tensor) == Precision::Int8)
        change.grids[tensor] = grid;
    return change;
  }

  /// Also anew for a range that has shrunk a lot: steps that flatten a tensor break the square law.
  void measureRounding(double work) {
    std::vector<Search *> stale;
    std::vector<Change> changes;
    for (Search &search : searches_) {
      if (candidate_.network->groups[search.group].isFixed || search.width() == 0 ||
          search.width() > search.measuredWidth / 8)
        continue;
      const bool isAligned =
          isInput(*candidate_.network, search.group) && std::isinf(search.measuredWidth);
      Grid grid = Grid::of(isAligned ? candidate_.ranges[search.group] : rangeOf(search.bounds), 8);
      grid.low = -INFINITY;
      grid.high = INFINITY;
      stale.push_back(&search);
      changes.push_back(changeOf(search, grid));
    }
    const std::vector<double> errors = trials_.measureWithin(work, changes, activity);
    for (const auto [search, error] : llvm::zip_equal(stale, errors)) {
      search->roundingError = error;
      search->measuredWidth = search->width();
    }
  }

  /// One more cut on each open side, those with most to win for their work first.
  bool tryCuts() {
    struct Cut {
      Search *search;
      size_t side;
      double bound;
      double gain;
      Change change;
      double work;
    };
    double total = 0;
    for (const Search &search : searches_)
      total += search.roundingErrorAt(search.width());
    std::vector<Cut> cuts;
    for (Search &search : searches_) {
      for (const size_t side : {0, 1}) {
        if (search.roundingError == 0 || search.nextGain(side) <= 0.01 * total / searches_.size())
          continue;
        const double bound = search.nextBound(side);
        const auto limit = static_cast<float>(bound);
        Change change =
            changeOf(search, side == 0 ? Grid{-limit, INFINITY} : Grid{-INFINITY, limit});
        change.samples = tails_[search.group][side].samplesBeyond(bound);
        const double work = trials_.workOf(change) * change.samples.size() + 1;
        cuts.push_back({&search, side, bound, search.nextGain(side), std::move(change), work});
      }
    }
    std::ranges::sort(cuts, {}, [](const Cut &cut) { return -cut.gain / cut.work; });
    // Later rounds need some too.
    double allowance = workLeft_ / 3;
    std::vector<Change> changes;
    std::vector<const Cut *> chosen;
    for (Cut &cut : cuts) {
      if (cut.work > allowance)
        continue;
      allowance -= cut.work;
      workLeft_ -= cut.work;
      changes.push_back(std::move(cut.change));
      chosen.push_back(&cut);
    }
    const std::vector<double> errors = trials_.measure(changes, activity);
    for (const auto [cut, error] : llvm::zip_equal(chosen, errors))
      cut->search->judge(cut->side, cut->bound, cut->gain, error);
    // Each sample that is tried runs once as it is.
    std::set<size_t> tried;
    for (const Change &change : changes)
      tried.insert(change.samples.begin(), change.samples.end());
    workLeft_ -= tried.size() * candidate_.network->work();
    return !chosen.empty();
  }

  Candidate candidate_;
  std::vector<Tails> tails_;
  Trials trials_;
  /// By group.
  std::vector<Search> searches_;
  double workLeft_ = clippingWork;
};

} // namespace

Candidate withoutSaturation(Candidate candidate) {
  for (auto [index, group, range] : llvm::enumerate(candidate.network->groups, candidate.ranges)) {
    const Sides useful = usefulReachOf(*candidate.network, index);
    if (!group.isFixed)
      range = {std::max(range.min, -useful[0]), std::min(range.max, useful[1])};
  }
  return candidate;
}

Candidate withAlignedInputs(Candidate candidate, llvm::ArrayRef<Sample> samples) {
  constexpr size_t enoughValues = 200'000;
  const Network &network = *candidate.network;
  for (const auto [position, input] : llvm::enumerate(network.graph().inputs)) {
    const std::optional<size_t> group = network.places[input].group;
    if (!group || network.groups[*group].isFixed)
      continue;
    std::vector<float> values;
    for (const Sample &sample : samples)
      if (values.size() < enoughValues)
        llvm::append_range(values, sample.inputs[position].values());
    candidate.ranges[*group] = alignedRange(candidate.ranges[*group], std::move(values));
  }
  return candidate;
}

Candidate withObservedRanges(Candidate candidate, const SampleSplit &samples, const Job &job) {
  const std::vector<Tails> tails = observeTails(candidate, samples, job);
  setRanges(candidate, tails,
            [&](size_t group) { return Sides{tails[group][0].largest, tails[group][1].largest}; });
  return candidate;
}

std::vector<Candidate> searchRanges(Candidate candidate, const SampleSplit &samples,
                                    const Job &job) {
  return RangeSearcher(std::move(candidate), samples, job).run();
}

} // namespace quantlens::tuning
