#include "core/tuning/Network.h"

#include "core/exec/Interpreter.h"
#include "core/quant/Values.h"

#include <llvm/ADT/IntEqClasses.h>

#include <numeric>

namespace quantlens::tuning {
using exec::noTensor;
using exec::Op;

namespace {

/// Larger constants that several ops share stay shared, and so as they are.
constexpr int64_t largestCopiedConstant = 4096;

void removeRangeOpsAndFuse(exec::Program &program, std::vector<Layer> &layers) {
  std::vector<TensorId> sources(program.tensors.size());
  std::iota(sources.begin(), sources.end(), 0);
  const auto resolve = [&](std::vector<TensorId> &tensors) {
    for (TensorId &tensor : tensors)
      tensor = tensor == noTensor ? noTensor : sources[tensor];
  };
  exec::Function &graph = program.functions.front();
  std::vector<Op> ops;
  std::vector<Layer> kept;
  std::vector<size_t> producers(program.tensors.size());
  for (auto [position, op, layer] : llvm::enumerate(graph.ops, layers)) {
    resolve(op.inputs);
    if (op.name == exec::rangeOpName) {
      sources[op.outputs.front()] = op.inputs.front();
      continue;
    }
    if (layer.isFused) {
      const size_t producer = producers[op.inputs.front()];
      // A RELU after a RELU6 changes nothing.
      if (ops[producer].options.text("fused_activation_function") != "RELU6")
        ops[producer].options.add("fused_activation_function", op.name);
      ops[producer].outputs = op.outputs;
      kept[producer].positions.push_back(position);
      producers[op.outputs.front()] = producer;
      continue;
    }
    for (const TensorId output : op.outputs)
      producers[output] = ops.size();
    layer.positions = {position};
    ops.push_back(std::move(op));
    kept.push_back(layer);
  }
  resolve(graph.outputs);
  graph.ops = std::move(ops);
  layers = std::move(kept);
}

void cutAtState(Network &network, const exec::Plan &plan) {
  exec::Function &graph = network.program.functions.front();
  std::vector<Op> ops;
  std::vector<Layer> layers;
  for (const auto [step, layer] : llvm::zip_equal(plan.stepsOf(0), network.layers)) {
    if (!step.kernel->isStateful && step.op->callees.empty()) {
      ops.push_back(*step.op);
      layers.push_back(layer);
      continue;
    }
    llvm::append_range(graph.inputs, step.op->outputs);
    for (const TensorId input : step.op->inputs)
      if (input != noTensor && !plan.program().tensors[input].value &&
          !llvm::is_contained(graph.outputs, input))
        graph.outputs.push_back(input);
  }
  graph.ops = std::move(ops);
  network.layers = std::move(layers);
}

/// Converters merge equal constants, such as biases of zeros.
void linkTensors(Network &network) {
  std::vector<exec::TensorInfo> &tensors = network.program.tensors;
  for (auto [index, op] : llvm::enumerate(network.program.functions.front().ops)) {
    for (TensorId &input : op.inputs) {
      if (input == noTensor)
        continue;
      if (network.isFloatConstant(input) && !network.places[input].users.empty() &&
          tensors[input].value.count() <= largestCopiedConstant) {
        tensors.push_back(exec::TensorInfo(tensors[input]));
        network.places.push_back({.shape = network.places[input].shape});
        input = static_cast<TensorId>(tensors.size() - 1);
      }
      network.places[input].users.push_back(index);
    }
    for (const TensorId output : op.outputs)
      network.places[output].producer = index;
  }
}

void estimateWork(Network &network) {
  // In multiply-accumulates of a large convolution.
  constexpr double perElement = 8;
  constexpr double perOp = 60'000;
  const auto shapeOf = [&](TensorId id) { return exec::ShapeRef(network.places[id].shape); };
  double total = 0;
  for (size_t index = network.layers.size(); index-- > 0;) {
    const Op &op = network.graph().ops[index];
    Layer &layer = network.layers[index];
    layer.macs = macsOf(op, shapeOf);
    total += perOp + layer.macs * (op.name == "DEPTHWISE_CONV_2D" ? 4 : 1);
    for (const TensorId tensor : llvm::concat<const TensorId>(op.inputs, op.outputs))
      if (tensor != noTensor)
        total += perElement * exec::elementCount(shapeOf(tensor));
    layer.workToEnd = total;
  }
}

std::vector<TensorId> floatPortsIn(const Network &network, llvm::ArrayRef<TensorId> tensors,
                                   ir::PortSet ports) {
  std::vector<TensorId> chosen;
  for (const auto [index, tensor] : llvm::enumerate(tensors))
    if (tensor != noTensor && ir::contains(ports, index) &&
        network.program.tensors[tensor].type == ElementType::Float32)
      chosen.push_back(tensor);
  return chosen;
}

void findGroups(Network &network, llvm::ArrayRef<CalibratedProgram::Bounds> ranges) {
  const size_t count = network.places.size();
  std::vector<std::optional<quant::Range>> dictated(count);
  llvm::IntEqClasses classes(count);
  for (const auto [op, layer] : llvm::zip_equal(network.graph().ops, network.layers)) {
    if (!layer.facts || op.outputs.empty())
      continue;
    if (const ir::OpFacts::FixedOutput fixed = layer.facts->fixedInt8)
      dictated[op.outputs[0]] = quant::Params{{}, {fixed.scale}, {fixed.zeroPoint}}.range();
    const auto inputs = floatPortsIn(network, op.inputs, layer.facts->sameScale.operands);
    for (const TensorId output :
         floatPortsIn(network, op.outputs, layer.facts->sameScale.results)) {
      if (inputs.size() == 1 && network.isFloatConstant(inputs[0])) {
        const Tensor &table = network.program.tensors[inputs[0]].value;
        dictated[output] = quant::rangesOf({table.values(), table.shape()}, std::nullopt).front();
      } else if (inputs.size() == 1) {
        dictated[output] = dictated[inputs[0]];
      }
      // Beside other inputs, one with a dictated range is requantized.
      for (const TensorId input : inputs)
        if (!network.isFloatConstant(input) && (inputs.size() == 1 || !dictated[input]))
          classes.join(input, output);
    }
  }

  std::vector<std::optional<size_t>> groupOfClass(count);
  for (const CalibratedProgram::Bounds &bounds : ranges) {
    const TensorId tensor = bounds.tensor;
    if (network.opsAround(tensor).empty())
      continue;
    std::optional<size_t> &index = groupOfClass[classes.findLeader(tensor)];
    if (!index) {
      index = network.groups.size();
      network.groups.emplace_back();
    }
    Group &group = network.groups[*index];
    group.tensors.push_back(tensor);
    network.places[tensor].group = index;
    if (bounds.isGiven || dictated[tensor]) {
      group.calibrated = dictated[tensor].value_or(bounds.range);
      group.isFixed = true;
    } else if (!group.isFixed) {
      group.calibrated = {std::min(group.calibrated.min, bounds.range.min),
                          std::max(group.calibrated.max, bounds.range.max)};
    }
  }
}

} // namespace

Network::Network(CalibratedProgram calibrated, const std::vector<Tensor> &firstSample)
    : whole(std::move(calibrated.program)), layers(std::move(calibrated.layers)),
      places(whole.tensors.size()) {
  removeRangeOpsAndFuse(whole, layers);
  program = whole;
  for (auto [place, info] : llvm::zip_equal(places, whole.tensors))
    place.shape.assign(info.value.shape());
  const exec::Plan plan(whole);
  exec::Interpreter(plan).run(firstSample, [&](TensorId id, const Tensor &tensor) {
    places[id].shape.assign(tensor.shape());
  });
  isStateful = plan.isStateful();
  if (isStateful)
    cutAtState(*this, plan);
  linkTensors(*this);
  estimateWork(*this);
  findGroups(*this, calibrated.ranges);
}

int64_t Network::channelsOf(TensorId tensor) const {
  return places[tensor].shape.empty() ? 1 : places[tensor].shape.back();
}

llvm::SmallVector<size_t> Network::opsAround(TensorId tensor) const {
  llvm::SmallVector<size_t> ops(places[tensor].users.begin(), places[tensor].users.end());
  if (places[tensor].producer)
    ops.push_back(*places[tensor].producer);
  return ops;
}

bool Network::isFloatConstant(TensorId tensor) const {
  if (tensor == noTensor)
    return false;
  const exec::TensorInfo &info = program.tensors[tensor];
  return info.value && info.value.count() > 0 && !info.isVariable &&
         info.type == ElementType::Float32;
}

bool Network::isOwnConstant(TensorId tensor) const {
  return isFloatConstant(tensor) && places[tensor].users.size() == 1;
}

double macsOf(const Op &op, llvm::function_ref<exec::ShapeRef(TensorId)> shapeOf) {
  if (op.inputs.size() < 2 || op.outputs.size() != 1 || op.inputs[1] == noTensor)
    return 0;
  const auto countOf = [&](TensorId id) {
    return static_cast<double>(exec::elementCount(shapeOf(id)));
  };
  const exec::ShapeRef weights = shapeOf(op.inputs[1]);
  if (weights.size() < 2 || countOf(op.inputs[1]) == 0)
    return 0;
  const double results = countOf(op.outputs[0]);
  if (op.name == "CONV_2D" || op.name == "FULLY_CONNECTED")
    return results * countOf(op.inputs[1]) / weights.front();
  if (op.name == "DEPTHWISE_CONV_2D" || op.name == "CONV_3D")
    return results * countOf(op.inputs[1]) / weights.back();
  if (op.name == "TRANSPOSE_CONV")
    return countOf(op.inputs[2]) * countOf(op.inputs[1]) / weights.back();
  if (op.name == "BATCH_MATMUL")
    return results * weights[weights.size() - (op.options.flag("adj_y") ? 1 : 2)];
  return 0;
}

} // namespace quantlens::tuning
