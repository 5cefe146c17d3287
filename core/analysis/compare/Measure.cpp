#include "core/analysis/compare/Measure.h"

#include "core/analysis/compare/Blame.h"
#include "core/analysis/compare/LayerMeter.h"
#include "core/analysis/compare/OutputMeter.h"
#include "core/analysis/compare/RealValues.h"
#include "core/analysis/compare/WeightErrors.h"
#include "core/exec/Subnormals.h"
#include "core/support/Parallel.h"

#include <llvm/ADT/StringSet.h>

namespace quantlens::analysis {
using snapshot::Comparison;
using snapshot::Detail;

namespace {

/// All that one thread needs for its samples.
struct Worker {
  Worker(const Pair &pair, const PairShortcuts &shortcuts, LayerMeter::Effort effort,
         const Job &job)
      : pair(pair), lockstep(pair, shortcuts, job), outputs(pair),
        clips(pair.quantized.tensorCount()) {
    layers.reserve(pair.layers.size());
    for (const Layer &layer : pair.layers)
      layers.emplace_back(pair, layer, effort);
  }

  void take(exec::SampleRunner::Turn turn, llvm::ArrayRef<exec::TensorInfo> inputs) {
    [[maybe_unused]] const exec::SubnormalsAsZero subnormalsAsZero;
    for (const auto [values, info] : llvm::zip_equal(turn.inputs, inputs))
      if (info.params)
        values = realValuesOf(values, info, lockstep.pool());
    const std::vector<Values> results =
        lockstep.run(turn.inputs, [&](size_t layer, const Values &values) {
          measureLayer(layer, turn.sample, values);
        });
    outputs.measure({.index = turn.sample, .name = printable(turn.name), .label = turn.label},
                    results);
  }

  void measureLayer(size_t index, size_t sample, const Values &values) {
    const Layer &layer = pair.layers[index];
    const bool readsClipped = layer.region && llvm::any_of(layer.region->inputs, [&](Link input) {
                                return clips[input.quantized];
                              });
    clips[layer.link.quantized] = layers[index].measure(sample, values, readsClipped, lockstep);
  }

  void merge(Worker &other) {
    for (const auto [ours, theirs] : llvm::zip_equal(layers, other.layers))
      ours.merge(std::move(theirs));
    outputs.merge(other.outputs);
  }

