#include "core/analysis/Why.h"

#include "core/analysis/CauseText.h"
#include "core/analysis/InferCauses.h"
#include "core/quant/Bias.h"
#include "core/quant/Ranges.h"
#include "core/snapshot/Describe.h"

#include <llvm/ADT/DenseSet.h>

namespace quantlens::analysis {
using namespace snapshot;
using propagation::Event;
using propagation::PortId;
using propagation::Rule;
using Kind = Cause::Kind;

namespace {

uint64_t keyOf(PortId port) {
  return uint64_t{port.op} << 32 | port.index << 1 | (port.isResult ? 1 : 0);
}

bool isStoredAs(const Tensor &tensor, const quant::Params &params) {
  // Propagation saw a 64-bit bias as one of 32 bits.
  if (tensor.params->storage.bits == 64 && params.storage.bits == 32)
    return quant::haveCloseScales(*tensor.params, params);
  return tensor.params == params;
}

/// Where a node or one of its ports is in a snapshot.
struct Place {
  const Graph *graph = nullptr;
  const Node *node = nullptr;

  Index tensorAt(PortId port) const {
    if (port.isResult)
      return port.index < node->outputs.size() ? node->outputs[port.index] : none;
    return port.index < node->inputs.size() ? node->inputs[port.index].tensor : none;
  }
};

/// One step, indexed for look-ups by op and by port.
struct IndexedStep : PastStep {
  explicit IndexedStep(const PastStep &step) : PastStep(step) {
    for (const Graph &graph : snapshot->graphs)
      for (const Node &node : graph.nodes)
        places[node.id] = {&graph, &node};
    for (const Event &event : trace) {
      if (event.kind == Event::Kind::Declare)
        stateOfPort[keyOf(event.port)] = event.state;
      else if (event.kind == Event::Kind::Requantize)
        eventsOfPort[keyOf(event.port)].push_back(&event);
      else if (event.type)
        eventsOfState[event.state].push_back(&event);
    }
  }

  /// What last gave the port the type that its op sees, before the event `before`.
  const Event *eventAt(PortId port, const Event *before, bool ofState) const {
    const auto state = stateOfPort.find(keyOf(port));
    if (state == stateOfPort.end())
      return nullptr;
    auto latest = [&](const auto &lists, auto key) -> const Event * {
      if (const auto found = lists.find(key); found != lists.end())
        for (const Event *event : llvm::reverse(found->second))
          if (event < before)
            return event;
      return nullptr;
    };
    const Event *requantize = ofState ? nullptr : latest(eventsOfPort, keyOf(port));
    return requantize ? requantize : latest(eventsOfState, state->second);
  }

  llvm::DenseMap<NodeId, Place> places;
  llvm::DenseMap<uint64_t, uint32_t> stateOfPort;
  llvm::DenseMap<uint64_t, llvm::SmallVector<const Event *, 1>> eventsOfPort;
  llvm::DenseMap<uint32_t, llvm::SmallVector<const Event *, 1>> eventsOfState;
};

/// The tensor and all that casts join it to, nearest first.
std::vector<Index> castNeighboursOf(const Graph &graph, Index start) {
  std::vector<Index> tensors = {start};
  llvm::DenseSet<Index> seen = {start};
  for (size_t next = 0; next < tensors.size(); ++next) {
    const Tensor &tensor = graph.tensors[tensors[next]];
    if (tensor.producer != none && isCast(graph.nodes[tensor.producer].kind))
      if (const Index input = graph.nodes[tensor.producer].inputs.front().tensor;
          seen.insert(input).second)
        tensors.push_back(input);
    for (const Index consumer : tensor.consumers)
      if (isCast(graph.nodes[consumer].kind) &&
          seen.insert(graph.nodes[consumer].outputs.front()).second)
        tensors.push_back(graph.nodes[consumer].outputs.front());
  }
  return tensors;
}

std::vector<PortId> portsAt(const Graph &graph, Index tensor) {
  std::vector<PortId> ports;
  if (const Index producer = graph.tensors[tensor].producer; producer != none) {
    const Node &node = graph.nodes[producer];
    ports.push_back({node.id,
                     static_cast<uint32_t>(llvm::find(node.outputs, tensor) - node.outputs.begin()),
                     true});
  }
  for (const Index consumer : graph.tensors[tensor].consumers)
    for (const auto [index, input] : llvm::enumerate(graph.nodes[consumer].inputs))
      if (input.tensor == tensor)
        ports.push_back({graph.nodes[consumer].id, static_cast<uint32_t>(index), false});
  return ports;
}

} // namespace

class Explainer::Impl {
public:
  explicit Impl(llvm::ArrayRef<PastStep> history) : steps_(history.begin(), history.end()) {}

  Causes explain(Index graphIndex, Index tensor) const {
    const Graph &graph = steps_.back().snapshot->graphs.at(graphIndex);
    const std::vector<Index> neighbours = castNeighboursOf(graph, tensor);
    const auto quantized =
        llvm::find_if(neighbours, [&](Index other) { return graph.tensors[other].params; });
    Causes causes;
    if (quantized == neighbours.end())
      return causes;
    tensor = *quantized;
    if (const Index twin = signedTwinOf(graph, tensor, neighbours); twin != none) {
      causes.push_back(makeCause(Kind::Signedness, graph, tensor, nullptr, "uint8"));
      causes.back().isInferred = steps_.size() == 1;
      tensor = twin;
    }
    if (!addRecorded(graph, tensor, neighbours, causes) &&
        !addRange(steps_.size() - 1, graph, sourceOf(graph, tensor), *graph.tensors[tensor].params,
                  0, causes))
      inference_.infer(graph, tensor, 0, causes);
    return causes;
  }

private:
  static Index signedTwinOf(const Graph &graph, Index tensor, llvm::ArrayRef<Index> neighbours) {
    const quant::Params &params = *graph.tensors[tensor].params;
    for (const Index other : neighbours)
      if (!params.storage.isSigned &&
          graph.tensors[other].params == quant::withSignedness(params, true))
        return other;
    return none;
  }

