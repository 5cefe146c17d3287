#include "core/ir/Constants.h"
#include "core/ir/Types.h"
#include "core/passes/lowering/Fusion.h"
#include "core/support/Error.h"

namespace quantlens::passes {
using namespace mlir;
using namespace lowering;

#define GEN_PASS_DEF_FOLDBATCHNORMPASS
#include "core/passes/lowering/LoweringPasses.h.inc"

namespace {

constexpr unsigned weightsOperand = 1;

/// A convolution or fully connected layer with a constant bias and no activation yet.
struct Layer {
  Operation *op;
  unsigned biasOperand;
  /// Of its weights.
  int channelAxis;
  Value bias;
};

std::optional<Layer> layerBefore(Value value) {
  Operation *op = soleProducerOf(value);
  const ir::OpFacts *facts = op ? ir::factsOf(op) : nullptr;
  if (!facts || fusedActivationOf(op) != "NONE")
    return std::nullopt;
  Layer layer{op, facts->bias.operand, facts->weightAxis};
  // The op table has such facts only for the ops that it can quantize.
  if (facts->builtin == "CONV_3D")
    layer = {op, 2, 4};
  else if (facts->builtin == "CONV_3D_TRANSPOSE")
    layer = {op, 3, 3};
  if (layer.biasOperand == 0 || layer.channelAxis < 0 || layer.biasOperand >= op->getNumOperands())
    return std::nullopt;
  const std::optional<Weights> bias = weightsOf(op->getOperand(layer.biasOperand));
  if (!bias || shapeOf(bias->constant).size() != 1)
    return std::nullopt;
  layer.bias = bias->constant;
  return layer;
}

/// Whether `constant` has one value for all of `value`, or one for each of the layer's channels.
bool runsAlongChannels(Value constant, Value value, const Layer &layer) {
  const ArrayRef<int64_t> whole = shapeOf(constant);
  const ArrayRef<int64_t> shape = whole.drop_while([](int64_t size) { return size == 1; });
  const auto type = cast<TensorType>(value.getType());
  if (std::ssize(whole) > (type.hasRank() ? type.getRank() : 1))
    return false;
  if (shape.empty())
    return true;
  return ShapedType::getNumElements(shape) == shapeOf(layer.bias).front() &&
         (type.hasRank() ? type.getShape().take_back(shape.size()) == shape
                         : value.getDefiningOp() == layer.op);
}

/// An op between a layer's result and a constant.
class FoldIntoLayer : public BuiltinPattern {
public:
  using BuiltinPattern::BuiltinPattern;

protected:
  /// The layer's new weights, or null to keep them, and its new bias. `vector` is the constant.
  virtual std::pair<Value, Value> folded(Draft &draft, const Layer &layer, StringRef builtin,
                                         Value vector) const = 0;

private:
  LogicalResult rewrite(Operation *op, PatternRewriter &rewriter) const final {
    const StringRef builtin = builtinOf(op);
    if (op->getNumOperands() != 2)
      return rewriter.notifyMatchFailure(op, "it is malformed");
    const bool isSwapped = (builtin == "ADD" || builtin == "MUL") && weightsOf(op->getOperand(0));
    const Value input = op->getOperand(isSwapped);
    const std::optional<Weights> constant = weightsOf(op->getOperand(!isSwapped));
    if (!constant)
      return rewriter.notifyMatchFailure(op, "it has no constant operand");
    const std::optional<Layer> layer = layerBefore(input);
    if (!layer)
      return rewriter.notifyMatchFailure(op, "it is not the only user of a linear layer");
    if (!runsAlongChannels(constant->constant, input, *layer))
      return rewriter.notifyMatchFailure(op, "its constant does not run along the channels");
    const std::optional<ir::FloatConstant> values = ir::floatConstantOf(constant->constant);
    if (!values || quant::firstUnbounded(values->tensor().values))
      return rewriter.notifyMatchFailure(op, "its constant is not finite");

    // The constant may be defined after the layer, so the draft gets a copy.
    Draft draft(layer->op);
    const Value copy = draft.constant(ir::constantAttrOf(constant->constant));
    handOnName(constant->constant, copy);
    const Value vector = draft.reshape(copy, std::ssize(values->tensor().values));
    const auto [weights, bias] = folded(draft, *layer, builtin, vector);
    if (!weightsOf(bias) || (weights && !weightsOf(weights)))
      return rewriter.notifyMatchFailure(op, "the layer's constants cannot be read");
    draft.insert(rewriter, {weights, bias}, namer);
    rewriter.modifyOpInPlace(layer->op, [&] {
      if (weights)
        layer->op->setOperand(weightsOperand, weights);
      layer->op->setOperand(layer->biasOperand, bias);
      layer->op->setAttr(fusedActivation, rewriter.getStringAttr(fusedActivationOf(op)));
    });
    absorb(rewriter, op, input);
    return success();
  }
};

/// Before: conv(%x, %weights, %bias) + %shift, or minus
/// After:  conv(%x, %weights, %bias + %shift)
struct FoldShiftIntoBias : FoldIntoLayer {
  using FoldIntoLayer::FoldIntoLayer;

