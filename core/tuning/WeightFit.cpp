#include "core/tuning/WeightFit.h"

#include "core/support/Parallel.h"
#include "core/tuning/LeastSquares.h"

namespace quantlens::tuning {
namespace {

/// Some positions of the op's result, as the inputs that each tap reads there.
struct Patches {
  Patches(const Filter &filter, llvm::ArrayRef<Passage> passages, int64_t wanted) {
    const int64_t perSample = llvm::divideCeil(wanted, passages.size());
    for (const auto [sample, passage] : llvm::enumerate(passages)) {
      if (sample == passages.size() / 2)
        firstHalf = rows;
      const Tensor &result = passage.exact.at(filter.output);
      const int64_t positions = result.count() / filter.outputs;
      const int64_t count = std::min(positions, perSample);
      for (int64_t index = 0; index < count; ++index, ++rows) {
        // One from each stretch, at a place that follows no row or stride of the image.
        const int64_t begin = index * positions / count;
        const int64_t length = (index + 1) * positions / count - begin;
        const int64_t position = begin + (rows * 2654435761 >> 8) % length;
        for (auto [starts, values] :
             {std::pair(&exact, &passage.exact), std::pair(&rounded, &passage.rounded)}) {
          starts->resize((rows + 1) * filter.taps);
          filter.findTaps(values->at(filter.input), result, position,
                          &(*starts)[rows * filter.taps]);
        }
      }
    }
  }

  int64_t rows = 0;
  /// The rows up to here come from other samples than those after.
  int64_t firstHalf = 0;
  /// By row and tap.
  std::vector<const float *> exact;
  std::vector<const float *> rounded;
};

/// The weights that join some input channels of one group, at all taps, with the group's outputs.
/// Blocks are fitted apart, which bounds the work for wide layers.
struct Block {
  int64_t group = 0;
  int64_t firstChannel = 0;
  int64_t channels = 0;
  /// By tap and channel, then by output.
  Matrix exact;
  Matrix wanted;
  Matrix inputMoments;
  std::vector<float> inputMeans;
  /// What the biases must add.
  std::vector<double> offsets;
};

class WeightFitter {
public:
  WeightFitter(const Candidate &candidate, const Filter &filter, llvm::ArrayRef<Passage> passages,
               int64_t widestBlock)
      : filter_(filter),
        patches_(filter, passages,
                 std::clamp<int64_t>(32 * filter.taps * filter.depth, 2048, 16 * widestBlock)),
        weights_(copyOf(candidate.exactValueOf(filter.weights))) {
    const int64_t most =
        std::max<int64_t>(1, std::min(widestBlock, 4 * patches_.rows) / filter.taps);
    const int64_t parts = llvm::divideCeil(filter.depth, most);
    for (int64_t group = 0; group < filter.groups; ++group)
      for (int64_t part = 0; part < parts; ++part) {
        const int64_t first = part * filter.depth / parts;
        blocks_.push_back({group, first, (part + 1) * filter.depth / parts - first});
      }
  }

  const Tensor &weights() const { return weights_; }

  void observe(bool refits, const Job &job) {
    inParallel(blocks_.size(), [&](size_t, size_t index) {
      job.throwIfCancelled();
      observe(blocks_[index], refits);
    });
  }

  /// The pipeline takes each scale from the largest weight, so that one must stay where it is.
  void round(const quant::Params &params, const Job &job) {
    std::vector<int64_t> largest(params.scales.size(), -1);
    const float *values = weights_.data();
    for (const Block &block : blocks_) {
      forEachWeight(block, [&](int64_t, int64_t column, int64_t index) {
        int64_t &best = largest[outputOf(block, column) % largest.size()];
        if (best < 0 || std::abs(values[index]) > std::abs(values[best]))
          best = index;
      });
    }
    inParallel(blocks_.size(), [&](size_t, size_t index) {
      job.throwIfCancelled();
      round(blocks_[index], params, largest);
    });
  }

  Tensor shifted(const Tensor &bias) const {
    Tensor result = copyOf(bias);
    for (const Block &block : blocks_)
      for (const auto [column, offset] : llvm::enumerate(block.offsets))
        result.writable()[outputOf(block, column)] += offset;
    return result;
  }

private:
  int64_t outputOf(const Block &block, int64_t column) const {
    return block.group * filter_.outputsPerGroup() + column;
  }

