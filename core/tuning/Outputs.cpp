#include "core/tuning/Outputs.h"

#include "core/exec/Interpreter.h"
#include "core/exec/Quantization.h"
#include "core/exec/simd/Simd.h"
#include "core/support/Parallel.h"
#include "core/tuning/Candidate.h"

namespace quantlens::tuning {
namespace simd = exec::simd;

namespace {

constexpr size_t mostParts = 4;
constexpr std::array temperatures{1.0F, 1.5F, 2.0F, 3.0F, 4.0F};

/// The op that computes the tensor's values, past those that only cast or reshape them.
const exec::Op *originOf(TensorId tensor, llvm::ArrayRef<const exec::Op *> producers) {
  const exec::Op *op = producers[tensor];
  while (op && llvm::is_contained<std::string_view>(
                   {"QUANTIZE", "DEQUANTIZE", "RESHAPE", "SQUEEZE", exec::rangeOpName}, op->name))
    op = producers[op->inputs.front()];
  return op;
}

bool givesProbabilities(const exec::Op *op) {
  return op && (op->name == "SOFTMAX" || op->name == "LOGISTIC");
}

double squaredDistance(std::span<const float> left, std::span<const float> right) {
  constexpr size_t lanes = 8;
  const size_t common = std::min(left.size(), right.size());
  std::array<double, lanes> sums{};
  // An infinity that both sides have is no error, and one that a side lacks a huge one.
  const auto add = [](double &sum, float a, float b) {
    const float difference = a == b ? 0 : std::min(1e18F, std::abs(a - b));
    sum += difference * difference;
  };
  size_t index = 0;
  for (; index + lanes <= common; index += lanes)
    for (size_t lane = 0; lane < lanes; ++lane)
      add(sums[lane], left[index + lane], right[index + lane]);
  for (; index < left.size(); ++index)
    if (index < common || std::isfinite(left[index]))
      add(sums[0], left[index], index < common ? right[index] : 0);
  return llvm::sum_of(sums);
}

} // namespace

Outputs::Outputs(const exec::Program &program) {
  const exec::Function &graph = program.functions.front();
  std::vector<const exec::Op *> producers(program.tensors.size());
  for (const exec::Op &op : graph.ops)
    for (const TensorId output : op.outputs)
      producers[output] = &op;

  for (const TensorId output : graph.outputs) {
    Probe probe{program.tensors[output].name, output};
    const exec::Op *origin = originOf(output, producers);
    if (origin && (origin->name == "ARG_MAX" || origin->name == "ARG_MIN")) {
      probe.picksLowest = origin->name == "ARG_MIN";
      probe.result = origin->inputs.front();
      origin = originOf(probe.result, producers);
    }
    const exec::TensorInfo &info = program.tensors[probe.result];
    if ((info.type != ElementType::Float32 && !info.params) || !origin)
      continue;
    infos_[probe.result] = info;
    if (origin->name == "CONCATENATION" && origin->inputs.size() <= mostParts) {
      probe.parts = origin->inputs;
      probe.axis = origin->options.integer("axis");
      for (const auto [part, operand] : llvm::enumerate(origin->inputs)) {
        infos_[operand] = program.tensors[operand];
        Probe &slice = probes_.emplace_back(probe);
        slice.name += formatted(", part {0}", part + 1);
        slice.part = part;
        slice.holdsProbabilities = givesProbabilities(originOf(operand, producers));
      }
      continue;
    }
    probe.holdsProbabilities = givesProbabilities(origin);
    if (probe.holdsProbabilities) {
      probe.logits = origin->inputs.front();
      infos_[probe.logits] = program.tensors[probe.logits];
      if (origin->name == "SOFTMAX")
        probe.beta = origin->options.real("beta");
    }
    probes_.push_back(std::move(probe));
  }
  if (probes_.empty())
    fail("the model computes no output of real numbers, so it has no error to measure");
}

Outputs Outputs::of(const exec::Program &program) const {
  Outputs other(program);
  if (other.size() != size())
    fail("quantizing changed the number of outputs that hold real numbers");
  for (auto [theirs, ours] : llvm::zip_equal(other.probes_, probes_))
    theirs.temperature = ours.temperature;
  return other;
}

void Outputs::soften(const exec::Program &program, llvm::ArrayRef<Sample> samples, const Job &job) {
  if (llvm::all_of(probes_, [](const Probe &probe) { return probe.logits == exec::noTensor; }))
    return;
  const exec::Plan plan(program, job);
  const size_t inputCount = program.functions.front().inputs.size();
  // For each output and temperature, of the samples' p(1 - p).
  std::vector<double> sums;
  std::vector<double> squares;
  const auto doubtsOf = [&](size_t, size_t sample) {
    std::map<TensorId, Tensor> values;
    exec::Interpreter(plan, job).run(
        llvm::ArrayRef(samples[sample].inputs).take_front(inputCount).vec(),
        [&](TensorId id, const Tensor &tensor) {
          if (reads(id))
            values[id] = tensor;
        });
    std::vector<double> doubts(size() * temperatures.size());
    for (const auto [index, doubt] : llvm::enumerate(doubts)) {
      const Probe &probe = probes_[index / temperatures.size()];
      if (probe.logits == exec::noTensor)
        continue;
      const Tensor soft = probabilities(probe, temperatures[index % temperatures.size()],
                                        [&](TensorId id) -> const Tensor & { return values[id]; });
      for (const float probability : soft.values())
        doubt += probability * (1 - probability);
    }
    return doubts;
  };
  mapInOrder(std::min<size_t>(samples.size(), 64), doubtsOf, [&](std::vector<double> doubts) {
    addTo(sums, doubts);
    for (double &doubt : doubts)
      doubt *= doubt;
    addTo(squares, doubts);
  });

  const double wanted = 0.6 * std::min<double>(samples.size(), 64);
  for (auto [output, probe] : llvm::enumerate(probes_)) {
    for (const auto [step, temperature] : llvm::enumerate(temperatures)) {
      const size_t index = output * temperatures.size() + step;
      probe.temperature = temperature;
      // The effective number of samples.
      if (sums[index] * sums[index] >= wanted * squares[index])
        break;
    }
  }
}

bool Outputs::reads(TensorId tensor) const {
  return infos_.contains(tensor);
}

Tensor Outputs::realValueOf(TensorId tensor, Lookup valueOf) const {
  const Tensor &stored = valueOf(tensor);
  if (stored.type() == ElementType::Float32)
    return stored;
  Tensor real = Tensor::allocate(ElementType::Float32, stored.shape());
  exec::dequantize(stored, infos_.at(tensor), real);
  return real;
}

Tensor Outputs::resultOf(const Probe &probe, Lookup valueOf) const {
  Tensor whole = realValueOf(probe.result, valueOf);
  if (probe.parts.empty())
    return whole;
  // From the result, which may have been rounded again since it was joined.
  const exec::ShapeRef shape = valueOf(probe.parts[probe.part]).shape();
  const exec::AxisSplit split(shape, resolveAxis(probe.axis, shape.size()));
  int64_t first = 0;
  for (const TensorId before : llvm::ArrayRef(probe.parts).take_front(probe.part))
    first += valueOf(before).count() / std::max<int64_t>(split.outer, 1);
  const int64_t length = split.size * split.inner;
  Tensor part = Tensor::allocate(ElementType::Float32, shape);
  for (int64_t row = 0; row < split.outer; ++row)
    std::copy_n(whole.data() + row * (whole.count() / split.outer) + first, length,
                part.writable() + row * length);
  return part;
}

Tensor Outputs::probabilities(const Probe &probe, float temperature, Lookup valueOf) const {
  const Tensor logits = realValueOf(probe.logits, valueOf);
  Tensor result = Tensor::allocate(ElementType::Float32, logits.shape());
  float *values = result.writable();
  if (probe.beta) {
    const int64_t classes = logits.rank() == 0 ? 1 : logits.shape().back();
    simd::softmax(logits.values(), classes, *probe.beta / temperature, values);
    return result;
  }
  for (const auto [index, logit] : llvm::enumerate(logits.values()))
    values[index] = std::clamp(logit, -logisticReach, logisticReach) / temperature;
  simd::map(simd::Unary::Logistic, values, values, result.count());
  return result;
}

Outputs::Reading Outputs::read(Lookup valueOf) const {
  Reading reading;
  for (const Probe &probe : probes_)
    reading.push_back(resultOf(probe, valueOf));
  return reading;
}

Outputs::Reading Outputs::readSoftly(Lookup valueOf) const {
  Reading reading;
  for (const Probe &probe : probes_)
    reading.push_back(probe.temperature == 1 || probe.logits == exec::noTensor
                          ? resultOf(probe, valueOf)
                          : probabilities(probe, probe.temperature, valueOf));
  return reading;
}

std::optional<int64_t> Outputs::topClassOf(const Reading &reading) const {
  for (const auto [probe, scores] : llvm::zip_equal(probes_, reading)) {
    if (scores.count() == 1 && probe.holdsProbabilities)
      return *scores.data() > 0.5F ? 1 : 0;
    if (scores.count() > 1 && scores.shape().back() == scores.count() &&
        (probe.holdsProbabilities || probe.parts.empty()))
      return (probe.picksLowest ? std::ranges::min_element(scores.values())
                                : std::ranges::max_element(scores.values())) -
             scores.values().begin();
  }
  return std::nullopt;
}

std::vector<double> energiesOf(const Outputs::Reading &reading, const Outputs::Reading &other) {
  std::vector<double> energies;
  for (const auto [index, tensor] : llvm::enumerate(reading))
    energies.push_back(squaredDistance(tensor.values(), other.empty() ? std::span<const float>()
                                                                      : other[index].values()));
  return energies;
}

void addTo(std::vector<double> &sums, llvm::ArrayRef<double> terms) {
  sums.resize(std::max(sums.size(), terms.size()));
  for (const auto [index, term] : llvm::enumerate(terms))
    sums[index] += term;
}

double relativeError(llvm::ArrayRef<double> errors, llvm::ArrayRef<double> scales) {
  double sum = 0;
  for (const auto [error, scale] : llvm::zip(errors, scales))
    sum += scale > 0 ? error / scale : 0;
  return sum / scales.size();
}

} // namespace quantlens::tuning