  std::pair<Value, Value> folded(Draft &draft, const Layer &layer, StringRef builtin,
                                 Value vector) const override {
    // In this order the sum is named after what was added, not after the zeros.
    return {nullptr, builtin == "ADD" ? draft.binary(builtin, vector, layer.bias)
                                      : draft.binary(builtin, layer.bias, vector)};
  }
};

/// Before: conv(%x, %weights, %bias) * %factor, or divided by it
/// After:  conv(%x, %weights * %factor, %bias * %factor)
/// Trained weights keep their integers, up to the sign: the factor goes into their scales.
struct FoldScaleIntoWeights : FoldIntoLayer {
  using FoldIntoLayer::FoldIntoLayer;

  std::pair<Value, Value> folded(Draft &draft, const Layer &layer, StringRef builtin,
                                 Value vector) const override {
    const std::optional<Weights> weights = weightsOf(layer.op->getOperand(weightsOperand));
    if (!weights || std::ssize(shapeOf(weights->constant)) <= layer.channelAxis)
      fail("the layer's weights are not constant");
    const Value factor = builtin == "DIV" ? draft.binary("DIV", draft.real(1), vector) : vector;
    const std::optional<ir::FloatConstant> factors = ir::floatConstantOf(factor);
    if (!factors || quant::firstUnbounded(factors->tensor().values))
      fail("it divides by zero");
    Integers shape(shapeOf(weights->constant).size() - layer.channelAxis, 1);
    shape.front() = shapeOf(factor).front();
    Value scaled = draft.binary("MUL", weights->constant, draft.reshape(factor, shape));
    if (weights->quantized)
      scaled = draft.pair(scaled, scaledType(*weights, layer, factors->tensor().values));
    return {scaled, draft.binary("MUL", layer.bias, factor)};
  }

  static Type scaledType(const Weights &weights, const Layer &layer,
                         std::span<const float> factors) {
    const quant::Params old = ir::paramsOf(ir::quantizedTypeOf(weights.quantized));
    if (old.axis.value_or(layer.channelAxis) != layer.channelAxis)
      fail("the weights' scales do not run along the layer's channels");
    quant::Params params{old.storage};
    for (size_t channel = 0; channel < std::max(old.scales.size(), factors.size()); ++channel) {
      const double factor = factors[channel % factors.size()];
      const size_t source = channel % old.scales.size();
      const double scale = old.scales[source] * std::abs(factor);
      const int64_t zeroPoint = old.zeroPoints[source];
      params.scales.push_back(scale >= std::numeric_limits<float>::min() ? scale
                                                                         : old.scales[source]);
      params.zeroPoints.push_back(factor < 0 ? old.storage.min + old.storage.max - zeroPoint
                                             : zeroPoint);
    }
    if (params.scales.size() > 1)
      params.axis = layer.channelAxis;
    if (!quant::faultIn(params, shapeOf(weights.constant).vec()).empty())
      fail("the weights' scales cannot take its factors");
    return cast<TensorType>(weights.constant.getType())
        .clone(ir::quantizedTypeOf(params, weights.constant.getContext()));
  }
};

struct FoldBatchNorm : impl::FoldBatchNormPassBase<FoldBatchNorm> {
  using FoldBatchNormPassBase::FoldBatchNormPassBase;

  void runOnOperation() override {
    if (failed(Fusions(getOperation())
                   .add<FoldShiftIntoBias>({"ADD", "SUB"})
                   .add<FoldScaleIntoWeights>({"MUL", "DIV"})
                   .apply(loweredOnly)))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
