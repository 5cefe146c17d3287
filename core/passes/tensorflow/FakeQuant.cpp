#include "core/passes/tensorflow/FakeQuant.h"

#include "core/ir/Constants.h"
#include "core/ir/Dialects.h"
#include "core/ir/OpId.h"
#include "core/ir/Types.h"
#include "core/passes/PassSupport.h"
#include "core/passes/tensorflow/TfPasses.h"
#include "core/quant/Ranges.h"

#include <mlir/IR/TypeUtilities.h>

namespace quantlens::passes {
using namespace mlir;
using ir::tf::attributeOf;

#define GEN_PASS_DEF_CONVERTFAKEQUANTPASS
#include "core/passes/TfPasses.h.inc"

namespace {

Type expressedIn(Type real, ir::QuantizedType type) {
  using namespace mlir::quant;
  if (const auto perAxis = dyn_cast<UniformQuantizedPerAxisType>(type))
    return UniformQuantizedPerAxisType::get(
        type.getFlags(), type.getStorageType(), real, perAxis.getScales(), perAxis.getZeroPoints(),
        perAxis.getQuantizedDimension(), type.getStorageTypeMin(), type.getStorageTypeMax());
  const auto perTensor = cast<UniformQuantizedType>(type);
  return UniformQuantizedType::get(type.getFlags(), type.getStorageType(), real,
                                   perTensor.getScale(), perTensor.getZeroPoint(),
                                   type.getStorageTypeMin(), type.getStorageTypeMax());
}

/// `real` with elements that `params` describe; null if they do not fit it.
Type withParams(Type real, const quant::Params &params) {
  const Type expressed = getElementTypeOrSelf(real);
  auto shaped = dyn_cast<ShapedType>(real);
  std::optional<std::vector<int64_t>> shape = ir::shapeOf(real);
  if (!isa<TensorType>(real))
    shape = shaped ? shaped.getShape().vec() : std::vector<int64_t>();
  if (!isa<FloatType>(expressed) || !quant::faultIn(params, shape).empty())
    return nullptr;
  const Type element = expressedIn(expressed, ir::quantizedTypeOf(params, real.getContext()));
  return shaped ? shaped.clone(element) : element;
}

/// Empty for anything but floats.
std::vector<double> floatsIn(Attribute attribute) {
  if (const auto number = dyn_cast_if_present<FloatAttr>(attribute))
    return {number.getValueAsDouble()};
  std::vector<double> numbers;
  const auto elements = dyn_cast_if_present<ElementsAttr>(attribute);
  if (const auto dense = dyn_cast_if_present<DenseFPElementsAttr>(attribute)) {
    for (const APFloat &number : dense)
      numbers.push_back(FloatAttr::getValueAsDouble(number));
  } else if (elements && elements.getElementType().isF32()) {
    const Bytes data = ir::bytesOf(elements).value_or(Bytes());
    llvm::append_range(numbers, data.as<float>());
  }
  return numbers;
}

/// A frozen graph reads each former variable through an Identity.
Attribute constantBound(Operation *op, unsigned index) {
  if (index >= op->getNumOperands())
    return nullptr;
  Value bound = op->getOperand(index);
  while (ir::tf::opNameOf(bound.getDefiningOp()) == "Identity" &&
         bound.getDefiningOp()->getNumOperands() == 1)
    bound = bound.getDefiningOp()->getOperand(0);
  return ir::constantAttrOf(bound);
}

/// Before: use(FakeQuantWithMinMax... %x)
/// After:  use(dcast (qcast %x)), signed and not volatile
struct FakeQuantToPair : RewritePattern {
  FakeQuantToPair(MLIRContext *context, StringRef opName)
      : RewritePattern(opName, /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    if (op->getNumOperands() == 0 || op->getNumResults() != 1 ||
        !isa<TensorType>(op->getOperand(0).getType()))
      return rewriter.notifyMatchFailure(op, "it is malformed");
    const auto bits = attributeOf<IntegerAttr>(op, "num_bits");
    if (!bits || bits.getValue() != 8)
      return rewriter.notifyMatchFailure(op, "its width is not 8 bits");

    const StringRef name = ir::tf::opNameOf(op);
    const bool hasOperandBounds = name.contains("Vars");
    FakeQuantAttributes attributes{
        .min = hasOperandBounds ? constantBound(op, 1) : attributeOf(op, "min"),
        .max = hasOperandBounds ? constantBound(op, 2) : attributeOf(op, "max"),
        .isNarrow = attributeOf(op, "narrow_range") == rewriter.getBoolAttr(true)};
    if (!attributes.min || !attributes.max)
      return rewriter.notifyMatchFailure(op, "its bounds are not constants");
    const Value input = op->getOperand(0);
    if (name.ends_with("PerChannel")) {
      const auto ranked = dyn_cast<RankedTensorType>(input.getType());
      if (!ranked)
        return rewriter.notifyMatchFailure(op,
                                           "its input's rank, and so its last axis, is unknown");
      attributes.axis = ranked.getRank() - 1;
    }
    const Type type = typeFromFakeQuant(input.getType(), attributes, /*isSigned=*/true);
    if (!type)
      return rewriter.notifyMatchFailure(op, "its bounds are not ranges that fit its input");

    const Value quantized =
        ir::quantfork::QCastOp::create(rewriter, ir::derivedFrom(op->getLoc()), type, input);
    Operation *real =
        ir::quantfork::DCastOp::create(rewriter, op->getLoc(), op->getResultTypes(), quantized);
    if (const Attribute names = op->getDiscardableAttr(ir::attr::tensors))
      real->setDiscardableAttr(ir::attr::tensors, names);
    rewriter.replaceOp(op, real);
    return success();
  }
};

struct ConvertFakeQuant : impl::ConvertFakeQuantPassBase<ConvertFakeQuant> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    for (const StringRef opName : {"tf.FakeQuantWithMinMaxArgs", "tf.FakeQuantWithMinMaxVars",
                                   "tf.FakeQuantWithMinMaxVarsPerChannel"})
      patterns.add<FakeQuantToPair>(&getContext(), opName);
    if (failed(runGuarded(getOperation(),
                          [&] { applyPatterns(getOperation(), std::move(patterns)); })))
      signalPassFailure();
  }
};

} // namespace