  const Pair &pair;
  Lockstep lockstep;
  std::vector<LayerMeter> layers;
  OutputMeter outputs;
  /// By tensor, in the present sample.
  std::vector<bool> clips;
};

/// A program of these inputs alone, which takes float samples as they are.
exec::Program programOf(llvm::ArrayRef<exec::TensorInfo> inputs) {
  exec::Program program{{}, {exec::Function()}};
  for (const exec::TensorInfo &input : inputs) {
    program.functions.front().inputs.push_back(static_cast<TensorId>(program.tensors.size()));
    program.tensors.push_back({input.name, input.type});
  }
  return program;
}

void keepOutputLayers(Pair &pair) {
  const Network &network = pair.quantized;
  std::erase_if(pair.layers, [&](const Layer &layer) {
    return !network.isReadOutside(network.sourceOf(layer.link.quantized));
  });
  for (Layer &layer : pair.layers)
    layer.region.reset();
}

/// What has no figures before any sample is run.
std::vector<snapshot::LeftOut> leftOutOf(const Pair &pair) {
  std::vector<snapshot::LeftOut> leftOut;
  const auto add = [&](const Network &network, const exec::Op &op, std::string reason) {
    const bool hasResult = !op.outputs.empty() && op.outputs.front() != exec::noTensor;
    leftOut.push_back({hasResult && &network == &pair.quantized ? network.nodeOf(op.outputs[0]) : 0,
                       hasResult ? printable(network.info(op.outputs[0]).name) : "",
                       printable(op.name), std::move(reason)});
  };

  const Network &network = pair.quantized;
  llvm::StringSet<> causes;
  for (const exec::OmittedOp &omitted : network.omitted()) {
    if (!omitted.isDependent)
      causes.insert(omitted.op.name);
    if (omitted.op.name != exec::rangeOpName)
      add(network, omitted.op, omitted.reason);
  }
  for (const exec::OmittedOp &omitted : pair.reference.omitted())
    if (!omitted.isDependent && !causes.contains(omitted.op.name))
      add(pair.reference, omitted.op, "in the reference, " + omitted.reason);
  for (size_t step = 0; step < network.stepCount(); ++step) {
    const exec::Op &op = network.op(step);
    const auto isUnpaired = [&](TensorId result) {
      return holdsRealValues(network.info(result)) &&
             pair.pairing.sources[result] == exec::noTensor;
    };
    if (network.computes(step) && !pair.pairing.steps[step] && !pair.pairing.isFused[step] &&
        llvm::any_of(op.outputs, isUnpaired))
      add(network, op, "it has no counterpart in the reference");
  }
  return leftOut;
}

void requireSomethingToCompare(const Pair &pair, llvm::ArrayRef<snapshot::LeftOut> leftOut) {
  const auto isComputed = [&](const Layer &layer) {
    return pair.quantized.depthOf(layer.link.quantized) > 0;
  };
  if (leftOut.empty() || llvm::any_of(pair.layers, isComputed) ||
      llvm::any_of(pair.outputs, [](Link link) { return link.reference != exec::noTensor; }))
    return;
  fail("nothing can be compared, starting with {0} '{1}': {2}", leftOut.front().op,
       leftOut.front().name, leftOut.front().reason);
}

} // namespace

Comparison measure(PlainModel reference, PlainModel quantized, Feed feed, Detail detail,
                   const Job &job, size_t threads) {
  job.report("Pairing the layers");
  Pair pair(std::move(reference), std::move(quantized), detail, job);
  Comparison comparison{.sampleCount = feed.reader.size(), .leftOut = leftOutOf(pair)};
  requireSomethingToCompare(pair, comparison.leftOut);
  if (detail == Detail::Outputs)
    keepOutputLayers(pair);

  const exec::Plan inputs(programOf(feed.inputs));
  const bool isStateful = pair.reference.plan().isStateful() || pair.quantized.plan().isStateful();
  exec::SampleRunner runner(inputs, std::move(feed.reader), isStateful ? 1 : threads);
  const PairShortcuts shortcuts = shortcutsFor(pair, feed.memory, runner.sampleCount());
  std::deque<Worker> workers;
  while (workers.size() < runner.workerCount())
    workers.emplace_back(pair, shortcuts, LayerMeter::Effort{detail, runner.sampleCount()}, job);
  runner.run(job, "Measuring the error", [&](exec::SampleRunner::Turn turn) {
    Worker &worker = workers[turn.worker];
    worker.take(std::move(turn), feed.inputs);
  });
  for (; workers.size() > 1; workers.pop_back())
    workers.front().merge(workers.back());

  const std::vector<LayerMeter> &meters = workers.front().layers;
  std::vector<snapshot::LayerError> errors(meters.size());
  inParallel(meters.size(), [&](size_t, size_t index) {
    job.throwIfCancelled();
    errors[index] = meters[index].result();
    if (const std::optional<size_t> step = pair.layers[index].step;
        step && detail != Detail::Outputs && meters[index].isComparable())
      errors[index].weights = weightErrorsOf(pair, *step);
  });
  addNoticedErrors(pair, meters, errors);
  addImposedErrors(pair, errors);
  llvm::DenseMap<TensorId, snapshot::Index> layerBySource;
  for (const auto [index, layer, error] : llvm::enumerate(pair.layers, errors)) {
    if (!meters[index].isComparable()) {
      comparison.leftOut.push_back(
          {error.node, error.name, error.op, "its counterpart in the reference has another size"});
      continue;
    }
    layerBySource.try_emplace(pair.quantized.sourceOf(layer.link.quantized),
                              comparison.layers.size());
    comparison.layers.push_back(std::move(error));
  }
  workers.front().outputs.report(comparison, layerBySource);
  return comparison;
}

} // namespace quantlens::analysis
