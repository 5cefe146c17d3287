#include "core/tuning/Equalisation.h"

#include "core/support/Parallel.h"
#include "core/tuning/Filter.h"
#include "core/tuning/Machine.h"
#include "core/tuning/RangeSearch.h"

namespace quantlens::tuning {
namespace {

/// The samples cannot show that a channel is always narrower than this share of its tensor.
constexpr double narrowestShare = 0.06;

/// For each channel, how far it goes below and above zero.
using Peaks = std::array<std::vector<float>, 2>;

Peaks peaksOf(const Tensor &tensor, int64_t channels) {
  Peaks peaks{std::vector<float>(channels), std::vector<float>(channels)};
  float *below = peaks[0].data();
  float *above = peaks[1].data();
  for (int64_t first = 0; channels > 0 && first + channels <= tensor.count(); first += channels) {
    const float *values = tensor.data() + first;
    for (int64_t channel = 0; channel < channels; ++channel) {
      below[channel] = std::max(below[channel], -values[channel]);
      above[channel] = std::max(above[channel], values[channel]);
    }
  }
  return peaks;
}

bool isUnit(llvm::ArrayRef<float> gains) {
  return llvm::all_of(gains, [](float gain) { return gain == 1; });
}

/// One side of one channel, over the samples.
struct Reach {
  void add(double peak) {
    squares += peak * peak;
    fourths += peak * peak * peak * peak;
    largest = std::max(largest, peak);
    ++count;
  }

  /// Steadier than the largest peak, and with room to spare for a channel that few samples excite.
  double typical() const {
    if (fourths == 0)
      return 0;
    const double excitingSamples = squares * squares / fourths;
    return std::pow(fourths / count, 0.25) * (1 + 3 / excitingSamples);
  }

