#include "core/tuning/Sweep.h"

#include "core/exec/kernels/Common.h"
#include "core/support/Parallel.h"
#include "core/tuning/WeightFit.h"

namespace quantlens::tuning {
namespace {

/// How many samples' live activations fit into memory, twice each.
size_t samplesThatFit(const Network &network, const Machine &machine) {
  constexpr double memory = 256e6;
  const auto bytesOf = [&](llvm::ArrayRef<TensorId> tensors) {
    double bytes = 0;
    for (const TensorId tensor : tensors)
      bytes += sizeof(float) * exec::elementCount(network.places[tensor].shape);
    return bytes;
  };
  double live = bytesOf(network.graph().inputs);
  double peak = 1;
  for (const auto [index, op] : llvm::enumerate(network.graph().ops)) {
    live += bytesOf(op.outputs);
    peak = std::max(peak, live);
    live -= bytesOf(machine.lastUsesOf(index));
  }
  return static_cast<size_t>(std::max(2.0, memory / (2 * peak)));
}

/// The sum of a sample's errors in each channel, and how many of its values a bias can move.
struct ChannelErrors {
  ChannelErrors() = default;
  ChannelErrors(const Tensor &exact, const Tensor &rounded, int64_t channels, exec::Clamp bounds)
      : sums(channels), movable(channels) {
    float *sum = sums.data();
    float *count = movable.data();
    for (int64_t first = 0; first < std::min(exact.count(), rounded.count()); first += channels) {
      const float *wanted = exact.data() + first;
      const float *given = rounded.data() + first;
      for (int64_t channel = 0; channel < channels; ++channel) {
        const float a = std::min(bounds.high, std::max(bounds.low, wanted[channel]));
        const float b = std::min(bounds.high, std::max(bounds.low, given[channel]));
        sum[channel] += a - b;
        count[channel] += std::max(a, b) > bounds.low && std::min(a, b) < bounds.high ? 1.0F : 0.0F;
      }
    }
  }

  std::vector<float> sums;
  std::vector<float> movable;
};

class Sweeper {
public:
  Sweeper(Candidate candidate, llvm::ArrayRef<Sample> samples, SweepOptions options, const Job &job)
      : candidate_(std::move(candidate)), network_(*candidate_.network), options_(options),
        job_(job), exact_(candidate_.exactProgram(), job),
        roundedProgram_(candidate_.roundedProgram()),
        rounded_(roundedProgram_, job, exact_.pools()) {
    for (const Sample &sample : samples.take_front(samplesThatFit(network_, exact_)))
      passages_.push_back({exact_.start(sample), exact_.start(sample)});
    finish(network_.graph().inputs, {});
  }

  Candidate run(std::string_view activity) {
    for (const auto [index, op] : llvm::enumerate(network_.graph().ops)) {
      job_.report(activity, index, network_.layers.size());
      const std::optional<Filter> filter = Filter::of(network_, index);
      const bool isFitted = filter && candidate_.precisions[index] != Precision::Float;
      forEachPassage([&](size_t worker, Passage &passage) {
        exact_.execute(worker, index, passage.exact);
        if (!isFitted)
          rounded_.execute(worker, index, passage.rounded);
      });
      if (isFitted)
        fit(index, *filter);
      finish(op.outputs, exact_.lastUsesOf(index));
    }
    return std::move(candidate_);
  }

private:
  void forEachPassage(llvm::function_ref<void(size_t worker, Passage &)> visit) {
    inParallel(passages_.size(),
               [&](size_t worker, size_t sample) { visit(worker, passages_[sample]); });
  }

  void finish(llvm::ArrayRef<TensorId> results, llvm::ArrayRef<TensorId> unneeded) {
    std::vector<std::optional<Grid>> grids;
    for (const TensorId result : results)
      grids.push_back(candidate_.gridOf(result));
    forEachPassage([&](size_t worker, Passage &passage) {
      for (const auto [result, grid] : llvm::zip_equal(results, grids)) {
        if (!grid)
          continue;
        passage.rounded[result] = exact_.rounded(worker, passage.rounded[result], *grid);
        // What is clipped was found not to matter, so no later op should make up for it.
        passage.exact[result] =
            exact_.rounded(worker, passage.exact[result], {grid->low, grid->high});
      }
      for (const TensorId tensor : unneeded) {
        passage.exact.erase(tensor);
        passage.rounded.erase(tensor);
      }
    });
  }

