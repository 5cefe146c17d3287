#include "core/exec/Interpreter.h"
#include "core/exec/Kernel.h"

namespace quantlens::exec {

const Tensor &Call::input(size_t index) const {
  static const Tensor leftOut;
  if (index >= inputCount() || op_.inputs[index] == noTensor)
    return leftOut;
  return interpreter_.values_[op_.inputs[index]];
}

std::vector<Tensor> Call::inputs() const {
  std::vector<Tensor> all;
  all.reserve(inputCount());
  for (size_t index = 0; index < inputCount(); ++index)
    all.push_back(input(index));
  return all;
}

const TensorInfo &Call::inputInfo(size_t index) const {
  return interpreter_.infoOf(op_.inputs[index]);
}

const TensorInfo &Call::outputInfo(size_t index) const {
  return interpreter_.infoOf(op_.outputs[index]);
}

bool Call::isConstant(size_t index) const {
  return interpreter_.plan_.isConstant(op_.inputs[index]);
}

Tensor &Call::allocate(ShapeRef shape, size_t index) {
  return interpreter_.values_[op_.outputs[index]] = scratch(outputInfo(index).type, shape);
}

void Call::setOutput(Tensor tensor, size_t index) {
  interpreter_.assign(op_.outputs[index], std::move(tensor));
}

Tensor Call::scratch(ElementType type, ShapeRef shape) {
  return interpreter_.pool_.allocate(type, shape);
}

void Call::updateVariable(size_t index, Tensor tensor) {
  if (!inputInfo(index).isVariable)
    fail("it keeps its state in '{0}', which is not a variable", printable(inputInfo(index).name));
  interpreter_.assign(op_.inputs[index], std::move(tensor));
}

State &Call::state() {
  return interpreter_.state_;
}

size_t Call::callee(std::string_view option) const {
  for (const auto &[name, function] : op_.callees)
    if (name == option)
      return function;
  fail("its option {0} names no subgraph", option);
}

std::vector<Tensor> Call::invoke(size_t function, std::vector<Tensor> arguments) {
  return interpreter_.invoke(function, std::move(arguments));
}

} // namespace quantlens::exec