  double squares = 0;
  double fourths = 0;
  double largest = 0;
  size_t count = 0;
};

using Reaches = std::vector<std::array<Reach, 2>>;

/// By tensor; empty for one that has no range, or whose channels vary in number.
std::vector<Reaches> observeChannels(const Network &network, const ChannelClasses &classes,
                                     llvm::ArrayRef<Sample> samples, const Job &job) {
  std::vector<Reaches> reaches(network.places.size());
  std::vector<bool> isRegular(network.places.size(), true);
  const auto add = [&](TensorId tensor, const Peaks &peaks) {
    isRegular[tensor] = isRegular[tensor] && std::ssize(peaks[0]) == network.channelsOf(tensor);
    reaches[tensor].resize(isRegular[tensor] ? peaks[0].size() : 0);
    for (auto [channel, sides] : llvm::enumerate(reaches[tensor]))
      for (const size_t side : {0, 1})
        sides[side].add(peaks[side][channel]);
  };
  Machine machine(network.program, job);
  using Seen = std::vector<std::pair<TensorId, Peaks>>;
  const auto observe = [&](size_t worker, size_t sample) {
    Seen seen;
    machine.run(worker, samples[sample], [&](TensorId id, const Tensor &tensor) {
      if (classes.isTracked(id))
        seen.emplace_back(id, peaksOf(tensor, tensor.rank() == 0 ? 1 : tensor.shape().back()));
    });
    return seen;
  };
  size_t done = 0;
  mapInOrder(samples.size(), observe, [&](const Seen &seen) {
    job.report("Equalising channels", ++done, samples.size());
    for (const auto &[tensor, peaks] : seen)
      add(tensor, peaks);
  });
  for (TensorId tensor = 0; tensor < std::ssize(reaches); ++tensor)
    if (classes.isTracked(tensor) && network.isFloatConstant(tensor))
      add(tensor, peaksOf(network.program.tensors[tensor].value, network.channelsOf(tensor)));
  return reaches;
}

} // namespace

Equalisation::Equalisation(const Network &network, const SampleSplit &samples, const Job &job)
    : network_(network), samples_(samples), job_(job), classes_(network),
      limits_(classes_.size(), INFINITY) {
  const std::vector<Reaches> reaches = observeChannels(network, classes_, samples.fitted, job);
  std::vector<std::vector<TensorId>> sharingScales;
  sharingScales.reserve(network.groups.size());
  for (const Group &group : network.groups)
    sharingScales.push_back(group.tensors);
  for (TensorId tensor = 0; tensor < std::ssize(reaches); ++tensor)
    if (classes_.isTracked(tensor) && network.isFloatConstant(tensor))
      sharingScales.push_back({tensor});

  // By class, the largest share of a range that one of its channels fills.
  std::vector<double> shares(classes_.size());
  for (const std::vector<TensorId> &tensors : sharingScales) {
    std::array<double, 2> widest{};
    for (const TensorId tensor : tensors)
      for (const auto &sides : reaches[tensor])
        for (const size_t side : {0, 1})
          widest[side] = std::max(widest[side], sides[side].typical());
    for (const TensorId tensor : tensors) {
      const std::optional<size_t> producer = network.places[tensor].producer;
      const bool isClamped = producer && clampsAtSix(network.graph().ops[*producer]);
      for (int64_t channel = 0; channel < network.channelsOf(tensor); ++channel) {
        const size_t index = classes_.classOf(tensor, channel);
        if (reaches[tensor].empty()) {
          limits_[index] = 1;
          continue;
        }
        const auto &sides = reaches[tensor][channel];
        // A side that is much the shorter may grow: that hardly widens the range.
        for (const size_t side : {0, 1})
          if (const double typical = sides[side].typical(); typical > 0)
            shares[index] =
                std::max(shares[index], typical / std::max(widest[side], widest[1 - side] / 2));
        if (isClamped && sides[1].largest > 0)
          limits_[index] = std::min(limits_[index], 5 / sides[1].largest);
      }
    }
  }
  limits_[ChannelClasses::pinned] = 1;
  for (const double share : shares)
    fullGains_.push_back(share > 0 && std::isfinite(share)
                             ? std::hypot(1, narrowestShare) / std::hypot(share, narrowestShare)
                             : 1);
}

bool Equalisation::isPossible() const {
  return llvm::any_of(llvm::zip_equal(fullGains_, limits_), [](const auto &gains) {
    return std::min(std::get<0>(gains), std::get<1>(gains)) > 1.01;
  });
}

std::vector<float> Equalisation::gainsOf(TensorId tensor, double strength) const {
  std::vector<float> gains(network_.channelsOf(tensor));
  for (auto [channel, gain] : llvm::enumerate(gains)) {
    const size_t index = classes_.classOf(tensor, channel);
    gain = std::max(1.0, std::min(std::pow(fullGains_[index], strength), limits_[index]));
  }
  return gains;
}

Candidate Equalisation::appliedTo(Candidate candidate, double strength) const {
  candidate.fitted.clear();
  candidate.equalised = constantsAt(strength);
  const Candidate observed = withObservedRanges(candidate, samples_, job_);
  candidate.wideRanges = observed.wideRanges;
  for (const auto [index, group] : llvm::enumerate(network_.groups))
    if (!llvm::all_of(group.tensors, [&](TensorId id) { return isUnit(gainsOf(id, strength)); }))
      candidate.ranges[index] = observed.ranges[index];
  return candidate;
}

std::map<TensorId, Tensor> Equalisation::constantsAt(double strength) const {
  std::map<TensorId, Tensor> constants;
  const auto writable = [&](TensorId constant) {
    return (constants[constant] = copyOf(network_.program.tensors[constant].value)).writable();
  };
  const auto amplify = [&](TensorId constant, llvm::ArrayRef<float> gains) {
    if (constant == exec::noTensor || isUnit(gains))
      return;
    float *values = writable(constant);
    for (int64_t index = 0; index < constants[constant].count(); ++index)
      values[index] *= gains[index % gains.size()];
  };

  for (const auto [index, op] : llvm::enumerate(network_.graph().ops)) {
    for (const TensorId input : op.inputs)
      if (classes_.isTracked(input) && network_.isFloatConstant(input))
        amplify(input, gainsOf(input, strength));
    const std::optional<Filter> filter = Filter::of(network_, index);
    if (!filter)
      continue;
    const std::vector<float> before = gainsOf(filter->input, strength);
    const std::vector<float> after = gainsOf(filter->output, strength);
    if (isUnit(before) && isUnit(after))
      continue;
    amplify(filter->bias, after);
    float *weights = writable(filter->weights);
    for (int64_t channel = 0; channel < filter->outputs; ++channel) {
      const int64_t first = channel / filter->outputsPerGroup() * filter->depth;
      for (int64_t inGroup = 0; inGroup < filter->depth; ++inGroup) {
        const float factor = after[channel] / before[(first + inGroup) % before.size()];
        for (int64_t tap = 0; tap < filter->taps; ++tap)
          weights[filter->indexOf(channel, tap, inGroup)] *= factor;
      }
    }
  }
  return constants;
}

} // namespace quantlens::tuning
