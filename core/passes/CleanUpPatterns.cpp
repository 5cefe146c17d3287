#include "core/passes/CleanUpPatterns.h"

#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/OpVersion.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/Quantizable.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

namespace quantlens::passes {
using namespace mlir;

namespace {

/// Before: use(dequantize (quantize {volatile} %x))
/// After:  use(%x) for a float %x, use(dequantize %x) for a quantized one
struct RemoveVolatilePair : OpInterfaceRewritePattern<ir::DequantizeLike> {
  RemoveVolatilePair(MLIRContext *context, Preserve preserve)
      : OpInterfaceRewritePattern(context), preserve(preserve) {}

  LogicalResult matchAndRewrite(ir::DequantizeLike dequantize,
                                PatternRewriter &rewriter) const override {
    auto quantize = dequantize.input().getDefiningOp<ir::QuantizeLike>();
    if (!quantize || !ir::isVolatile(quantize))
      return rewriter.notifyMatchFailure(dequantize, "no pass inserted a Q in front of it");
    const Value source = quantize.input();
    const bool isAtBoundary =
        isa<BlockArgument>(source) ||
        (dequantize->hasOneUse() && dequantize->user_begin()->hasTrait<OpTrait::IsTerminator>());
    if (preserve == Preserve::InputsAndOutputs && isAtBoundary)
      return rewriter.notifyMatchFailure(dequantize, "the pair is at an input or output");
    if (ir::quantizedTypeOf(source.getType()))
      rewriter.modifyOpInPlace(dequantize, [&] { dequantize->setOperand(0, source); });
    else if (source.getType() == dequantize.output().getType())
      rewriter.replaceOp(dequantize, source);
    else
      return rewriter.notifyMatchFailure(dequantize, "the pair changes the value's type");
    return success();
  }

  Preserve preserve;
};

/// Before: %a = op(...) : type A ; %b = quantize %a : type B ; use(%b)
/// After:  %b = op(...) : type B ; use(%b)
struct FoldTrivialRequantize : OpInterfaceRewritePattern<ir::QuantizeLike> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ir::QuantizeLike quantize,
                                PatternRewriter &rewriter) const override {
    const auto source = dyn_cast<OpResult>(quantize.input());
    const ir::QuantizedType type = ir::quantizedTypeOf(quantize.output().getType());
    if (!source || !type || !ir::quantizedTypeOf(source.getType()) || !source.hasOneUse())
      return rewriter.notifyMatchFailure(quantize, "it is not the only user of a quantized result");
    Operation *producer = source.getOwner();
    const ir::OpFacts *facts = ir::factsOf(producer);
    if (!facts || facts->int8 != ir::Support::Runs || facts->sameScale || facts->fixedInt8)
      return rewriter.notifyMatchFailure(quantize,
                                         "the op before it cannot choose its output type");
    SmallVector<Type> results(producer->getResultTypes());
    results[source.getResultNumber()] = quantize.output().getType();
    if (const std::string reason = whyKernelRefuses(*facts, producer->getOperandTypes(), results);
        !reason.empty())
      return rewriter.notifyMatchFailure(quantize, reason);

    emitWarning(producer->getLoc())
        << ir::describe(producer)
        << " now gives the type that its user needs; the source graph had two ranges for it";
    rewriter.modifyOpInPlace(producer, [&] {
      ir::retype(source, type);
      ir::updateVersion(producer);
    });
    rewriter.replaceOp(quantize, source);
    return success();
  }
};

Bytes transposed(const Bytes &data, ArrayRef<int64_t> shape, ArrayRef<int64_t> permutation) {
  const int64_t count = computeProduct(shape);
  const size_t elementSize = data.size() / count;
  const SmallVector<int64_t> sizes = applyPermutation(shape, permutation);
  const SmallVector<int64_t> strides = applyPermutation(computeStrides(shape), permutation);
  Bytes result = Bytes::allocate(data.size());
  for (int64_t to = 0; to < count; ++to) {
    int64_t from = 0;
    for (int64_t axis = std::ssize(sizes) - 1, rest = to; axis >= 0; rest /= sizes[axis--])
      from += rest % sizes[axis] * strides[axis];
    std::copy_n(data.data() + from * elementSize, elementSize,
                result.writable<uint8_t>().data() + to * elementSize);
  }
  return result;
}

/// Before: use(reshape %qconst) or use(transpose %qconst)
/// After:  use(%rearranged_qconst)
struct FoldConstantLayout : RewritePattern {
  FoldConstantLayout(MLIRContext *context, StringRef opName)
      : RewritePattern(opName, /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    if (op->getNumOperands() == 0 || op->getNumResults() != 1)
      return rewriter.notifyMatchFailure(op, "it is malformed");
    const Value source = op->getOperand(0);
    std::optional<Bytes> data = ir::denseBytesOf(source);
    const auto from = dyn_cast<RankedTensorType>(source.getType());
    const auto to = dyn_cast<RankedTensorType>(op->getResult(0).getType());
    const ir::QuantizedType element = ir::quantizedTypeOf(source.getType());
    if (!data || data->empty() || !element || element.getStorageTypeIntegralWidth() < 8)
      return rewriter.notifyMatchFailure(op, "its input is not a quantized constant");
    if (!to || !to.hasStaticShape() || to.getNumElements() != from.getNumElements() ||
        ir::elementTypeOf(to) != ir::elementTypeOf(from))
      return rewriter.notifyMatchFailure(op, "its result's shape is not fixed");

    if (ir::factsOf(op)->builtin == "TRANSPOSE") {
      const Value order = op->getOperands().back();
      const std::optional<Bytes> stored = ir::denseBytesOf(order);
      if (!stored || ir::elementTypeOf(order.getType()) != ElementType::Int32)
        return rewriter.notifyMatchFailure(op, "its permutation is not a constant");
      const auto permutation = llvm::to_vector_of<int64_t>(stored->as<int32_t>());
      if (std::ssize(permutation) != from.getRank() || !isPermutationVector(permutation))
        return rewriter.notifyMatchFailure(op, "its permutation is not valid");
      data = transposed(*data, from.getShape(), permutation);
    } else {
      // The source's blob may be released before this one.
      data = Bytes::copyOf(data->span());
    }
    Operation *constant =
        ir::createConstant(rewriter, op->getLoc(), to, ir::makeConstantAttr(to, std::move(*data)));
    if (const Attribute info = op->getAttr(ir::attr::tensors))
      constant->setAttr(ir::attr::tensors, info);
    rewriter.replaceOp(op, constant);
    return success();
  }
};

} // namespace

void addVolatilePairPatterns(RewritePatternSet &patterns, Preserve preserve) {
  patterns.add<RemoveVolatilePair>(patterns.getContext(), preserve);
}

void addTrivialRequantizePatterns(RewritePatternSet &patterns) {
  patterns.add<FoldTrivialRequantize>(patterns.getContext());
}

void addConstantLayoutPatterns(RewritePatternSet &patterns) {
  for (const StringRef opName : {"tfl.reshape", "tfl.transpose"})
    patterns.add<FoldConstantLayout>(patterns.getContext(), opName);
}

} // namespace quantlens::passes
