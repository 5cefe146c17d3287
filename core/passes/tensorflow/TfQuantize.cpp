#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/passes/CleanUpPatterns.h"
#include "core/passes/PassSupport.h"
#include "core/passes/PrepareFloatOps.h"
#include "core/passes/Quantizable.h"
#include "core/passes/RangePairs.h"
#include "core/passes/tensorflow/Calls.h"
#include "core/passes/tensorflow/TfPasses.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

#include <map>

namespace quantlens::passes {
using namespace mlir;
using ir::quantfork::StorageCastOp;

#define GEN_PASS_DEF_TFPREPAREQUANTIZEPASS
#define GEN_PASS_DEF_TFPOSTQUANTIZEPASS
#include "core/passes/TfPasses.h.inc"

namespace {

constexpr StringLiteral sameScaleOps[] = {
    "AvgPool", "Concat", "ConcatV2", "ExpandDims", "Identity", "IdentityN",
    "MaxPool", "PadV2",  "Rank",     "Reshape",    "Select",   "SelectV2",
    "Shape",   "ShapeN", "Size",     "Squeeze",    "Transpose"};

/// A lifted spot's name says where its weights and its bias are.
ir::OpFacts factsOfCall(StringRef name) {
  ir::OpFacts facts;
  if (!name.consume_front("composite_"))
    return facts;
  facts.weights = ir::port(name.starts_with("gather") ? 0 : 1);
  if (name.contains("conv2d") || name.contains("conv3d"))
    facts.weightAxis = name.contains("conv3d") ? 4 : 3;
  if (name.contains("with_bias") || name.contains("and_bias"))
    facts.bias = {.operand = 2, .input = 0, .weights = 1};
  return facts;
}

/// A depthwise filter's last axis is its multiplier, and its scales fit the bias only if that is
/// all of the output channels.
bool biasFitsWeightAxis(Operation *call, const ir::OpFacts &facts) {
  if (!facts.bias || facts.weightAxis < 0 || call->getNumOperands() <= facts.bias.operand)
    return true;
  const auto weights = ir::shapeOf(call->getOperand(facts.bias.weights).getType());
  const auto bias = ir::shapeOf(call->getOperand(facts.bias.operand).getType());
  return !weights || !bias || weights->empty() || bias->empty() || weights->back() == bias->back();
}

/// Nothing for an op that stays float.
std::optional<ir::OpFacts> constraintsOfTfOp(Operation *op) {
  const auto trait = op->getAttrOfType<StringAttr>(ir::attr::quantTrait);
  if (isMarkedToStayFloat(op))
    return std::nullopt;
  if (llvm::is_contained(sameScaleOps, ir::tf::opNameOf(op)))
    return ir::OpFacts{.sameScale = {ir::allPorts, ir::allPorts}};
  if (!trait || trait != "fully_quantizable")
    return std::nullopt;
  const StringAttr callee = calleeOf(op);
  ir::OpFacts facts = factsOfCall(callee ? callee.getValue() : "");
  if (!biasFitsWeightAxis(op, facts))
    facts.weightAxis = -1;
  return facts;
}

/// Before: tf.Const
/// After:  arith.constant
struct UseArithConstant : RewritePattern {
  explicit UseArithConstant(MLIRContext *context)
      : RewritePattern("tf.Const", /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    const ElementsAttr value = ir::constantAttrOf(op->getResult(0));
    if (!value || !arith::ConstantOp::isBuildableWith(value, op->getResult(0).getType()) ||
        value.getElementType().isUnsignedInteger())
      return rewriter.notifyMatchFailure(op, "arith has no constant of its type");
    Operation *constant = arith::ConstantOp::create(rewriter, op->getLoc(), cast<TypedAttr>(value));
    if (const Attribute names = op->getDiscardableAttr(ir::attr::tensors))
      constant->setDiscardableAttr(ir::attr::tensors, names);
    rewriter.replaceOp(op, constant);
    return success();
  }
};

/// Before: qcast {volatile} (qcast {volatile} %x)
/// After:  qcast {volatile} %x
/// A trained Q is part of the model's meaning, so it stays, and the second Q is a requantize.
struct MergeInsertedQuantizers : OpInterfaceRewritePattern<ir::QuantizeLike> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ir::QuantizeLike outer, PatternRewriter &rewriter) const override {
    auto inner = outer.input().getDefiningOp<ir::QuantizeLike>();
    if (!inner)
      return rewriter.notifyMatchFailure(outer, "its input does not come from a Q");
    if (!ir::isVolatile(inner) || !ir::isVolatile(outer))
      return rewriter.notifyMatchFailure(outer, "one of the two holds a trained range");
    rewriter.modifyOpInPlace(outer, [&] { outer->setOperand(0, inner.input()); });
    return success();
  }
};

