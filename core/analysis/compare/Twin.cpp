#include "core/analysis/compare/Twin.h"

#include "core/analysis/compare/RealValues.h"

#include <cmath>

namespace quantlens::analysis {
namespace {

constexpr const char *activationOption = "fused_activation_function";

/// Converters drop a ReLU whose work the result's range does. Without it the twin would be
/// another network.
void restoreActivation(exec::Op &op, const exec::Program &program) {
  static constexpr std::string_view canFuse[] = {
      "ADD", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "MUL", "SUB", "TRANSPOSE_CONV"};
  if (!llvm::is_contained(canFuse, op.name) || op.outputs.size() != 1 ||
      op.options.text(activationOption, "NONE") != "NONE")
    return;
  const std::optional<quant::Params> &params = program.tensors[op.outputs.front()].params;
  if (!params || params->scales.size() != 1 || params->range().min != 0)
    return;
  const bool endsAtSix = std::abs(params->range().max - 6) <= params->scales.front();
  op.options.add(activationOption, endsAtSix ? "RELU6" : "RELU");
}

void dequantize(exec::TensorInfo &tensor, exec::BufferPool &pool) {
  if (tensor.isVariable && tensor.value)
    tensor.value = exec::Tensor::zeros(ElementType::Float32, tensor.value.shape());
  else if (tensor.value)
    tensor.value = realValuesOf(tensor.value, tensor, pool);
  tensor.type = ElementType::Float32;
  tensor.params.reset();
}

} // namespace

PlainModel dequantizedTwinOf(PlainModel model) {
  exec::Program &program = model.program;
  for (exec::Function &function : program.functions)
    for (exec::Op &op : function.ops)
      restoreActivation(op, program);

  exec::BufferPool pool;
  for (exec::TensorInfo &tensor : program.tensors)
    if (tensor.params)
      dequantize(tensor, pool);

  const auto isFloat32 = [&](TensorId id) {
    return program.tensors[id].type == ElementType::Float32;
  };
  for (exec::Function &function : program.functions)
    for (exec::Op &op : function.ops)
      if (isCast(op) && isFloat32(op.inputs.front()) && isFloat32(op.outputs.front()))
        op = {std::string(exec::rangeOpName), op.inputs, op.outputs};
  return model;
}

} // namespace quantlens::analysis