  void fit(size_t index, const Filter &filter) {
    if (options_.roundsWeights) {
      fitWeights(candidate_, index, filter, passages_, options_.refitsWeights, job_);
      roundedProgram_.tensors[filter.weights].value = candidate_.valueOf(filter.weights);
    }
    runAlone(filter);
    if (options_.correctsBiases && filter.bias != exec::noTensor) {
      correctBias(filter);
      runAlone(filter);
    }
  }

  /// A plan packs its weights once, so new ones need a plan of their own.
  void runAlone(const Filter &filter) {
    if (filter.bias != exec::noTensor)
      roundedProgram_.tensors[filter.bias].value = candidate_.valueOf(filter.bias);
    exec::Program program{.functions = {{.ops = {*filter.op}}}};
    exec::Op &op = program.functions.front().ops.front();
    std::vector<TensorId> originals;
    for (TensorId &tensor : llvm::concat<TensorId>(op.inputs, op.outputs)) {
      if (tensor == exec::noTensor)
        continue;
      program.tensors.push_back(roundedProgram_.tensors[tensor]);
      originals.push_back(std::exchange(tensor, originals.size()));
    }
    Machine machine(std::move(program), job_, exact_.pools());
    forEachPassage([&](size_t worker, Passage &passage) {
      Values values;
      for (const auto [id, original] : llvm::enumerate(originals))
        if (const auto found = passage.rounded.find(original); found != passage.rounded.end())
          values[id] = found->second;
      machine.execute(worker, 0, values);
      passage.rounded[filter.output] = values[originals.size() - 1];
    });
  }

  void correctBias(const Filter &filter) {
    exec::Clamp bounds = exec::activationOf(filter.op->options);
    if (const std::optional<Grid> grid = candidate_.gridOf(filter.output))
      bounds = {std::max(bounds.low, grid->low), std::min(bounds.high, grid->high)};
    std::vector<double> sums(filter.outputs);
    std::vector<double> squares(filter.outputs);
    std::vector<double> movable(filter.outputs);
    const auto compare = [&](size_t, size_t sample) {
      const Passage &passage = passages_[sample];
      return ChannelErrors(passage.exact.at(filter.output), passage.rounded.at(filter.output),
                           filter.outputs, bounds);
    };
    mapInOrder(passages_.size(), compare, [&](const ChannelErrors &errors) {
      for (const auto [channel, sum] : llvm::enumerate(errors.sums)) {
        sums[channel] += sum;
        squares[channel] += static_cast<double>(sum) * sum;
        movable[channel] += errors.movable[channel];
      }
    });

    Tensor bias = copyOf(candidate_.valueOf(filter.bias));
    for (const auto [channel, sum] : llvm::enumerate(sums)) {
      // Of a sum that the samples' scatter could explain, little is believed.
      const double scatter = squares[channel] - sum * sum / passages_.size();
      if (sum * sum > scatter && movable[channel] > 0)
        bias.writable()[channel] += (sum - scatter / sum) / movable[channel];
    }
    candidate_.fitted[filter.bias] = std::move(bias);
  }

  Candidate candidate_;
  const Network &network_;
  SweepOptions options_;
  Job job_;
  Machine exact_;
  exec::Program roundedProgram_;
  /// For the ops that are not fitted.
  Machine rounded_;
  std::vector<Passage> passages_;
};

} // namespace

Candidate sweep(Candidate candidate, llvm::ArrayRef<Sample> samples, SweepOptions options,
                std::string_view activity, const Job &job) {
  return Sweeper(std::move(candidate), samples, options, job).run(activity);
}

} // namespace quantlens::tuning
