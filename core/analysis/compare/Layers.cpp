#include "core/analysis/compare/Layers.h"

#include "core/support/CancelPoint.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace quantlens::analysis {
using exec::noTensor;

namespace {

/// A longer way round means that the graphs differ too much for the error to be one layer's.
constexpr size_t longestRegion = 32;

/// What an op reads beside its operands would not be there in a run of its own.
bool needsResources(const Network &network, size_t step) {
  return exec::touchesResource(network.plan().program(), network.op(step));
}

/// The steps that compute `result` from tensors for which `isKnown` holds, in order.
std::optional<std::vector<size_t>> stepsTo(const Network &network, TensorId result,
                                           llvm::function_ref<bool(TensorId)> isKnown) {
  llvm::SmallSetVector<size_t, 8> steps;
  std::vector<TensorId> wanted{result};
  while (!wanted.empty()) {
    const TensorId id = wanted.back();
    wanted.pop_back();
    if (!network.isActivation(id) || isKnown(id))
      continue;
    const std::optional<size_t> step = network.producerOf(id);
    if (!step || needsResources(network, *step) || steps.size() == longestRegion)
      return std::nullopt;
    if (steps.insert(*step))
      llvm::append_range(wanted, network.op(*step).inputs);
  }
  std::vector<size_t> ordered(steps.begin(), steps.end());
  std::ranges::sort(ordered);
  return ordered;
}

class LayerFinder {
public:
  LayerFinder(const Network &reference, const Network &quantized, const Pairing &pairing)
      : reference_(reference), quantized_(quantized), pairing_(pairing),
        partners_(quantized.tensorCount(), noTensor) {}

  std::vector<Layer> run() {
    for (const PlainModel::Port &input : quantized_.inputs()) {
      partners_[input.tensor] = pairing_.sources[input.tensor];
      if (quantized_.info(input.tensor).params)
        layers_.push_back({{input.tensor, partners_[input.tensor]}, {}, input.tensor});
    }
    for (size_t step = 0; step < quantized_.stepCount(); ++step)
      for (const TensorId result : quantized_.op(step).outputs)
        if (quantized_.isActivation(result))
          visit(step, result);
    return std::move(layers_);
  }

private:
  void visit(size_t step, TensorId result) {
    cancelPoint();
    const TensorId source = quantized_.sourceOf(result);
    if (pairing_.sources[source] == noTensor)
      return;
    const bool isOpsResult =
        quantized_.producerOf(source) && quantized_.storedFormOf(source) == result;
    if (!isOpsResult && quantized_.op(step).name != "QUANTIZE")
      return;

    Layer layer{{result, reference_.storedFormOf(pairing_.sources[source])}, step, result};
    if (isOpsResult) {
      layer.step = pairing_.mainSteps[source];
      layer.named = layer.step == quantized_.producerOf(source)
                        ? source
                        : quantized_.op(*layer.step).outputs.front();
      findSlices(layer);
    }
    if (holdsRealValues(quantized_.info(result))) {
      layer.region = regionOf(layer.link);
      layers_.push_back(layer);
    }
    partners_[result] = layer.link.reference;
  }

  std::optional<Region> regionOf(Link link) const {
    Region region;
    llvm::SmallDenseSet<TensorId> seen;
    const auto steps = stepsTo(quantized_, link.quantized, [&](TensorId id) {
      if (partners_[id] != noTensor && seen.insert(id).second)
        region.inputs.push_back({id, partners_[id]});
      return partners_[id] != noTensor;
    });
    llvm::SmallDenseSet<TensorId> given;
    for (const Link input : region.inputs)
      given.insert(input.reference);
    const auto referenceSteps =
        stepsTo(reference_, link.reference, [&](TensorId id) { return given.contains(id); });
    if (!steps || !referenceSteps)
      return std::nullopt;
    region.steps = *steps;
    region.referenceSteps = *referenceSteps;
    return region;
  }

  void findSlices(Layer &layer) const {
    const exec::Op &op = quantized_.op(*layer.step);
    const auto &shape = quantized_.shapeOf(layer.named);
    if ((op.name != "CONCATENATION" && op.name != "PACK") || op.inputs.size() < 2 || !shape)
      return;
    const int64_t rank = std::ssize(*shape);
    const int64_t axis = op.options.integer("axis");
    if (axis < -rank || axis >= rank)
      return;
    layer.sliceAxis = static_cast<int64_t>(resolveAxis(axis, rank));
    int64_t end = 0;
    for (const TensorId operand : op.inputs) {
      const auto &part = quantized_.shapeOf(operand);
      const int64_t size = op.name == "PACK"                   ? 1
                           : part && std::ssize(*part) == rank ? (*part)[layer.sliceAxis]
                                                               : -1;
      if (size < 0)
        return layer.slices.clear();
      layer.slices.push_back({quantized_.sourceOf(operand), end, end + size});
      end += size;
    }
  }

  const Network &reference_;
  const Network &quantized_;
  const Pairing &pairing_;
  /// By tensor, for the inputs and layers so far and for paired indices and flags.
  std::vector<TensorId> partners_;
  std::vector<Layer> layers_;
};

} // namespace

std::vector<Layer> layersOf(const Network &reference, const Network &quantized,
                            const Pairing &pairing) {
  return LayerFinder(reference, quantized, pairing).run();
}

std::vector<Link> outputLinksOf(const Network &reference, const Network &quantized,
                                const Pairing &pairing) {
  llvm::DenseMap<TensorId, TensorId> portsBySource;
  for (const PlainModel::Port &port : reference.outputs())
    portsBySource.try_emplace(reference.sourceOf(port.tensor), port.tensor);
  std::vector<Link> links;
  for (const PlainModel::Port &output : quantized.outputs()) {
    const TensorId partner = pairing.sources[quantized.sourceOf(output.tensor)];
    links.push_back({output.tensor,
                     partner == noTensor ? noTensor : portsBySource.lookup_or(partner, partner)});
  }
  return links;
}

} // namespace quantlens::analysis
