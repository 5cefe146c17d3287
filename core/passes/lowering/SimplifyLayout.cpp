#include "core/ir/Constants.h"
#include "core/passes/lowering/Fusion.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

namespace quantlens::passes {
using namespace mlir;
using namespace lowering;

#define GEN_PASS_DEF_SIMPLIFYLAYOUTPASS
#include "core/passes/lowering/LoweringPasses.h.inc"

namespace {

constexpr int64_t toChannelsFirst[] = {0, 3, 1, 2};
constexpr int64_t toChannelsLast[] = {0, 2, 3, 1};

/// Nothing unless `value` is a transpose in a fixed and valid order.
std::optional<Integers> transposeOrderOf(Value value) {
  Operation *op = definedBy(value, "TRANSPOSE", 2);
  std::optional<Integers> order = op ? constantIntegersOf(op->getOperand(1)) : std::nullopt;
  return order && isPermutationVector(*order) ? order : std::nullopt;
}

Value inputOf(Value result) {
  return result.getDefiningOp()->getOperand(0);
}

int64_t optionOr(Operation *op, StringRef name, int64_t otherwise) {
  const auto value = op->getAttrOfType<IntegerAttr>(name);
  return value ? value.getValue().sextOrTrunc(64).getSExtValue() : otherwise;
}

/// Before: transpose(transpose(%x))
/// After:  one transpose of %x, or %x itself
struct MergeTransposes : BuiltinPattern {
  using BuiltinPattern::BuiltinPattern;

  LogicalResult rewrite(Operation *op, PatternRewriter &rewriter) const override {
    std::optional<Integers> order = transposeOrderOf(op->getResult(0));
    if (!order)
      return rewriter.notifyMatchFailure(op, "its order is not a constant");
    Value input = op->getOperand(0);
    if (const auto earlier = transposeOrderOf(input); earlier && earlier->size() == order->size()) {
      order = applyPermutation(*earlier, *order);
      input = inputOf(input);
    } else if (!llvm::is_sorted(*order)) {
      return rewriter.notifyMatchFailure(op, "no other transpose comes before it");
    }
    Draft draft(op);
    draft.replace(rewriter, draft.transpose(input, *order), namer);
    return success();
  }
};

/// Before: relu(transpose(%x) + %constant), in NCHW
/// After:  transpose(relu(%x + %constant)), so that it meets the transpose of the next layer
struct SinkTranspose : BuiltinPattern {
  using BuiltinPattern::BuiltinPattern;

  static bool leavesChannelsLast(Value value) {
    const std::optional<Integers> order = transposeOrderOf(value);
    return order && llvm::equal(*order, toChannelsFirst);
  }

  LogicalResult rewrite(Operation *op, PatternRewriter &rewriter) const override {
    const auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
    const auto canFollow = [](Value value) {
      return leavesChannelsLast(value) || ir::constantAttrOf(value);
    };
    if (!type || type.getRank() != 4 || llvm::none_of(op->getOperands(), leavesChannelsLast) ||
        !llvm::all_of(op->getOperands(), canFollow))
      return rewriter.notifyMatchFailure(op, "its inputs are not all transposed to NCHW");

    Draft draft(op);
    const StringRef builtin = builtinOf(op);
    Values operands;
    for (const Value operand : op->getOperands()) {
      if (leavesChannelsLast(operand))
        operands.push_back(inputOf(operand));
      else if (builtin.contains("PAD") && operands.size() == 1)
        operands.push_back(draft.create("GATHER", operand.getType(),
                                        {operand, draft.integers(toChannelsLast)}, {{"axis", 0}}));
      else
        operands.push_back(withChannelsLast(draft, operand));
    }
    Options options = optionsOf(op);
    if (builtin == "CONCATENATION")
      options.emplace_back("axis", toChannelsFirst[resolveAxis(optionOr(op, "axis", 0), 4)]);
    const Value result = draft.create(
        builtin, type.clone(applyPermutation(type.getShape(), toChannelsLast)), operands, options);
    draft.replace(rewriter, draft.transpose(result, toChannelsFirst), namer);
    return success();
  }

  static Value withChannelsLast(Draft &draft, Value constant) {
    const ArrayRef<int64_t> shape = shapeOf(constant);
    if (shape.empty())
      return constant;
    Integers padded(4 - std::min<size_t>(shape.size(), 4), 1);
    llvm::append_range(padded, shape);
    return draft.transpose(draft.reshape(constant, padded), toChannelsLast);
  }
};

/// Before: batch_to_space_nd(conv(space_to_batch_nd(%x, %blocks)), %blocks)
/// After:  conv(%x), dilated by %blocks
/// In one dimension the convolution stands between an expand_dims and a squeeze.
struct DilateConvolution : BuiltinPattern {
  using BuiltinPattern::BuiltinPattern;

  static Integers integersAt(Operation *op, unsigned index) {
    return index < op->getNumOperands()
               ? constantIntegersOf(op->getOperand(index)).value_or(Integers())
               : Integers();
  }