/// Before: use(scast %x), with no quantized side, or use(scast (scast %x))
/// After:  use(%x)
struct DropNeedlessStorageCast : OpRewritePattern<StorageCastOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(StorageCastOp op, PatternRewriter &rewriter) const override {
    Value source = op.getInput();
    if (ir::quantizedTypeOf(source.getType()) || ir::quantizedTypeOf(op.getType())) {
      auto first = source.getDefiningOp<StorageCastOp>();
      if (!first)
        return rewriter.notifyMatchFailure(op, "it has a quantized side and undoes no other cast");
      source = first.getInput();
    }
    if (source.getType() != op.getType())
      return rewriter.notifyMatchFailure(op, "it changes the value's type");
    rewriter.replaceOp(op, source);
    return success();
  }
};

/// Before: use(dcast (scast (Identity (scast %q))))
/// After:  use(Identity (dcast %q))
struct DequantizeBeforeIdentity : OpRewritePattern<ir::quantfork::DCastOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ir::quantfork::DCastOp op,
                                PatternRewriter &rewriter) const override {
    auto back = op.getInput().getDefiningOp<StorageCastOp>();
    Operation *identity = back ? back.getInput().getDefiningOp() : nullptr;
    if (ir::tf::opNameOf(identity) != "Identity" || identity->getNumOperands() != 1)
      return rewriter.notifyMatchFailure(op, "it does not read an Identity of stored integers");
    auto forth = identity->getOperand(0).getDefiningOp<StorageCastOp>();
    if (!forth || forth.getInput().getType() != back.getType())
      return rewriter.notifyMatchFailure(op,
                                         "the casts around the Identity do not undo each other");
    const Value real =
        ir::quantfork::DCastOp::create(rewriter, op.getLoc(), op.getType(), forth.getInput());
    Operation *moved = ir::tf::createOp(rewriter, ir::derivedFrom(identity->getLoc()), "Identity",
                                        op.getType(), real);
    rewriter.replaceOp(op, moved);
    return success();
  }
};

template <typename Pattern>
void applyPattern(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  patterns.add<Pattern>(function.getContext());
  applyPatterns(function, std::move(patterns));
}

struct TfPrepareQuantize : impl::TfPrepareQuantizePassBase<TfPrepareQuantize> {
  using TfPrepareQuantizePassBase::TfPrepareQuantizePassBase;

  void runOnOperation() override {
    if (!getOperation().isExternal() &&
        failed(runGuarded(getOperation(), [&] { prepare(getOperation()); })))
      signalPassFailure();
  }

  void prepare(func::FuncOp function) {
    applyPattern<UseArithConstant>(function);
    if (isLifted(function))
      return;
    std::map<Operation *, ir::OpFacts> constraints;
    auto constraintsOf = [&](Operation *op) -> const ir::OpFacts * {
      const std::optional<ir::OpFacts> facts = constraintsOfTfOp(op);
      return facts ? &(constraints[op] = *facts) : nullptr;
    };
    const propagation::GraphOptions options{.constraintsOf = constraintsOf,
                                            .spelling = ir::CastSpelling::Quantfork,
                                            .perAxisWeights = perChannel};
    if (!postTraining && function.getName() == "main")
      applyInputRanges(function, inputRanges, options);
    if (!postTraining && !hasAnyRange(function))
      return;
    keepOpsWithUnboundedConstantsFloat(
        function, [](Operation *op) { return constraintsOfTfOp(op).has_value(); });
    turnRangesIntoPairs(function, options);
    returnThroughPairs(function);
    propagatePairs(function, options);
    applyPattern<MergeInsertedQuantizers>(function);
  }
};

struct TfPostQuantize : impl::TfPostQuantizePassBase<TfPostQuantize> {
  using TfPostQuantizePassBase::TfPostQuantizePassBase;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    addVolatilePairPatterns(patterns,
                            preserveBoundary ? Preserve::InputsAndOutputs : Preserve::Nothing);
    addTrivialRequantizePatterns(patterns);
    patterns.add<DropNeedlessStorageCast, DequantizeBeforeIdentity>(&getContext());
    if (failed(runGuarded(getOperation(),
                          [&] { applyPatterns(getOperation(), std::move(patterns)); })))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
