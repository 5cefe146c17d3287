#pragma once

#include "core/exec/Interpreter.h"

#include <random>

namespace quantlens::exec {

inline Tensor tensorOf(ShapeRef shape, const std::vector<double> &values,
                       ElementType type = ElementType::Float32) {
  Tensor tensor = Tensor::allocate(type, shape);
  const ElementType held = type == ElementType::Resource ? ElementType::Int32 : type;
  convertElements(ElementType::Float64, values.data(), held, tensor.writable(), values.size());
  return tensor;
}

inline Tensor integerList(const std::vector<double> &values) {
  return tensorOf({std::ssize(values)}, values, ElementType::Int32);
}

inline Tensor randomFloats(std::mt19937 &random, ShapeRef shape, double reach = 1) {
  std::vector<double> values(elementCount(shape));
  for (double &value : values)
    value = std::uniform_real_distribution(-reach, reach)(random);
  return tensorOf(shape, values);
}

inline std::vector<double> valuesOf(const Tensor &tensor) {
  std::vector<double> values(tensor.count());
  convertElements(tensor.type(), tensor.data(), ElementType::Float64, values.data(), values.size());
  return values;
}

/// Builds a program by hand. Tensors are named "t0", "t1" and so on.
struct ProgramBuilder {
  TensorId add(TensorInfo info) {
    info.name = "t" + std::to_string(program.tensors.size());
    program.tensors.push_back(std::move(info));
    return static_cast<TensorId>(program.tensors.size() - 1);
  }

  TensorId input(TensorInfo info = {}) {
    return function().inputs.emplace_back(add(std::move(info)));
  }
  TensorId constant(const Tensor &value) { return add({.type = value.type(), .value = value}); }

  /// Its result becomes the function's output.
  TensorId op(std::string name, std::vector<TensorId> inputs, Options options = {},
              TensorInfo result = {}) {
    function().outputs = {add(std::move(result))};
    function().ops.push_back(
        {std::move(name), std::move(inputs), function().outputs, std::move(options)});
    return function().outputs.front();
  }

  /// The one that is being built: the last.
  Function &function() { return program.functions.back(); }

  Tensor run(std::vector<Tensor> inputs) const {
    return Interpreter(Plan(program)).run(std::move(inputs)).front();
  }

  Program program{{}, {Function()}};
};

/// The first operand is the program's input, and the others are constants.
inline Tensor runOp(std::string name, const std::vector<Tensor> &operands, Options options = {}) {
  ProgramBuilder builder;
  std::vector<TensorId> ids{builder.input({.type = operands[0].type()})};
  for (const Tensor &operand : llvm::drop_begin(operands))
    ids.push_back(builder.constant(operand));
  builder.op(std::move(name), ids, std::move(options), {.type = operands[0].type()});
  return builder.run({operands[0]});
}

} // namespace quantlens::exec
