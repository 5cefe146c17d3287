#include "core/passes/QuantizeLstm.h"

#include "core/ir/Casts.h"
#include "core/ir/LastingNames.h"
#include "core/ir/OpId.h"
#include "core/ir/OpVersion.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Quantizable.h"
#include "core/passes/Reencode.h"
#include "core/passes/SameScale.h"
#include "core/quant/Bias.h"
#include "core/support/Error.h"

namespace quantlens::passes {
using namespace mlir;

namespace {

// The operands. Each of the first three starts a run of one for each gate.
constexpr unsigned inputWeights = 1;
constexpr unsigned recurrentWeights = 5;
constexpr unsigned biases = 12;
constexpr unsigned outputState = 18;
constexpr unsigned cellState = 19;
constexpr unsigned gateCount = 4;

bool isAbsent(Value operand) {
  return isa<NoneType>(operand.getType());
}

bool isPlainOperand(OpOperand &operand) {
  const unsigned index = operand.getOperandNumber();
  const Value value = operand.get();
  if (index == 0)
    return ir::isFloat32(value.getType());
  if (index == outputState || index == cellState) {
    const Value state = originOf(value);
    return state.getDefiningOp<ir::tfl::TensorOp>() && ir::isFloat32(state.getType()) &&
           state.hasOneUse() && value.hasOneUse() && !ir::extraOf(state, ir::extra::initialData);
  }
  if (index >= recurrentWeights + gateCount && (index < biases || index >= biases + gateCount))
    return isAbsent(value);
  const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(value);
  return constant && !quant::firstUnbounded(constant->tensor().values);
}

bool isInt8(Value value) {
  return value && ir::elementTypeOf(value.getType()) == ElementType::Int8 &&
         !ir::paramsOf(value)->axis;
}

/// The kernel needs a power of two. Without a clip, a cell saturates at 32, far past tanh's bend.
quant::Params cellParamsOf(Operation *op) {
  const auto clip = op->getAttrOfType<FloatAttr>("cell_clip");
  const double reach =
      clip && clip.getValueAsDouble() > 0 ? std::clamp(clip.getValueAsDouble(), 1.0, 64.0) : 32;
  return {quant::Storage::of(16, /*isSigned=*/true),
          {std::exp2(std::ceil(std::log2(reach)) - 15)},
          {0}};
}

void quantizeGate(Operation *op, unsigned gate, const quant::Params &input) {
  auto fit = [&](unsigned index) {
    return quant::paramsForConstant(ir::floatConstantOf(op->getOperand(index))->tensor(),
                                    quant::Storage::of(8, true, true), std::nullopt);
  };
  quant::Params weights = fit(inputWeights + gate);
  quant::Params bias = *quant::paramsForBias(input, weights, 0);
  quant::guardBiasOverflow(ir::floatConstantOf(op->getOperand(biases + gate))->tensor().values,
                           input, weights, bias);
  reencodeConstant(op->getOpOperand(inputWeights + gate), weights);
  reencodeConstant(op->getOpOperand(recurrentWeights + gate), fit(recurrentWeights + gate));
  reencodeConstant(op->getOpOperand(biases + gate), bias);
}

void setState(OpOperand &operand, const quant::Params &params) {
  const Value before = operand.get();
  operand.set(originOf(before));
  eraseIfUnread(before);
  setEncoding(operand.get(), params);
}

/// The kernel reads the hidden state's type from the last of five tensors that hold no data.
void addIntermediates(Operation *op, const quant::Params &hidden) {
  uint32_t index = 0;
  ir::forEachValue(op->getParentOfType<func::FuncOp>(), [&](Value value) {
    if (const ir::tfl::TensorInfoAttr info = ir::infoOf(value))
      index = std::max(index, info.getIndex() + 1);
  });
  OpBuilder builder(op);
  SmallVector<int32_t> indices;
  for (const StringRef part : {"input_gate", "forget_gate", "cell_gate", "output_gate", "hidden"}) {
    auto tensor = ir::tfl::TensorOp::create(builder, ir::derivedFrom(op->getLoc()),
                                            RankedTensorType::get({0}, builder.getF32Type()));
    tensor->setAttr(ir::attr::pinned, builder.getUnitAttr());
    const std::string name = formatted("{0}/{1}", ir::sourceNameOf(op->getResult(0)), part);
    ir::setInfo(tensor, ir::tfl::TensorInfoAttr::get(op->getContext(), index, name, nullptr));
    if (part == "hidden")
      setEncoding(tensor, hidden);
    indices.push_back(static_cast<int32_t>(index++));
  }
  NamedAttrList fields(op->getAttrOfType<DictionaryAttr>(ir::attr::operatorFields));
  fields.set("intermediates", builder.getDenseI32ArrayAttr(indices));
  op->setAttr(ir::attr::operatorFields, fields.getDictionary(op->getContext()));
}

} // namespace

bool isPlainLstm(Operation *op) {
  const ir::OpFacts *facts = ir::factsOf(op);
  if (!facts || facts->builtin != "UNIDIRECTIONAL_SEQUENCE_LSTM" || isMarkedToStayFloat(op) ||
      op->getNumOperands() <= cellState || op->getNumResults() != 1)
    return false;
  const auto activation = op->getAttrOfType<StringAttr>("fused_activation_function");
  const auto isDiagonal = op->getAttrOfType<BoolAttr>("diagonal_recurrent_tensors");
  return activation && activation == "TANH" && !(isDiagonal && isDiagonal.getValue()) &&
         llvm::all_of(op->getOpOperands(), isPlainOperand);
}

void quantizeLstm(Operation *op) {
  const Value before = op->getOperand(0);
  const Value input = ir::dequantizedFrom(before);
  ir::QuantizeLike quantize = ir::soleQuantizerOf(op->getResult(0));
  if (!isInt8(input) || !quantize || !isInt8(quantize.output())) {
    keepFloat(op, "its input or its output has no int8 range");
    return ir::recordStep(op->getContext(), "keep float", op->getLoc());
  }
  const quant::Params hidden = *ir::paramsOf(quantize.output());
  for (unsigned gate = 0; gate < gateCount; ++gate)
    quantizeGate(op, gate, *ir::paramsOf(input));
  setState(op->getOpOperand(outputState), hidden);
  setState(op->getOpOperand(cellState), cellParamsOf(op));
  addIntermediates(op, hidden);
  const std::array touched = {op->getLoc(), before.getLoc(), quantize.getLoc()};
  op->setOperand(0, input);
  eraseIfUnread(before);
  setEncoding(op->getResult(0), hidden);
  quantize.output().replaceAllUsesWith(op->getResult(0));
  quantize.erase();
  ir::updateVersion(op);
  ir::recordStep(op->getContext(), "quantize lstm", touched);
}

} // namespace quantlens::passes
