#include "core/passes/Quantizable.h"

#include "core/ir/Constants.h"
#include "core/ir/OpVersion.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Marks.h"
#include "core/quant/Bias.h"
#include "core/quant/Multiplier.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <map>

namespace quantlens::passes {
using namespace mlir;
using ir::OpFacts;

namespace {

constexpr llvm::StringLiteral notQuantizable = "not_quantizable";

/// True for a constant, also behind Q and DQ.
bool isFixed(Value value) {
  while (isa_and_present<ir::QuantizeLike, ir::DequantizeLike>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return ir::constantAttrOf(value) != nullptr;
}

std::string whyNotOperand(const OpFacts &facts, unsigned index, Value operand) {
  if (ir::paramsOf(operand))
    return "it reads quantized weights with float activations";
  if (!ir::isFloat32(operand.getType()))
    return {};
  if (ir::constantAttrOf(operand) && !ir::denseBytesOf(operand))
    return formatted("its operand {0} is sparse, elided or of the wrong size", index);
  if (facts.bias && facts.bias.operand == index && !isFixed(operand))
    return "its bias is not a constant";
  const auto shape = ir::shapeOf(operand.getType());
  if (ir::contains(facts.weights, index) && shape && facts.weightAxis >= std::ssize(*shape))
    return "its weights have too few dimensions";
  return {};
}

using Ports = SmallVector<std::optional<quant::Params>>;

Ports paramsOf(TypeRange types) {
  Ports ports;
  for (const Type type : types) {
    const ir::QuantizedType quantized = ir::quantizedTypeOf(type);
    ports.push_back(quantized ? std::optional(ir::paramsOf(quantized)) : std::nullopt);
  }
  return ports;
}

std::string whyNotWeights(const OpFacts &facts, const quant::Params &weights) {
  if (weights.axis && (*weights.axis != facts.weightAxis || !weights.storage.isSigned))
    return "its weights' scales do not run along its output channels";
  if (facts.bias && weights.storage.isSigned &&
      llvm::any_of(weights.zeroPoints, [](int64_t zeroPoint) { return zeroPoint != 0; }))
    return "its weights have a zero point other than 0";
  return {};
}

/// The kernel adds the stored bias to its accumulator, whatever scale the bias claims.
std::string whyNotBias(const OpFacts &facts, const Ports &operands) {
  const OpFacts::Bias &ports = facts.bias;
  if (!ports || ports.operand >= operands.size() || !operands[ports.operand] ||
      !operands[ports.input] || !operands[ports.weights])
    return {};
  const quant::Params &bias = *operands[ports.operand];
  const auto needed = quant::paramsForBias(*operands[ports.input], *operands[ports.weights], 0);
  if (bias.storage.bits != 32 || !needed || !quant::haveCloseScales(bias, *needed))
    return "its bias is not 32 bits at its input's scale times its weights'";
  return {};
}

std::string whyRescaleFails(const OpFacts &facts, const Ports &operands, const Ports &results) {
  if (operands.size() != 2 || results.size() != 1 || !operands[0] || !operands[1] || !results[0])
    return {};
  if (results[0]->scales[0] > quant::abortingOutputScale(facts.builtin, operands[0]->scales[0],
                                                         operands[1]->scales[0],
                                                         results[0]->storage.bits))
    return {};
  return formatted("its output's scale of {0} is so far below its inputs' that the runtime would "
                   "abort",
                   formatNumber(results[0]->scales[0], 3));
}

} // namespace

bool isFloatOperator(Operation *op) {
  return ir::isOperator(op) && !isa<ir::QuantizeLike, ir::DequantizeLike>(op) &&
         (llvm::any_of(op->getOperandTypes(), ir::isFloat32) ||
          llvm::any_of(op->getResultTypes(), ir::isFloat32));
}

bool hasQuantizedOps(ModuleOp module) {
  // Converters write a scale of 0 for plain integers.
  auto isQuantized = [](Value value) {
    const std::optional<quant::Params> params = ir::paramsOf(value);
    return params && params->scales != std::vector{0.0};
  };
  return module
      .walk([&](Operation *op) {
        return ir::factsOf(op) && !isa<ir::QuantizeLike, ir::DequantizeLike>(op) &&
                       llvm::any_of(op->getOperands(), isQuantized)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

std::string whyOptionsNeedFloat(Operation *op) {
  if (const auto activation = op->getAttrOfType<StringAttr>("fused_activation_function");
      activation && (activation == "TANH" || activation == "SIGN_BIT"))
    return formatted("integer kernels ignore its fused {0}", activation.getValue());
  return {};
}

void fitOptionsToTypes(Operation *op) {
  const std::string_view builtin = ir::factsOf(op)->builtin;
  // By default, scales that happen to be powers of two select a kernel that refuses most of them.
  if ((builtin == "ADD" || builtin == "SUB") && op->getNumResults() == 1 &&
      ir::elementTypeOf(op->getResult(0).getType()) == ElementType::Int16)
    op->setAttr("pot_scale_int16", BoolAttr::get(op->getContext(), false));
  ir::updateVersion(op);
}

std::string whyNotQuantizable(Operation *op, int activationBits) {
  const OpFacts *facts = ir::factsOf(op);
  if (!isFloatOperator(op))
    return "it is not a float op";
  if (isMarkedToStayFloat(op))
    return "it is marked to stay so";
  activationBits = marks::activationBitsOf(op, activationBits);
  const ir::Support support =
      !facts ? ir::Support::None : (activationBits > 8 ? facts->int16 : facts->int8);
  if (support == ir::Support::None)
    return formatted("the runtime has no int{0} kernel for it", activationBits);
  if (support == ir::Support::Declared)
    return formatted("QuantLens has no int{0} rules for it that the runtime follows",
                     activationBits);
  if (std::string reason = whyOptionsNeedFloat(op); !reason.empty())
    return reason;
  for (const auto [index, operand] : llvm::enumerate(op->getOperands()))
    if (std::string reason = whyNotOperand(*facts, index, operand); !reason.empty())
      return reason;
  return {};
}

const OpFacts *constraintsIfQuantizable(Operation *op, int activationBits) {
  return whyNotQuantizable(op, activationBits).empty() ? ir::factsOf(op) : nullptr;
}

SmallVector<OpOperand *> weightsOf(Operation *op) {
  SmallVector<OpOperand *> weights;
  if (const OpFacts *facts = ir::factsOf(op))
    for (OpOperand &operand : op->getOpOperands())
      if (ir::contains(facts->weights, operand.getOperandNumber()) &&
          !isa<NoneType>(operand.get().getType()))
        weights.push_back(&operand);
  return weights;
}

bool takesInt4Weights(const OpFacts &facts, int activationBits) {
  // The others accept them too, but then read each byte as one weight.
  return facts.builtin == "CONV_2D" ||
         (facts.builtin == "FULLY_CONNECTED" && activationBits != 16) ||
         (facts.builtin == "DEPTHWISE_CONV_2D" && activationBits == 8);
}

void requireWeightBits(int bits) {
  if (bits != 8 && bits != 4)
    fail("weight-bits must be 8 or 4; it is {0}", bits);
}

bool padsForMaxPool(Operation *op) {
  auto is = [](Operation *candidate, StringRef builtin) {
    const OpFacts *facts = ir::factsOf(candidate);
    return facts && builtin == StringRef(facts->builtin);
  };
  auto pools = [&](Operation *user) {
    return is(user, "MAX_POOL_2D") || (isa<ir::quantfork::StatsOp>(user) &&
                                       llvm::all_of(user->getUsers(), [&](Operation *next) {
                                         return is(next, "MAX_POOL_2D");
                                       }));
  };
  if (!is(op, "PADV2") || op->getNumOperands() != 3 || !llvm::all_of(op->getUsers(), pools))
    return false;
  const std::optional<ir::FloatConstant> value = ir::floatConstantOf(op->getOperand(2));
  return value && value->tensor().values.size() == 1 && value->tensor().values[0] < 0;
}

std::string whyKernelRefuses(const OpFacts &facts, TypeRange operandTypes, TypeRange resultTypes) {
  const Ports operands = paramsOf(operandTypes);
  const Ports results = paramsOf(resultTypes);
  SmallVector<const quant::Params *> activations;
  SmallVector<const quant::Params *> shared;
  for (const auto [index, params] : llvm::enumerate(operands)) {
    if (!params || (facts.bias && facts.bias.operand == index))
      continue;
    if (ir::contains(facts.sameScale.operands, index))
      shared.push_back(&*params);
    if (!ir::contains(facts.weights, index) || facts.sameScale)
      activations.push_back(&*params);
    else if (std::string reason = whyNotWeights(facts, *params); !reason.empty())
      return reason;
  }
  for (const auto [index, params] : llvm::enumerate(results)) {
    if (params)
      activations.push_back(&*params);
    if (params && ir::contains(facts.sameScale.results, index))
      shared.push_back(&*params);
  }

  for (const quant::Params *params : activations) {
    const quant::Storage &first = activations.front()->storage;
    if (params->axis)
      return "only weights can have a scale for each channel";
    if (params->storage.bits != first.bits || params->storage.isSigned != first.isSigned)
      return "its inputs and outputs differ in storage type";
    if (first.bits != 8 && first.bits != 16)
      return formatted("no kernel takes {0}-bit activations", first.bits);
  }
  for (const quant::Params *params : shared) {
    const bool rescales = facts.builtin == "CONCATENATION" && !params->storage.isSigned;
    if (!rescales && (params->scales != shared.front()->scales ||
                      params->zeroPoints != shared.front()->zeroPoints))
      return "its inputs and outputs need one scale and zero point, but have several";
  }
  const std::string reason = whyNotBias(facts, operands);
  return reason.empty() ? whyRescaleFails(facts, operands, results) : reason;
}

void warnAboutFloatOps(func::FuncOp function, function_ref<std::string(Operation *)> reasonFor) {
  std::map<std::pair<std::string, std::string>, std::vector<Operation *>> groups;
  for (Operation &op : function.getOps())
    if (isFloatOperator(&op) && !op.hasAttr(ir::attr::quantTrait) && !isMarkedToStayFloat(&op))
      if (std::string reason = reasonFor(&op); !reason.empty())
        groups[{ir::displayName(&op), std::move(reason)}].push_back(&op);
  for (const auto &[key, ops] : groups)
    emitWarning(ops.front()->getLoc())
        << ir::describe(ops.front()) << " stays float"
        << (ops.size() > 1 ? formatted(", like {0} more", ops.size() - 1) : "") << ": "
        << key.second;
}

void markToStayFloat(Operation *op) {
  op->setAttr(ir::attr::quantTrait, StringAttr::get(op->getContext(), notQuantizable));
}

bool isMarkedToStayFloat(Operation *op) {
  const auto trait = op->getAttrOfType<StringAttr>(ir::attr::quantTrait);
  return (trait && trait == notQuantizable) || marks::precisionOf(op) == recipe::Precision::Float;
}

void keepFloat(Operation *op, const std::string &reason) {
  emitWarning(op->getLoc()) << ir::describe(op) << " stays float: " << reason;
  markToStayFloat(op);
}

} // namespace quantlens::passes
