#include "core/analysis/InferCauses.h"

#include "core/analysis/CauseText.h"
#include "core/ir/OpLookup.h"
#include "core/quant/Bias.h"
#include "core/snapshot/Describe.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace quantlens::analysis {
using namespace snapshot;
using Kind = Cause::Kind;

namespace {

const ir::OpFacts &factsOf(const Node &node) {
  return ir::factsOfBuiltin(node.type);
}

const quant::Params *paramsAt(const Graph &graph, const Node &node, unsigned operand) {
  if (operand >= node.inputs.size() || node.inputs[operand].tensor == none)
    return nullptr;
  const std::optional<quant::Params> &params = graph.tensors[node.inputs[operand].tensor].params;
  return params ? &*params : nullptr;
}

/// The op whose bias it is, if its scales are what that implies.
const Node *opBiasedBy(const Graph &graph, Index tensor) {
  for (const Index consumer : graph.tensors[tensor].consumers) {
    const Node &node = graph.nodes[consumer];
    const ir::OpFacts::Bias &ports = factsOf(node).bias;
    const quant::Params *input = paramsAt(graph, node, ports.input);
    const quant::Params *weights = paramsAt(graph, node, ports.weights);
    if (!ports || !input || !weights ||
        paramsAt(graph, node, ports.operand) != &*graph.tensors[tensor].params)
      continue;
    const std::optional<quant::Params> product = quant::paramsForBias(*input, *weights, 0);
    if (product && quant::haveCloseScales(*graph.tensors[tensor].params, *product))
      return &node;
  }
  return nullptr;
}

bool isFixedOutput(const Graph &graph, Index tensor) {
  const Tensor &subject = graph.tensors[tensor];
  if (subject.producer == none)
    return false;
  const ir::OpFacts &facts = factsOf(graph.nodes[subject.producer]);
  const ir::OpFacts::FixedOutput fixed =
      subject.params->storage.bits > 8 ? facts.fixedInt16 : facts.fixedInt8;
  return fixed && quant::haveCloseScales(*subject.params, {{}, {fixed.scale}});
}

/// The tensors at an op's same-scale ports.
std::vector<Index> sharingScaleAt(const Node &node) {
  const ir::OpFacts::SameScale &ports = factsOf(node).sameScale;
  std::vector<Index> tensors;
  for (const auto [index, input] : llvm::enumerate(node.inputs))
    if (ir::contains(ports.operands, index) && input.tensor != none)
      tensors.push_back(input.tensor);
  for (const auto [index, output] : llvm::enumerate(node.outputs))
    if (ir::contains(ports.results, index))
      tensors.push_back(output);
  return tensors;
}

/// How likely a member of a same-scale group is to be the one that the others follow.
std::pair<int, Index> claimOf(const Graph &graph, Index tensor) {
  const Tensor &subject = graph.tensors[tensor];
  if (isFixedOutput(graph, tensor))
    return {3, -tensor};
  if (subject.producer == none)
    return {0, -tensor};
  const Node &producer = graph.nodes[subject.producer];
  // Where several tensors are joined, the range of the last result is the one that holds them all.
  if (sharingScaleAt(producer).size() > producer.outputs.size() + 1)
    return {2, tensor};
  return {factsOf(producer).sameScale ? -1 : 1, -tensor};
}

using Hop = CauseInference::Hop;

/// The tensors that same-scale ops join with `start`, each with its first hop towards that.
llvm::MapVector<Index, Hop> groupAround(const Graph &graph, Index start) {
  llvm::MapVector<Index, Hop> group;
  group[start] = {};
  llvm::DenseSet<Index> seenOps;
  for (size_t next = 0; next < group.size(); ++next) {
    const Index member = group.begin()[static_cast<ptrdiff_t>(next)].first;
    std::vector<Index> ops = graph.tensors[member].consumers;
    ops.push_back(graph.tensors[member].producer);
    for (const Index op : ops) {
      if (op == none || seenOps.contains(op))
        continue;
      const std::vector<Index> sharing = sharingScaleAt(graph.nodes[op]);
      if (!llvm::is_contained(sharing, member))
        continue;
      seenOps.insert(op);
      for (const Index other : sharing)
        if (const std::optional<quant::Params> &params = graph.tensors[other].params;
            params && params->scales == graph.tensors[start].params->scales)
          group.try_emplace(other, Hop{member, &graph.nodes[op]});
    }
  }
  return group;
}

} // namespace

Hop CauseInference::hopFrom(const Graph &graph, Index tensor) {
  if (!hops_.contains({&graph, tensor})) {
    std::vector<std::pair<std::pair<int, Index>, Index>> claims;
    for (const auto &[member, hop] : groupAround(graph, tensor))
      claims.emplace_back(claimOf(graph, member), member);
    for (const auto &[member, hop] : groupAround(graph, std::ranges::max(claims).second))
      hops_[{&graph, member}] = hop;
  }
  return hops_.lookup({&graph, tensor});
}

void CauseInference::infer(const Graph &graph, Index tensor, int depth, Causes &causes) {
  auto add = [&](Kind kind, Index subject, const Node *op, const std::string &detail = "") {
    Cause &cause = causes.emplace_back(makeCause(kind, graph, subject, op, detail));
    cause.depth = depth;
    cause.isInferred = true;
  };
  // Only at the top: in a broken model, a bias may be its own input.
  if (const Node *op = depth == 0 ? opBiasedBy(graph, tensor) : nullptr) {
    add(Kind::Bias, tensor, op);
    for (const unsigned factor : {factsOf(*op).bias.input, factsOf(*op).bias.weights})
      infer(graph, op->inputs[factor].tensor, depth + 1, causes);
    return;
  }
  Index source = tensor;
  for (Hop hop = hopFrom(graph, source); hop.op; hop = hopFrom(graph, source))
    add(Kind::SameScale, std::exchange(source, hop.tensor), hop.op);
  const Tensor &subject = graph.tensors[source];
  if (isFixedOutput(graph, source))
    add(Kind::FixedOutput, source, &graph.nodes[subject.producer],
        describeCoverage(*subject.params));
  else
    add(subject.constant != none ? Kind::Constant : Kind::StoredRange, source, nullptr,
        describeCoverage(*subject.params));
}

} // namespace quantlens::analysis