  /// Calls `visit(row, column, index in the tensor)`.
  template <typename Visit>
  void forEachWeight(const Block &block, Visit visit) const {
    for (int64_t column = 0; column < filter_.outputsPerGroup(); ++column)
      for (int64_t tap = 0; tap < filter_.taps; ++tap)
        for (int64_t channel = 0; channel < block.channels; ++channel)
          visit(tap * block.channels + channel, column,
                filter_.indexOf(outputOf(block, column), tap, block.firstChannel + channel));
  }

  void store(const Block &block, const Matrix &matrix) {
    float *values = weights_.writable();
    forEachWeight(block, [&](int64_t row, int64_t column, int64_t index) {
      values[index] = matrix[row][column];
    });
  }

  Matrix gather(const Block &block, llvm::ArrayRef<const float *> starts) const {
    Matrix inputs(patches_.rows, filter_.taps * block.channels);
    const int64_t first = block.group * filter_.depth + block.firstChannel;
    float *to = inputs[0];
    for (const float *start : starts) {
      if (start && block.channels == 1)
        *to = start[first];
      else if (start)
        std::copy_n(start + first, block.channels, to);
      to += block.channels;
    }
    return inputs;
  }

  void observe(Block &block, bool refits) {
    block.exact = Matrix(filter_.taps * block.channels, filter_.outputsPerGroup());
    forEachWeight(block, [&](int64_t row, int64_t column, int64_t index) {
      block.exact[row][column] = weights_.data()[index];
    });
    block.wanted = block.exact;
    Matrix inputs = gather(block, patches_.rounded);
    Matrix missing;
    if (refits) {
      Matrix lost = gather(block, patches_.exact);
      lost.add(inputs, -1);
      missing = product(lost, block.exact);
    }
    // A bias can take any error of the mean.
    if (filter_.bias != exec::noTensor)
      block.inputMeans = inputs.centre();
    const auto momentsOf = [&](int64_t begin, int64_t end) {
      return Moments{crossProduct(inputs, inputs, begin, end),
                     refits ? crossProduct(inputs, missing, begin, end) : Matrix(), end - begin};
    };
    Moments first = momentsOf(0, patches_.firstHalf);
    const Moments second = momentsOf(patches_.firstHalf, patches_.rows);
    if (refits) {
      block.wanted.add(solveCrossValidated(first, second));
      store(block, block.wanted);
    }
    block.inputMoments = std::move(first.inputs);
    block.inputMoments.add(second.inputs);
  }

  void round(Block &block, const quant::Params &params, llvm::ArrayRef<int64_t> largest) {
    std::vector<float> steps(block.exact.columns);
    std::vector<int64_t> anchors(steps.size(), -1);
    forEachWeight(block, [&](int64_t row, int64_t column, int64_t index) {
      const size_t scale = outputOf(block, column) % largest.size();
      steps[column] = params.scales[scale];
      if (largest[scale] == index)
        anchors[column] = row;
    });
    const Matrix rounded =
        roundCompensating(block.wanted, block.inputMoments, patches_.rows,
                          {steps, static_cast<float>(params.storage.max), anchors});
    store(block, rounded);
    block.offsets.resize(steps.size());
    for (const auto [row, mean] : llvm::enumerate(block.inputMeans))
      for (auto [column, offset] : llvm::enumerate(block.offsets))
        offset += mean * (block.exact[row][column] - rounded[row][column]);
  }

  const Filter &filter_;
  Patches patches_;
  Tensor weights_;
  std::vector<Block> blocks_;
};

} // namespace

void fitWeights(Candidate &candidate, size_t op, const Filter &filter,
                llvm::ArrayRef<Passage> passages, bool refits, const Job &job) {
  // The work for each weight grows with the width of its block.
  const bool isLarge = candidate.exactValueOf(filter.weights).count() > 1 << 17;
  WeightFitter fitter(candidate, filter, passages, isLarge ? 288 : 640);
  fitter.observe(refits, job);
  const size_t operand = candidate.network->layers[op].facts->bias.weights;
  fitter.round(*candidate.paramsFor(op, operand, fitter.weights()), job);
  candidate.fitted[filter.weights] = fitter.weights();
  if (filter.bias != exec::noTensor)
    candidate.fitted[filter.bias] = fitter.shifted(candidate.exactValueOf(filter.bias));
}

} // namespace quantlens::tuning
