#include "core/session/TakeSnapshot.h"

#include "core/ir/Constants.h"
#include "core/ir/DeferredData.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/TensorTable.h"
#include "core/session/Properties.h"
#include "core/snapshot/Chains.h"
#include "core/snapshot/Describe.h"
#include "core/support/Parallel.h"
#include "core/support/Text.h"

namespace quantlens::session {
using namespace mlir;
using namespace snapshot;
using ir::quantfork::StatsOp;

namespace {

Precision precisionOf(const Tensor &tensor) {
  if (isFloat(tensor.type))
    return bitWidthOf(tensor.type) > 16 ? Precision::Float32 : Precision::Float16;
  if (!tensor.params)
    return Precision::Other;
  const int bits = bitWidthOf(tensor.type);
  if (bits == 8)
    return isSignedInteger(tensor.type) ? Precision::Int8 : Precision::UInt8;
  if (bits < 8)
    return Precision::Int4;
  return bits == 16 ? Precision::Int16 : Precision::Int32;
}

NodeKind kindOf(Operation *op) {
  if (auto quantize = dyn_cast<ir::QuantizeLike>(op)) {
    const std::optional<ElementType> from = ir::elementTypeOf(quantize.input().getType());
    return from && isFloat(*from) ? NodeKind::Quantize : NodeKind::Requantize;
  }
  if (isa<ir::DequantizeLike>(op))
    return NodeKind::Dequantize;
  return isa<StatsOp>(op) ? NodeKind::Range : NodeKind::Op;
}

std::string roleOf(const ir::OpFacts *facts, unsigned index) {
  if (facts && ir::contains(facts->weights, index))
    return "weights";
  return facts && facts->bias && facts->bias.operand == index ? "bias" : "";
}

class GraphBuilder {
public:
  GraphBuilder(func::FuncOp function, const llvm::StringMap<Index> &graphIndices,
               SymbolTableCollection &symbols)
      : function_(function), table_(function), graphIndices_(graphIndices), symbols_(symbols) {}

  Graph build(const Job &job);
  Index tensorOf(Value value) const { return tensors_.lookup_or(value, none); }
  Value valueOf(Index tensor) const {
    const auto found =
        llvm::find_if(tensors_, [&](const auto &entry) { return entry.second == tensor; });
    return found == tensors_.end() ? nullptr : found->first;
  }

private:
  Index addTensor(Value value, Index producer);
  Node &addNode(ir::OpId id, NodeKind kind, std::string type, ValueRange inputs,
                ValueRange outputs);
  const std::vector<Index> &calleesIn(Attribute options);
  void addOp(Operation *op);
  Precision precisionOfNode(const Node &node) const;

