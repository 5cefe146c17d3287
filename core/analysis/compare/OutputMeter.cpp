#include "core/analysis/compare/OutputMeter.h"

#include <cmath>

namespace quantlens::analysis {
using snapshot::SampleError;

constexpr size_t worstSampleCount = 10;

static double shareOf(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

static bool givesProbabilities(const Network &network, TensorId id) {
  const std::optional<size_t> step = network.producerOf(network.sourceOf(id));
  return step && (network.op(*step).name == "SOFTMAX" || network.op(*step).name == "LOGISTIC");
}

/// A row of values is taken for class scores. Of a concatenation, only probabilities are.
static std::optional<Slice> scoresIn(const Network &network, TensorId source, const Layer *joined) {
  if (!joined)
    return Slice{source, 0, INT64_MAX};
  const auto found = llvm::find_if(joined->slices, [&](const Slice &slice) {
    return slice.end - slice.begin > 1 && givesProbabilities(network, slice.operand);
  });
  return found == joined->slices.end() ? std::nullopt : std::optional(*found);
}

OutputMeter::OutputMeter(const Pair &pair) : pair_(pair) {
  llvm::DenseMap<TensorId, const Layer *> concatenations;
  for (const Layer &layer : pair.layers)
    if (!layer.slices.empty())
      concatenations.try_emplace(layer.named, &layer);
  for (const Link link : pair.outputs) {
    const TensorId source = pair.quantized.sourceOf(link.quantized);
    outputs_.push_back({holdsRealValues(pair.quantized.info(link.quantized)),
                        link.reference != exec::noTensor,
                        scoresIn(pair.quantized, source, concatenations.lookup(source))});
    hasRealOutput_ |= outputs_.back().isReal && outputs_.back().isComparable;
  }
}

/// The top of one row of scores, a lone probability rounded, or a lone index.
std::optional<int64_t> OutputMeter::classOf(const Output &output,
                                            const exec::Tensor &values) const {
  const int64_t count = values.count();
  if (count == 1 && !output.isReal)
    return std::llround(*values.data());
  if (!output.isReal || !output.scores || count == 0)
    return std::nullopt;
  if (count == 1 && givesProbabilities(pair_.quantized, output.scores->operand))
    return *values.data() > 0.5F ? 1 : 0;
  if (count == 1 || values.shape().back() != count || output.scores->begin >= count)
    return std::nullopt;
  const float *first = values.data() + output.scores->begin;
  return std::max_element(first, values.data() + std::min(output.scores->end, count)) - first;
}

void OutputMeter::measure(SampleError sample, llvm::ArrayRef<Values> outputs) {
  ErrorSums total;
  for (const auto [output, values] : llvm::zip_equal(outputs_, outputs)) {
    output.isComparable &= values.wanted.count() == values.got.count();
    if (!output.isComparable)
      continue;
    const ErrorSums sums = measureError(values.wanted.values(), values.got.values());
    output.sums.merge(sums);
    if (countsInTotal(output))
      total.merge(sums);

    const std::optional<int64_t> wanted = classOf(output, values.wanted);
    const std::optional<int64_t> got = classOf(output, values.got);
    if (wanted && got) {
      ++output.choices;
      output.agreements += wanted == got ? 1 : 0;
      if (!sample.referenceClass)
        std::tie(sample.referenceClass, sample.quantizedClass) = std::pair(wanted, got);
    } else if (!output.isReal) {
      output.choices += values.got.count();
      for (const auto [a, b] : llvm::zip_equal(values.wanted.values(), values.got.values()))
        output.agreements += a == b ? 1 : 0;
    }
  }

  if (sample.label && sample.referenceClass) {
    ++labelled_;
    referenceRight_ += sample.referenceClass == sample.label ? 1 : 0;
    quantizedRight_ += sample.quantizedClass == sample.label ? 1 : 0;
  }
  sample.sqnrDb = total.sqnrDb();
  if (total.count > 0)
    keepWorst(sample);
}

void OutputMeter::keepWorst(llvm::ArrayRef<SampleError> samples) {
  llvm::append_range(worst_, samples);
  std::ranges::sort(
      worst_, {}, [](const SampleError &sample) { return std::pair(sample.sqnrDb, sample.index); });
  worst_.resize(std::min(worst_.size(), worstSampleCount));
}

void OutputMeter::merge(const OutputMeter &other) {
  for (const auto [ours, theirs] : llvm::zip_equal(outputs_, other.outputs_)) {
    ours.isComparable &= theirs.isComparable;
    ours.sums.merge(theirs.sums);
    ours.choices += theirs.choices;
    ours.agreements += theirs.agreements;
  }
  labelled_ += other.labelled_;
  referenceRight_ += other.referenceRight_;
  quantizedRight_ += other.quantizedRight_;
  keepWorst(other.worst_);
}

void OutputMeter::report(snapshot::Comparison &comparison,
                         const llvm::DenseMap<TensorId, snapshot::Index> &layerBySource) const {
  const Network &network = pair_.quantized;
  ErrorSums total;
  for (const auto [port, output] : llvm::zip_equal(network.outputs(), outputs_)) {
    const exec::TensorInfo &info = network.info(port.tensor);
    if (!output.isComparable) {
      comparison.leftOut.push_back(
          {port.node, printable(info.name), "OUTPUT", "it has no counterpart in the reference"});
      continue;
    }
    if (countsInTotal(output))
      total.merge(output.sums);
    const TensorId source = network.sourceOf(port.tensor);
    const quant::Params *params = network.storedParamsOf(port.tensor);
    snapshot::OutputError error{port.node, printable(info.name)};
    error.accumulated = output.sums.figures(stepOf(params));
    if (output.choices > 0)
      error.top1Agreement = shareOf(output.agreements, output.choices);
    if (const auto layer = layerBySource.find(source); layer != layerBySource.end())
      error.layer = layer->second;
    comparison.outputs.push_back(std::move(error));
  }
  if (total.count > 0)
    comparison.outputSqnrDb = total.sqnrDb();
  if (labelled_ > 0) {
    comparison.referenceAccuracy = shareOf(referenceRight_, labelled_);
    comparison.quantizedAccuracy = shareOf(quantizedRight_, labelled_);
  }
  comparison.worstSamples = worst_;
}

} // namespace quantlens::analysis
