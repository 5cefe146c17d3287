#include "core/tuning/Candidate.h"

#include "core/quant/Ranges.h"
#include "core/quant/Values.h"

namespace quantlens::tuning {

Grid Grid::of(quant::Range range, int bits) {
  const quant::Params params = quant::paramsForCalibratedRange(range, bits, /*isSigned=*/true);
  return {static_cast<float>(params.range().min), static_cast<float>(params.range().max),
          static_cast<float>(params.scales.front())};
}

void Grid::apply(const Tensor &values, Tensor &rounded) const {
  // Locals and this way of rounding let the compiler use vector instructions.
  constexpr float rounder = 0x1.8p23F;
  const auto [lowest, highest, size] = *this;
  const float *from = values.data();
  float *to = rounded.writable();
  const int64_t count = values.count();
  for (int64_t index = 0; index < count; ++index)
    to[index] = std::min(highest, std::max(lowest, from[index]));
  if (size == 0)
    return;
  const float reciprocal = 1 / size;
  for (int64_t index = 0; index < count; ++index)
    to[index] = (to[index] * reciprocal + rounder - rounder) * size;
}

Candidate::Candidate(const Network &network) : network(&network) {
  for (const Layer &layer : network.layers)
    precisions.push_back(layer.facts ? layer.precision : Precision::Float);
  for (const Group &group : network.groups)
    ranges.push_back(group.calibrated);
  wideRanges = ranges;
}

Precision Candidate::precisionOf(TensorId tensor) const {
  Precision narrowest = Precision::Float;
  for (const size_t op : network->opsAround(tensor))
    narrowest = std::min(narrowest, precisions[op]);
  return narrowest;
}

quant::Range Candidate::rangeOf(TensorId tensor) const {
  return (precisionOf(tensor) == Precision::Int16 ? wideRanges
                                                  : ranges)[*network->places[tensor].group];
}

std::optional<Grid> Candidate::gridOf(TensorId tensor) const {
  const Precision precision = precisionOf(tensor);
  if (!network->places[tensor].group || precision == Precision::Float)
    return std::nullopt;
  return Grid::of(rangeOf(tensor), precision == Precision::Int16 ? 16 : 8);
}

const Tensor &Candidate::exactValueOf(TensorId constant) const {
  const auto found = equalised.find(constant);
  return found == equalised.end() ? network->program.tensors[constant].value : found->second;
}

const Tensor &Candidate::valueOf(TensorId constant) const {
  const auto found = fitted.find(constant);
  return found == fitted.end() || precisionOf(constant) == Precision::Float ? exactValueOf(constant)
                                                                            : found->second;
}

std::optional<quant::Params> Candidate::paramsFor(size_t op, size_t operand,
                                                  const Tensor &values) const {
  const Layer &layer = network->layers[op];
  if (precisions[op] == Precision::Float ||
      !network->isFloatConstant(network->graph().ops[op].inputs[operand]) ||
      (layer.facts->bias && layer.facts->bias.operand == operand) ||
      ir::contains(layer.facts->sameScale.operands, operand))
    return std::nullopt;
  const quant::FloatTensor tensor{values.values(), values.shape()};
  if (!ir::contains(layer.facts->weights, operand)) {
    const bool isWide = precisions[op] == Precision::Int16;
    return quant::paramsForConstant(tensor, quant::storageFor(isWide ? 16 : 8, true, isWide), {});
  }
  const int axis = layer.facts->weightAxis;
  return quant::paramsForConstant(tensor, quant::storageFor(layer.weightBits, true, true),
                                  layer.perAxis && axis >= 0 ? std::optional(axis) : std::nullopt);
}

exec::Program Candidate::exactProgram() const {
  exec::Program program = network->program;
  for (const auto &[constant, value] : equalised)
    program.tensors[constant].value = value;
  return program;
}

exec::Program Candidate::roundedProgram() const {
  exec::Program program = network->program;
  for (const auto [index, op] : llvm::enumerate(network->graph().ops)) {
    for (const auto [operand, constant] : llvm::enumerate(op.inputs)) {
      if (!network->isFloatConstant(constant))
        continue;
      Tensor value = valueOf(constant);
      if (const std::optional<quant::Params> params = paramsFor(index, operand, value)) {
        const Bytes stored = quant::quantizeValues({value.values(), value.shape()}, *params);
        value = Tensor(value.type(), value.shape(),
                       quant::dequantizeValues(stored, value.shape(), *params));
      }
      program.tensors[constant].value = std::move(value);
    }
  }
  return program;
}

Tensor copyOf(const Tensor &tensor) {
  return {tensor.type(), tensor.shape(), Bytes::copyOf(tensor.bytes().span())};
}

} // namespace quantlens::tuning