Type quantizedTypeFor(Type real, std::span<const quant::Range> ranges, quant::Storage storage,
                      std::optional<int32_t> axis) {
  auto isSound = [](quant::Range range) {
    return std::isfinite(range.max - range.min) && range.min <= range.max;
  };
  if (ranges.empty() || (ranges.size() > 1 && !axis) || !llvm::all_of(ranges, isSound))
    return nullptr;
  return withParams(real, quant::paramsForRanges(ranges, storage, axis));
}

Type typeFromFakeQuant(Type real, const FakeQuantAttributes &attributes, bool isSigned) {
  const std::vector<double> mins = floatsIn(attributes.min);
  const std::vector<double> maxes = floatsIn(attributes.max);
  if (mins.size() != maxes.size())
    return nullptr;
  std::vector<quant::Range> ranges;
  for (const auto [min, max] : llvm::zip(mins, maxes))
    ranges.push_back({min, max});
  return quantizedTypeFor(real, ranges,
                          quant::storageFor(attributes.bits, isSigned, attributes.isNarrow),
                          attributes.axis);
}

Type moveQuantizedType(Type source, Type target, std::optional<int32_t> axis) {
  const ir::QuantizedType element =
      isa_and_present<TensorType>(source) ? ir::quantizedTypeOf(source) : nullptr;
  if (!element || getElementTypeOrSelf(target) != element.getExpressedType())
    return nullptr;
  const quant::Params params = ir::paramsOf(element);
  if (!params.axis)
    return withParams(target, params);

  const std::vector<int64_t> shape = ir::shapeOf(target).value_or(std::vector<int64_t>());
  const auto count = std::ssize(params.scales);
  if (!axis || *axis < 0 || *axis >= std::ssize(shape) || shape[*axis] <= 0 ||
      shape[*axis] % count != 0)
    return nullptr;
  quant::Params repeated{.storage = params.storage, .axis = axis};
  for (int64_t done = 0; done < shape[*axis]; done += count) {
    llvm::append_range(repeated.scales, params.scales);
    llvm::append_range(repeated.zeroPoints, params.zeroPoints);
  }
  return withParams(target, repeated);
}

} // namespace quantlens::passes
