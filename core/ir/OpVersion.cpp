#include "core/ir/OpVersion.h"

#include "core/ir/RuntimeTable.h"
#include "core/ir/TensorInfo.h"

namespace quantlens::ir {
using namespace mlir;
using enum ElementType;

namespace {

/// Questions about an op that are safe to ask however few operands it has.
struct Probe {
  Operation *op;

  Value operand(unsigned index) const {
    return index < op->getNumOperands() && isa<TensorType>(op->getOperand(index).getType())
               ? op->getOperand(index)
               : nullptr;
  }
  bool is(unsigned index, ElementType type) const {
    return operand(index) && elementTypeOf(operand(index).getType()) == type;
  }
  ArrayRef<int64_t> shape(unsigned index) const {
    const auto type =
        operand(index) ? dyn_cast<RankedTensorType>(operand(index).getType()) : nullptr;
    return type ? type.getShape() : ArrayRef<int64_t>();
  }
  size_t rank(unsigned index) const { return shape(index).size(); }
  bool broadcastsAboveRank4() const {
    return shape(0) != shape(1) && std::max(rank(0), rank(1)) > 4;
  }
  int64_t number(StringRef option, int64_t otherwise = 0) const {
    const auto value = op->getAttrOfType<IntegerAttr>(option);
    return value ? static_cast<int64_t>(value.getValue().getLimitedValue()) : otherwise;
  }
  bool hasActivation() const {
    const auto name = op->getAttrOfType<StringAttr>("fused_activation_function");
    return name && name != "NONE";
  }
};

bool isPerAxis(Value value) {
  const std::optional<quant::Params> params = value ? paramsOf(value) : std::nullopt;
  return params && params->axis;
}

double scaleOf(Value value) {
  const std::optional<quant::Params> params = value ? paramsOf(value) : std::nullopt;
  return params ? params->scales.front() : 0;
}

unsigned dataOperandOf(const OpFacts &facts) {
  if (facts.bias)
    return facts.bias.input;
  return facts.sameScale ? std::countr_zero(facts.sameScale.operands) : 0;
}

int versionForTypes(const Probe &op, const OpFacts &facts) {
  const unsigned data = dataOperandOf(facts);
  const unsigned weights = std::countr_zero(facts.weights);
  if (op.is(weights, Int4) || op.is(data, Int4))
    return facts.versions.int4;
  if (op.is(data, Int8))
    return facts.versions.int8;
  if (op.is(data, Int16))
    return facts.versions.int16;
  if (!op.is(weights, Int8))
    return 1;
  if (facts.weightAxis < 0 || isPerAxis(op.operand(weights)))
    return facts.versions.hybrid;
  // With one scale, the older hybrid kernels will do.
  if (facts.builtin == "FULLY_CONNECTED")
    return op.number("asymmetric_quantize_inputs") ? 9 : 3;
  if (facts.builtin == "EMBEDDING_LOOKUP")
    return 1;
  return facts.builtin == "DEPTHWISE_CONV_2D" ? 4 : 2;
}

/// The highest version among the features that the op uses.
int highestOf(std::initializer_list<std::pair<bool, int>> features) {
  int version = 1;
  for (const auto [isUsed, needed] : features)
    version = std::max(version, isUsed ? needed : 1);
  return version;
}

int versionForOptions(const Probe &op, StringRef name) {
  const bool is16x8WithBiasType =
      op.op->getAttr("quantized_bias_type") && (op.is(0, Int16) || op.is(2, Int16));
  if (name == "CONV_2D")
    return highestOf({{op.rank(0) == 4 && op.rank(1) == 4 && op.shape(0)[3] > op.shape(1)[3], 6},
                      {is16x8WithBiasType, 8}});
  if (name == "DEPTHWISE_CONV_2D")
    return highestOf(
        {{op.number("dilation_w_factor", 1) != 1 || op.number("dilation_h_factor", 1) != 1, 2}});
  if (name == "FULLY_CONNECTED")
    return highestOf({{op.number("keep_num_dims"), 5},
                      {op.op->getNumOperands() == 2, 6},
                      {op.operand(1) && extraOf(op.operand(1), extra::sparsity), 8},
                      {is16x8WithBiasType, 11},
                      {op.is(0, Int16) && op.is(1, Int4), 13}});
  if (name == "TRANSPOSE_CONV")
    return highestOf(
        {{op.operand(3) != nullptr, 3}, {op.hasActivation(), 4}, {is16x8WithBiasType, 5}});
  if (name == "BATCH_MATMUL")
    return highestOf({{op.is(0, Float32) && op.number("asymmetric_quantize_inputs"), 4}});
  if (name == "LSTM" || name == "SVDF" || name.ends_with("SEQUENCE_LSTM") ||
      name.ends_with("SEQUENCE_RNN"))
    return highestOf(
        {{op.is(0, Float32) && op.is(1, Int8) && op.number("asymmetric_quantize_inputs"),
          name.contains("SEQUENCE") ? 3 : 4}});
  if (name == "GATHER")
    return highestOf({{op.number("batch_dims") != 0, 5}, {op.is(1, Int16), 6}});
  if (name == "GATHER_ND")
    return highestOf({{op.is(1, Int16), 4}});
  if (name == "SUB" || name == "MAXIMUM" || name == "MINIMUM")
    return highestOf({{op.broadcastsAboveRank4(), 3}});
  if (name == "DIV")
    return highestOf({{op.broadcastsAboveRank4(), 2}});
  if (name == "MUL" && op.op->getNumResults() == 1) {
    const double product = scaleOf(op.operand(0)) * scaleOf(op.operand(1));
    return highestOf({{product > 0 && product >= scaleOf(op.op->getResult(0)), 3}});
  }
  if (name == "TRANSPOSE")
    return highestOf({{op.rank(0) == 5, 4}, {op.rank(0) > 5, 6}});
  if (name == "SLICE")
    return highestOf({{op.rank(0) > 4, 5}});
  if (name == "STRIDED_SLICE")
    return highestOf({{op.rank(0) > 4, 4},
                      {op.number("ellipsis_mask") || op.number("new_axis_mask"), 6},
                      {op.number("offset"), 8}});
  if (name == "PAD" || name == "PADV2")
    return highestOf({{op.rank(0) > 4, 4}});
  if (name == "BROADCAST_TO")
    return 2;
  if (name == "DYNAMIC_UPDATE_SLICE")
    return highestOf({{op.is(2, Int64), 2}});
  if (name == "SELECT")
    return highestOf({{op.rank(1) == 5, 3}});
  if (name == "TOPK_V2")
    return highestOf({{op.is(1, Int16), 3}});
  if (name == "RESIZE_BILINEAR")
    return highestOf({{op.number("half_pixel_centers"), 3}});
  if (name == "RESIZE_NEAREST_NEIGHBOR")
    return highestOf({{op.number("half_pixel_centers") || op.number("align_corners"), 3}});
  if (name == "SPACE_TO_BATCH_ND" || name == "BATCH_TO_SPACE_ND")
    return highestOf({{op.rank(0) != 4, 3}});
  return 1;
}

} // namespace

int requiredVersion(Operation *op) {
  const Probe probe{op};
  if (auto quantize = dyn_cast<QuantizeLike>(op)) {
    const std::optional<ElementType> type = elementTypeOf(quantize.output().getType());
    return highestOf({{type == Int16, 2}, {isPerAxis(quantize.output()), 3}, {type == Int4, 4}});
  }
  if (auto dequantize = dyn_cast<DequantizeLike>(op))
    return highestOf({{probe.is(0, Int8), 2},
                      {probe.is(0, Int16) || probe.is(0, Float16), 3},
                      {isPerAxis(dequantize.input()), 5},
                      {probe.is(0, Int4), 6}});
  const OpFacts *facts = factsOf(op);
  if (!facts)
    return 1;
  return std::max(versionForTypes(probe, *facts), versionForOptions(probe, facts->builtin));
}

int versionOf(Operation *op) {
  const auto stored = op->getAttrOfType<IntegerAttr>(attr::version);
  return stored ? static_cast<int>(stored.getValue().getLimitedValue(INT_MAX))
                : requiredVersion(op);
}

void raiseVersion(Operation *op) {
  const OpFacts *facts = factsOf(op);
  if (facts && op->hasAttr(attr::version))
    op->setAttr(attr::version,
                Builder(op).getI32IntegerAttr(std::max(
                    versionOf(op), std::min(requiredVersion(op), facts->versions.newest))));
}

void updateVersion(Operation *op) {
  if (!op->hasAttr(attr::version))
    return;
  const OpFacts::Versions typed = factsOf(op) ? factsOf(op)->versions : OpFacts::Versions();
  const int stored = versionOf(op);
  const bool stoodForType =
      llvm::is_contained({typed.int8, typed.int16, typed.hybrid, typed.int4}, stored);
  op->setAttr(attr::version, Builder(op).getI32IntegerAttr(
                                 std::max(stoodForType ? 1 : stored, requiredVersion(op))));
}

llvm::VersionTuple releaseNeededBy(Operation *root) {
  llvm::VersionTuple needed;
  root->walk([&](Operation *op) {
    if (const OpFacts *facts = factsOf(op))
      needed = std::max(needed, runtimeFactsOf(*facts).releaseFor(versionOf(op)).value_or(needed));
  });
  return needed;
}

} // namespace quantlens::ir