  static bool isPlainConvolution(Operation *op) {
    const StringRef builtin = builtinOf(op);
    const auto isOne = [&](StringRef option) { return optionOr(op, option, 1) == 1; };
    return (builtin == "CONV_2D" || builtin == "DEPTHWISE_CONV_2D") && op->getNumOperands() >= 2 &&
           op->getAttr("padding") == StringAttr::get(op->getContext(), "VALID") &&
           llvm::all_of(
               std::array{"stride_h", "stride_w", "dilation_h_factor", "dilation_w_factor"}, isOne);
  }

  /// The axis of height 1 that a one-dimensional convolution adds; 0 if it is not that.
  static int64_t addedAxis(Operation *expand, Operation *squeeze) {
    const Integers added = expand ? integersAt(expand, 1) : Integers();
    const auto removed = squeeze->getAttrOfType<DenseI32ArrayAttr>("squeeze_dims");
    if (added.size() != 1 || !removed || removed.size() != 1)
      return 0;
    const size_t axis = resolveAxis(added[0], 4);
    return axis == resolveAxis(removed[0], 4) && axis < 3 ? static_cast<int64_t>(axis) : 0;
  }

  LogicalResult rewrite(Operation *toSpace, PatternRewriter &rewriter) const override {
    Operation *convolution = soleProducerOf(toSpace->getOperand(0));
    if (!isPlainConvolution(convolution))
      return rewriter.notifyMatchFailure(toSpace, "it does not follow a plain convolution");
    Operation *squeeze = toSpace->getOperand(0).getDefiningOp();
    Value batched = convolution->getOperand(0);
    Operation *expand = squeeze == convolution ? nullptr : definedBy(batched, "EXPAND_DIMS");
    const int64_t flatAxis = addedAxis(expand, squeeze);
    Operation *toBatch = definedBy(expand ? inputOf(batched) : batched, "SPACE_TO_BATCH_ND");
    Integers blocks = integersAt(toSpace, 1);
    Integers margins = toBatch ? integersAt(toBatch, 2) : Integers();
    const Integers crops = integersAt(toSpace, 2);
    if (!toBatch || (squeeze != convolution && flatAxis == 0) ||
        blocks.size() != (expand ? 1 : 2) || blocks != integersAt(toBatch, 1) ||
        margins.size() != 2 * blocks.size() || crops.size() != margins.size())
      return rewriter.notifyMatchFailure(toSpace, "no matching space-to-batch comes before it");
    for (auto [margin, crop] : llvm::zip_equal(margins, crops))
      margin -= crop;
    if (*llvm::min_element(margins) < 0)
      return rewriter.notifyMatchFailure(toSpace, "it crops more than was padded");

    Draft draft(toSpace);
    Values operands(convolution->getOperands());
    operands[0] = toBatch->getOperand(0);
    Integers shape(shapeOf(toSpace->getResult(0)));
    const auto type = cast<TensorType>(toSpace->getResult(0).getType());
    if (expand) {
      Integers inputShape(shapeOf(operands[0]));
      if (shape.size() != 3 || inputShape.size() != 3)
        return rewriter.notifyMatchFailure(toSpace, "it is malformed");
      for (Integers *sizes : {&shape, &inputShape})
        sizes->insert(sizes->begin() + flatAxis, 1);
      blocks.insert(blocks.begin() + flatAxis - 1, 1);
      margins.insert(margins.begin() + 2 * (flatAxis - 1), 2, 0);
      operands[0] =
          draft.create("EXPAND_DIMS", type.clone(inputShape), {operands[0], expand->getOperand(1)});
    }
    Options options = optionsOf(convolution);
    options.append({{"dilation_h_factor", blocks[0]}, {"dilation_w_factor", blocks[1]}});
    if (margins == sameMargins(shapeOf(operands[1]), blocks))
      options.emplace_back("padding", "SAME");
    else
      operands[0] =
          draft.pad(operands[0], {0, 0, margins[0], margins[1], margins[2], margins[3], 0, 0});
    Value result = draft.create(builtinOf(convolution), type.clone(shape), operands, options);
    if (expand)
      result = draft.create("SQUEEZE", type, result, optionsOf(squeeze));
    draft.replace(rewriter, result, namer);
    return success();
  }

  static Integers sameMargins(ArrayRef<int64_t> filter, ArrayRef<int64_t> dilations) {
    Integers margins;
    for (const auto [taps, dilation] : llvm::zip(filter.drop_front(!filter.empty()), dilations)) {
      const int64_t reach = (taps - 1) * dilation;
      margins.append({reach / 2, reach - reach / 2});
    }
    return margins;
  }
};

struct SimplifyLayout : impl::SimplifyLayoutPassBase<SimplifyLayout> {
  using SimplifyLayoutPassBase::SimplifyLayoutPassBase;

  void runOnOperation() override {
    if (failed(
            Fusions(getOperation())
                .add<MergeTransposes>({"TRANSPOSE"})
                .add<SinkTranspose>({"ABS", "ADD", "CONCATENATION", "DIV", "ELU", "EXP",
                                     "LEAKY_RELU", "LOGISTIC", "MAXIMUM", "MINIMUM", "MIRROR_PAD",
                                     "MUL", "NEG", "PAD", "PADV2", "RELU", "RELU6", "SUB", "TANH"})
                .add<DilateConvolution>({"BATCH_TO_SPACE_ND"})
                .apply(loweredOnly)))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