  /// Finds the event that gave some port beside the tensor its type.
  bool addRecorded(const Graph &graph, Index tensor, llvm::ArrayRef<Index> neighbours,
                   Causes &causes) const {
    for (size_t step = steps_.size(); step-- > 0;) {
      for (const Index neighbour :
           steps_[step].trace.empty() ? llvm::ArrayRef<Index>() : neighbours) {
        for (const PortId port : portsAt(graph, neighbour)) {
          for (const bool ofState : {false, true}) {
            const Event *event = steps_[step].eventAt(port, steps_[step].trace.end(), ofState);
            if (event && isStoredAs(graph.tensors[tensor], ir::paramsOf(event->type)))
              return addEvent(step, event, 0, causes);
          }
        }
      }
    }
    return false;
  }

  /// Each cause is an earlier event than its effect, so this ends.
  bool addEvent(size_t stepIndex, const Event *event, int depth, Causes &causes) const {
    const IndexedStep &step = steps_[stepIndex];
    while (event) {
      const Place place = step.places.lookup(event->port.op);
      if (!place.node || place.tensorAt(event->port) == none)
        return false;
      const Graph &graph = *place.graph;
      const Index tensor = sourceOf(graph, place.tensorAt(event->port));
      const quant::Params params = ir::paramsOf(event->type);
      auto add = [&](Kind kind) {
        causes.emplace_back(makeCause(kind, graph, tensor, place.node, describeCoverage(params)))
            .depth = depth;
        return true;
      };
      auto causeAt = [&](size_t index) { return step.eventAt(event->causes[index], event, false); };
      switch (event->rule) {
      case Rule::Weights:
      case Rule::Constant: return add(Kind::Constant);
      case Rule::FixedOutput: return add(Kind::FixedOutput);
      case Rule::SameScale: add(Kind::SameScale); break;
      case Rule::Width: break;
      case Rule::SymmetricWeights: add(Kind::SymmetricWeights); break;
      case Rule::Bias:
        return add(Kind::Bias) && addEvent(stepIndex, causeAt(0), depth + 1, causes) &&
               addEvent(stepIndex, causeAt(1), depth + 1, causes);
      case Rule::BiasOverflow: {
        const Index bias = sourceOf(graph, place.tensorAt(event->causes[1]));
        add(Kind::BiasOverflow);
        causes
            .emplace_back(makeCause(Kind::Constant, graph, bias, place.node,
                                    "it is large beside the weights"))
            .depth = depth + 1;
        return addEvent(stepIndex, causeAt(0), depth + 1, causes);
      }
      default:
        return addGiven(stepIndex, graph, place.tensorAt(event->port), params, depth, causes);
      }
      event = causeAt(0);
    }
    return false;
  }

  /// For a type that was there before propagation started.
  bool addGiven(size_t step, const Graph &graph, Index tensor, const quant::Params &params,
                int depth, Causes &causes) const {
    const Index source = sourceOf(graph, tensor);
    if (addRange(step, graph, source, params, depth, causes))
      return true;
    const Tensor &subject = graph.tensors[source];
    if (subject.params)
      inference_.infer(graph, source, depth, causes);
    else
      causes
          .emplace_back(
              makeCause(Kind::TrainedRange, graph, source, nullptr, describeCoverage(params)))
          .depth = depth;
    return true;
  }

  /// Looks for a range that this or an earlier step gave the tensor.
  bool addRange(size_t lastStep, const Graph &graph, Index tensor, const quant::Params &params,
                int depth, Causes &causes) const {
    if (graph.tensors[tensor].producer == none)
      return false;
    const PortId port = portsAt(graph, tensor).front();
    auto add = [&](Kind kind, const std::string &range) {
      causes.emplace_back(makeCause(kind, graph, tensor, nullptr, range)).depth = depth;
      return true;
    };
    for (size_t step = lastStep + 1; step-- > 0;) {
      const Place place = steps_[step].places.lookup(port.op);
      if (!place.node || place.tensorAt(port) == none)
        continue;
      if (steps_[step].hasInputRanges && place.node->kind == NodeKind::Input)
        return add(Kind::UserChoice, describeCoverage(params));
      const Tensor &then = place.graph->tensors[place.tensorAt(port)];
      if (!then.range || then.params)
        continue;
      // A pass may have changed the range since, as by fusing an activation into the op.
      const bool isAsMeasured = quant::haveCloseScales(
          params, quant::paramsForCalibratedRange(*then.range, params.storage.bits,
                                                  params.storage.isSigned));
      return add(Kind::CalibratedRange,
                 isAsMeasured ? describe(*then.range) : describeCoverage(params));
    }
    return false;
  }

  std::vector<IndexedStep> steps_;
  mutable CauseInference inference_;
};

Explainer::Explainer(llvm::ArrayRef<PastStep> history) : impl_(std::make_unique<Impl>(history)) {}
Explainer::~Explainer() = default;

Causes Explainer::explain(Index graph, Index tensor) const {
  return impl_->explain(graph, tensor);
}

} // namespace quantlens::analysis