  func::FuncOp function_;
  ir::TensorTable table_;
  const llvm::StringMap<Index> &graphIndices_;
  SymbolTableCollection &symbols_;
  DenseMap<Value, Index> tensors_;
  DenseMap<Attribute, std::vector<Index>> calleesByOptions_;
  Graph graph_;
};

Index GraphBuilder::addTensor(Value value, Index producer) {
  const auto index = static_cast<Index>(graph_.tensors.size());
  tensors_[value] = index;
  Tensor &tensor = graph_.tensors.emplace_back();
  if (const int entry = table_.indexOf(value); entry >= 0)
    tensor.name = printable(table_.entries()[entry].name);
  tensor.type = ir::elementTypeOf(value.getType()).value_or(ElementType::Variant);
  tensor.shape = ir::shapeOf(value.getType());
  tensor.params = ir::paramsOf(value);
  tensor.properties = propertiesOf(value);
  if (tensor.params && !ir::quantizedTypeOf(value.getType()))
    tensor.paramsFault = quant::faultIn(*tensor.params, tensor.shape);
  tensor.precision = precisionOf(tensor);
  tensor.range = ir::recordedRangeOf(value);
  tensor.producer = producer;
  if (const ElementsAttr data = ir::constantAttrOf(value)) {
    tensor.constant = index;
    tensor.byteCount = ir::byteCountOf(data).value_or(0);
  }
  return index;
}

Precision GraphBuilder::precisionOfNode(const Node &node) const {
  Precision ofInputs = Precision::Other;
  bool hasIntegerWeights = false;
  for (const Port &input : node.inputs) {
    if (input.tensor == none)
      continue;
    const Tensor &tensor = graph_.tensors[input.tensor];
    if (ofInputs == Precision::Other)
      ofInputs = tensor.precision;
    hasIntegerWeights |= input.role == "weights" && tensor.params;
  }
  const Precision ofResult =
      node.outputs.empty() ? Precision::Other : graph_.tensors[node.outputs.front()].precision;
  if (node.kind == NodeKind::Dequantize || ofResult == Precision::Other)
    return ofInputs;
  return ofResult == Precision::Float32 && hasIntegerWeights ? Precision::Hybrid : ofResult;
}

Node &GraphBuilder::addNode(ir::OpId id, NodeKind kind, std::string type, ValueRange inputs,
                            ValueRange outputs) {
  const auto index = static_cast<Index>(graph_.nodes.size());
  Node &node = graph_.nodes.emplace_back(Node{id.self, id.origin, kind, std::move(type)});
  node.inputs.reserve(inputs.size());
  for (const Value input : inputs) {
    const Index tensor = tensorOf(input);
    node.inputs.push_back({tensor, ""});
    if (tensor == none)
      continue;
    std::vector<Index> &consumers = graph_.tensors[tensor].consumers;
    if (consumers.empty() || consumers.back() != index)
      consumers.push_back(index);
  }
  for (const Value output : outputs)
    if (!isa<NoneType>(output.getType()))
      node.outputs.push_back(addTensor(output, index));
  const Index named = kind == NodeKind::Output
                          ? node.inputs.front().tensor
                          : (node.outputs.empty() ? none : node.outputs.front());
  if (named != none)
    node.name = graph_.tensors[named].name;
  node.precision = precisionOfNode(node);
  return node;
}

const std::vector<Index> &GraphBuilder::calleesIn(Attribute options) {
  const auto [known, isNew] = calleesByOptions_.try_emplace(options);
  std::vector<Index> &callees = known->second;
  if (isNew)
    options.walk([&](FlatSymbolRefAttr callee) {
      if (const auto found = graphIndices_.find(callee.getValue()); found != graphIndices_.end())
        callees.push_back(found->second);
    });
  return callees;
}

void GraphBuilder::addOp(Operation *op) {
  const NodeKind kind = kindOf(op);
  Node &node = addNode(ir::idOf(op->getLoc()), kind,
                       kind == NodeKind::Range ? "RANGE" : printable(ir::displayName(op)),
                       op->getOperands(), op->getResults());
  const ir::OpFacts *facts = ir::factsOf(op);
  for (auto [index, input] : llvm::enumerate(node.inputs))
    input.role = roleOf(facts, index);
  node.precision = precisionOfNode(node);
  node.options = optionsOf(op, symbols_);
  if (const auto activation = op->getAttrOfType<StringAttr>("fused_activation_function");
      activation && activation != "NONE")
    node.activation = printable(activation.getValue());
  if (Attribute options = op->getPropertiesAsAttribute(); options && kind == NodeKind::Op)
    node.callees = calleesIn(options);

  if (kind == NodeKind::Op)
    return;
  Tensor &source = graph_.tensors[node.inputs.front().tensor];
  Tensor &result = graph_.tensors[node.outputs.front()];
  if (auto stats = dyn_cast<StatsOp>(op)) {
    source.range = result.range = stats.range();
  } else {
    result.constant = source.constant;
    node.castsConstant = source.constant != none;
  }
}

Graph GraphBuilder::build(const Job &job) {
  graph_.name = printable(function_.getName());
  const size_t tensorCount = table_.entries().size();
  graph_.tensors.reserve(tensorCount);
  graph_.nodes.reserve(
      function_.getNumArguments() + function_.getNumResults() +
      llvm::count_if(function_.getOps(), [](Operation &op) { return op.getNumOperands() > 0; }));
  tensors_.reserve(tensorCount);
  for (const BlockArgument input : function_.getArguments())
    if (!isa<NoneType>(input.getType()))
      addNode(ir::idOf(input.getLoc()), NodeKind::Input, "INPUT", {}, input);
  Block &body = function_.front();
  for (Operation &op : body.without_terminator()) {
    job.throwIfCancelled();
    if (ir::isOperator(&op) || isa<StatsOp>(op))
      addOp(&op);
    else if (!isa<ir::tfl::NoValueOp>(op))
      addTensor(op.getResult(0), none);
  }
  const uint32_t firstId = ir::idOf(body.getTerminator()->getLoc()).self;
  for (OpOperand &output : body.getTerminator()->getOpOperands())
    if (tensorOf(output.get()) != none)
      addNode({firstId + output.getOperandNumber(), 0}, NodeKind::Output, "OUTPUT", output.get(),
              {});
  findChains(graph_);
  return std::move(graph_);
}

Signature describeSignature(ir::Signature &stored, Index graphIndex, Graph *graph,
                            const GraphBuilder *builder) {
  Signature signature{printable(stored.key), graphIndex, {}, {}};
  auto bind = [&](ArrayRef<ir::Signature::Binding> bindings, ValueRange ports,
                  std::vector<Signature::Binding> &described) {
    for (const ir::Signature::Binding &binding : bindings) {
      const Index tensor = binding.position < 0 ? none : builder->tensorOf(ports[binding.position]);
      described.push_back({printable(binding.name), tensor});
      if (tensor != none)
        graph->tensors[tensor].properties.push_back(
            {"name in " + signature.key, described.back().name});
    }
  };
  func::FuncOp function = stored.function;
  bind(stored.inputs, function ? function.getArguments() : ValueRange(), signature.inputs);
  bind(stored.outputs, function ? function.front().getTerminator()->getOperands() : ValueRange(),
       signature.outputs);
  return signature;
}

} // namespace

Snapshot takeSnapshot(ModuleOp module, const Job &job) {
  const CancelScope cancellable(job);
  Snapshot result;
  std::vector<func::FuncOp> functions = ir::subgraphsOf(module);
  llvm::StringMap<Index> graphIndices;
  for (auto [index, function] : llvm::enumerate(functions))
    graphIndices[function.getName()] = static_cast<Index>(index);

  SymbolTableCollection symbols;
  std::vector<GraphBuilder> builders;
  builders.reserve(functions.size());
  for (const func::FuncOp function : functions) {
    const Graph &graph = result.graphs.emplace_back(
        builders.emplace_back(function, graphIndices, symbols).build(job));
    result.totals.chains += graph.chains.size();
    result.totals.ops += llvm::count_if(graph.nodes, [](const Node &node) {
      return node.kind == NodeKind::Op || isCast(node.kind);
    });
  }
  for (ir::Signature &stored : ir::signaturesOf(module)) {
    const Index index = stored.function ? graphIndices.at(stored.function.getName()) : none;
    result.signatures.push_back(describeSignature(stored, index,
                                                  index == none ? nullptr : &result.graphs[index],
                                                  index == none ? nullptr : &builders[index]));
  }
  job.throwIfCancelled();
  result.properties = propertiesOf(module);
  result.totals.constantBytes = ir::constantBytesIn(module);
  return result;
}

Value valueOfTensor(ModuleOp module, Index graph, Index tensor) {
  const std::vector<func::FuncOp> functions = ir::subgraphsOf(module);
  if (graph < 0 || graph >= std::ssize(functions))
    return nullptr;
  const llvm::StringMap<Index> noCallees;
  SymbolTableCollection symbols;
  GraphBuilder builder(functions[graph], noCallees, symbols);
  builder.build({});
  return builder.valueOf(tensor);
}

} // namespace quantlens::session
