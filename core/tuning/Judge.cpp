#include "core/tuning/Judge.h"

#include "core/exec/SampleRunner.h"
#include "core/support/Parallel.h"

namespace quantlens::tuning {
namespace {

void countInt8(const exec::Plan &plan, const Sample &sample, Score &score) {
  const exec::Program &program = plan.program();
  std::vector<exec::Shape> shapes;
  shapes.reserve(program.tensors.size());
  for (const exec::TensorInfo &info : program.tensors)
    shapes.emplace_back(info.value.shape());
  exec::Interpreter(plan).run(
      exec::storedInputs(program, sample.inputs),
      [&](TensorId id, const Tensor &tensor) { shapes[id].assign(tensor.shape()); });
  double allMacs = 0;
  double int8Macs = 0;
  size_t opCount = 0;
  for (const exec::Op &op : program.functions.front().ops) {
    if (op.outputs.empty() || op.name.ends_with("QUANTIZE"))
      continue;
    const exec::TensorInfo &result = program.tensors[op.outputs.front()];
    const double macs = macsOf(op, [&](TensorId id) { return exec::ShapeRef(shapes[id]); });
    allMacs += macs;
    opCount += result.params || isFloat(result.type) ? 1 : 0;
    if (result.params && bitWidthOf(result.type) == 8) {
      int8Macs += macs;
      ++score.int8OpCount;
    }
  }
  score.int8MacShare =
      allMacs > 0 ? int8Macs / allMacs : score.int8OpCount / std::max<double>(opCount, 1);
}

} // namespace

std::vector<double> Errors::total(std::vector<double> OfSample::*figure) const {
  std::vector<double> sums;
  for (const OfSample &sample : samples)
    addTo(sums, sample.*figure);
  return sums;
}

double Errors::sqnrDb() const {
  return sqnrDbOf(llvm::sum_of(total(&OfSample::signals)), llvm::sum_of(total(&OfSample::noises)));
}

std::vector<double> Errors::sqnrsDb(double standardErrors) const {
  const std::vector<double> noises = total(&OfSample::noises);
  std::vector<double> figures = total(&OfSample::signals);
  for (auto [output, figure] : llvm::enumerate(figures)) {
    const double signal = figure;
    double variance = 0;
    for (const OfSample &sample : samples)
      if (signal > 0 && noises[output] > 0)
        variance +=
            std::pow(sample.noises[output] / noises[output] - sample.signals[output] / signal, 2);
    figure = sqnrDbOf(signal, noises[output] * (1 + standardErrors * std::sqrt(variance)));
  }
  return figures;
}

std::optional<double> Errors::accuracyDrop() const {
  double lost = 0;
  size_t labelled = 0;
  for (const OfSample &sample : samples) {
    lost += sample.lostLabel.value_or(0);
    labelled += sample.lostLabel ? 1 : 0;
  }
  return labelled == 0 ? std::nullopt : std::optional(100 * lost / labelled);
}

Errors Errors::with(const Errors &other) const {
  Errors both = *this;
  llvm::append_range(both.samples, other.samples);
  return both;
}

Judge::Judge(const Network &network, const SampleSplit &samples, Quantizer quantizer,
             const Job &job)
    : network_(network), quantizer_(std::move(quantizer)), job_(job), outputs_(network.whole),
      heldOut_{samples.heldOut}, fitted_{samples.fitted} {
  for (Sample &sample : llvm::concat<Sample>(heldOut_.samples, fitted_.samples))
    sample.inputs.resize(network.whole.functions.front().inputs.size());
  outputs_.soften(network.whole, fitted_.samples, job);
  const size_t count = samples.heldOut.size();
  nudged_.samples = withNudgedCopies(network, heldOut_.samples,
                                     affordableSamples(network, 0.15, 1, 16 * count + 1));
  nudged_.samples.erase(nudged_.samples.begin(), nudged_.samples.begin() + count);
}

void Judge::run(const exec::Plan &plan, const Set &set,
                llvm::function_ref<void(size_t, Readings)> take) const {
  const Outputs outputs = outputs_.of(plan.program());
  std::deque<exec::Interpreter> interpreters;
  for (size_t worker = 0; worker < workerCount(); ++worker)
    interpreters.emplace_back(plan, job_);
  const auto runOne = [&](size_t worker, size_t sample) {
    std::map<TensorId, Tensor> values;
    interpreters[worker].run(exec::storedInputs(plan.program(), set.samples[sample].inputs),
                             [&](TensorId id, const Tensor &tensor) {
                               if (outputs.reads(id))
                                 values[id] = tensor;
                             });
    const auto valueOf = [&](TensorId id) -> const Tensor & {
      return values.contains(id) ? values[id] : plan.program().tensors[id].value;
    };
    take(sample, {outputs.read(valueOf), outputs.readSoftly(valueOf)});
  };
  if (!plan.isStateful())
    return inParallel(set.samples.size(), runOne);
  for (size_t sample = 0; sample < set.samples.size(); ++sample)
    runOne(0, sample);
}

Errors Judge::errorsOn(const exec::Plan &plan, Set &set) const {
  if (set.references.size() != set.samples.size()) {
    std::vector<Readings> references(set.samples.size());
    run(exec::Plan(network_.whole, job_), set,
        [&](size_t sample, Readings readings) { references[sample] = std::move(readings); });
    set.references = std::move(references);
  }
  Errors errors;
  errors.samples.resize(set.samples.size());
  run(plan, set, [&](size_t sample, const Readings &given) {
    const Readings &wanted = set.references[sample];
    Errors::OfSample &error = errors.samples[sample];
    error = {energiesOf(wanted.plain), energiesOf(wanted.plain, given.plain),
             energiesOf(wanted.soft, given.soft)};
    const std::optional<int64_t> label = set.samples[sample].label;
    if (const std::optional<int64_t> top = outputs_.topClassOf(wanted.plain); top && label)
      error.lostLabel = (top == label) - (outputs_.topClassOf(given.plain) == label);
  });
  return errors;
}

Score Judge::score(const Candidate &candidate, bool withFitted) {
  Score score;
  quantizer_(candidate, [&](exec::Program program) {
    const exec::Plan plan(std::move(program), job_);
    const Errors heldOut = errorsOn(plan, heldOut_);
    score = {heldOut.with(errorsOn(plan, nudged_)),
             withFitted ? heldOut.with(errorsOn(plan, fitted_)) : heldOut};
    countInt8(plan, fitted_.samples.front(), score);
  });
  return score;
}

} // namespace quantlens::tuning
