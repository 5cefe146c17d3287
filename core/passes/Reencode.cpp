#include "core/passes/Reencode.h"

#include "core/analysis/KernelRules.h"
#include "core/ir/Casts.h"
#include "core/ir/OpVersion.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/quant/Bias.h"
#include "core/quant/Ranges.h"
#include "core/quant/Regrid.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"

namespace quantlens::passes {
using namespace mlir;

namespace {

bool isWide(const Encoding &encoding) {
  return encoding && encoding->storage.bits > 32;
}

Type elementTypeFor(const Encoding &encoding, MLIRContext *context) {
  if (!encoding)
    return Float32Type::get(context);
  if (isWide(encoding))
    return IntegerType::get(context, 64);
  return ir::quantizedTypeOf(*encoding, context);
}

/// No `!quant` type has 64 bits, so such parameters stand among the tensor's extras.
DictionaryAttr fieldsFor(const quant::Params &params, Builder builder) {
  NamedAttrList fields;
  fields.set("scale", builder.getDenseF32ArrayAttr(llvm::to_vector_of<float>(params.scales)));
  fields.set("zero_point", builder.getDenseI64ArrayAttr(params.zeroPoints));
  if (params.axis.value_or(0) != 0)
    fields.set("quantized_dimension", builder.getI32IntegerAttr(*params.axis));
  return fields.getDictionary(builder.getContext());
}

bool isStoredAs(Value value, const Encoding &encoding) {
  const Encoding own = ir::paramsOf(value);
  if (!own || !encoding)
    return !encoding && ir::isFloat32(value.getType());
  return own->storage.bits == encoding->storage.bits &&
         own->storage.isSigned == encoding->storage.isSigned &&
         own->zeroPoints == encoding->zeroPoints &&
         (own->scales.size() == 1 || own->axis == encoding->axis) &&
         quant::withFloatScales(*own).scales == quant::withFloatScales(*encoding).scales;
}

/// One cast of `source`, before `reader`: one that is there already, or a new one.
Value castOf(Value source, const Encoding &encoding, Operation *reader) {
  for (Operation *user : source.getUsers()) {
    if (isa<ir::QuantizeLike, ir::DequantizeLike>(user) && user != reader &&
        isStoredAs(user->getResult(0), encoding)) {
      if (reader->isBeforeInBlock(user))
        user->moveBefore(reader);
      return user->getResult(0);
    }
  }
  OpBuilder builder(reader);
  if (!encoding)
    return ir::createDequantize(builder, ir::CastSpelling::Tfl, source.getLoc(), source);
  const Value result = ir::createQuantize(builder, ir::CastSpelling::Tfl, source.getLoc(), source,
                                          ir::quantizedTypeOf(*encoding, source.getContext()));
  result.getDefiningOp()->removeAttr(ir::attr::isVolatile);
  return result;
}

} // namespace

bool canRequantize(const quant::Params &from, const quant::Params &to) {
  auto typeOf = [](const quant::Storage &storage) {
    if (storage.bits == 8)
      return storage.isSigned ? ElementType::Int8 : ElementType::UInt8;
    return storage.bits == 16 && storage.isSigned ? ElementType::Int16 : ElementType::Variant;
  };
  if (from.storage.bits == 16 && to.storage.bits == 16 && (from.zeroPoints[0] || to.zeroPoints[0]))
    return false;
  return !from.axis && !to.axis &&
         analysis::hasRequantizeKernel(typeOf(from.storage), typeOf(to.storage));
}

std::optional<ir::FloatConstant> realValuesOf(Value constant) {
  const std::optional<Bytes> data = ir::denseBytesOf(constant);
  if (!data || ir::isFloat32(constant.getType()))
    return ir::floatConstantOf(constant);
  const ArrayRef<int64_t> shape = cast<ShapedType>(constant.getType()).getShape();
  if (ir::elementTypeOf(constant.getType()) == ElementType::Float16)
    return {{convertElements(ElementType::Float16, *data, ElementType::Float32), shape}};
  const Encoding params = ir::paramsOf(constant);
  if (!params || !quant::faultIn(*params, shape.vec()).empty())
    return std::nullopt;
  return {{quant::dequantizeValues(*data, shape, *params), shape}};
}

void setEncoding(Value value, const Encoding &encoding) {
  MLIRContext *context = value.getContext();
  const Type element = elementTypeFor(encoding, context);
  if (const ir::QuantizedType quantized = ir::quantizedTypeOf(element))
    return ir::retype(value, quantized);
  value.setType(cast<TensorType>(value.getType()).clone(element));
  const ir::tfl::TensorInfoAttr info = ir::infoOf(value);
  if (!info && !encoding)
    return;
  NamedAttrList extras(info ? info.getExtras() : nullptr);
  extras.erase(ir::extra::quantization);
  extras.erase(ir::extra::initialData);
  if (encoding)
    extras.set(ir::extra::quantization, fieldsFor(*encoding, Builder(context)));
  ir::setInfo(value, ir::tfl::TensorInfoAttr::get(context, info ? info.getIndex() : INT32_MAX,
                                                  info ? info.getName() : "bias",
                                                  extras.empty() ? nullptr
                                                                 : extras.getDictionary(context)));
}

static ir::FloatConstant realValuesAt(OpOperand &operand) {
  const std::optional<ir::FloatConstant> real = realValuesOf(castSourcesOf(operand.get()).back());
  if (!real)
    fail("{0}: its operand {1} is not a dense constant with sound parameters",
         ir::describe(operand.getOwner()), operand.getOperandNumber());
  return *real;
}

static void storeAt(OpOperand &operand, const ir::FloatConstant &real, const Encoding &encoding) {
  const Value before = operand.get();
  const Value source = castSourcesOf(before).back();
  if (const std::string fault = encoding ? quant::faultIn(*encoding, real.shape.vec()) : "";
      !fault.empty())
    fail("{0}: its operand {1} cannot be quantized: {2}", ir::describe(operand.getOwner()),
         operand.getOperandNumber(), fault);
  OpBuilder builder(before.getContext());
  const ShapedType type =
      cast<ShapedType>(source.getType()).clone(elementTypeFor(encoding, builder.getContext()));
  // Copied, as the source's blob may be released before this one.
  const Bytes data =
      encoding ? quant::quantizeValues(real.tensor(), *encoding) : Bytes::copyOf(real.data.span());
  const Value constant = deriveConstant(builder, source, type, ir::makeConstantAttr(type, data));
  if (isWide(encoding))
    setEncoding(constant, encoding);
  operand.set(constant);
  eraseIfUnread(before);
}

void reencodeConstant(OpOperand &operand, const Encoding &encoding) {
  const ir::FloatConstant real = realValuesAt(operand);
  if (!isStoredAs(operand.get(), encoding) || castSourcesOf(operand.get()).size() > 1)
    storeAt(operand, real, encoding);
}

void makeWeightsSymmetric(OpOperand &weights, int bits, bool isPerAxis) {
  const ir::FloatConstant real = realValuesAt(weights);
  const int axis = ir::factsOf(weights.getOwner())->weightAxis;
  const bool hasAxis = axis >= 0 && axis < std::ssize(real.shape);
  const quant::Regridded moved =
      quant::regrid(real.tensor(), *ir::paramsOf(castSourcesOf(weights.get()).back()),
                    quant::Storage::of(bits, /*isSigned=*/true, /*narrow=*/true),
                    hasAxis ? std::optional(axis) : std::nullopt, isPerAxis);
  const auto *start = reinterpret_cast<const uint8_t *>(moved.values.data());
  storeAt(weights, {Bytes::borrow({start, real.data.size()}), real.shape}, moved.params);
}

void refitBias(Operation *op) {
  const ir::OpFacts *facts = ir::factsOf(op);
  if (!facts || !facts->bias || facts->bias.operand >= op->getNumOperands() ||
      isa<NoneType>(op->getOperand(facts->bias.operand).getType()))
    return;
  OpOperand &bias = op->getOpOperand(facts->bias.operand);
  OpOperand &weights = op->getOpOperand(facts->bias.weights);
  const Encoding inputParams = ir::paramsOf(op->getOperand(facts->bias.input));
  Encoding weightParams = ir::paramsOf(weights.get());
  if (!inputParams && ir::isFloat32(bias.get().getType()))
    return;
  const std::optional<ir::FloatConstant> real = realValuesOf(castSourcesOf(bias.get()).back());
  if (!real)
    fail("{0}: its bias is not a constant with sound parameters", ir::describe(op));

  Encoding params;
  if (inputParams) {
    if (weightParams)
      params = quant::paramsForBias(*inputParams, *weightParams,
                                    static_cast<int>(real->shape.size()) - 1);
    if (!params || inputParams->axis || !quant::faultIn(*params, real->shape.vec()).empty())
      fail("{0}: its input's and its weights' scales give none for its bias", ir::describe(op));
    // The guard is for 32 bits. A 16-bit kernel's sums have room for 2^10 times as much.
    const bool hasWideInput = inputParams->storage.bits > 8;
    quant::Params guarded = *inputParams;
    guarded.scales[0] *= hasWideInput ? 1024 : 1;
    quant::Params limit = *quant::paramsForBias(guarded, *weightParams, 0);
    if (quant::guardBiasOverflow(real->tensor().values, guarded, *weightParams, limit)) {
      reencodeConstant(weights, weightParams);
      params = quant::paramsForBias(*inputParams, *weightParams, params->axis.value_or(0));
    }
    if (hasWideInput)
      params->storage = quant::Storage::of(64, /*isSigned=*/true);
  }
  // Without this option the kernel takes the bias as it comes.
  if (ir::elementTypeOf(elementTypeFor(params, op->getContext())) !=
      ir::elementTypeOf(bias.get().getType()))
    op->removeAttr("quantized_bias_type");
  reencodeConstant(bias, params);
  ir::updateVersion(op);
}

void convertOperand(OpOperand &operand, const Encoding &encoding) {
  const Value before = operand.get();
  if (isStoredAs(before, encoding))
    return;
  const SmallVector<Value> sources = castSourcesOf(before);
  const auto *found =
      llvm::find_if(sources, [&](Value source) { return isStoredAs(source, encoding); });
  Value after = found == sources.end() ? sources.back() : *found;
  if (found == sources.end()) {
    if (!ir::isFloat32(after.getType()) && !ir::quantizedTypeOf(after.getType()))
      fail("{0}: its operand {1} has no sound parameters", ir::describe(operand.getOwner()),
           operand.getOperandNumber());
    if (const Encoding own = ir::paramsOf(after);
        own && encoding && !canRequantize(*own, *encoding))
      after = castOf(after, std::nullopt, operand.getOwner());
    after = castOf(after, encoding, operand.getOwner());
  }
  operand.set(after);
  eraseIfUnread(before);
}

SmallVector<Value> castSourcesOf(Value value) {
  SmallVector<Value> sources = {value};
  bool wasFloat = false;
  while (isa_and_present<ir::QuantizeLike, ir::DequantizeLike>(value.getDefiningOp())) {
    wasFloat |= ir::isFloat32(value.getType());
    value = value.getDefiningOp()->getOperand(0);
    const bool isFloat = ir::isFloat32(value.getType());
    if (isFloat ? wasFloat : !ir::quantizedTypeOf(value.getType()) && !ir::constantAttrOf(value))
      break;
    sources.push_back(value);
  }
  return sources;
}

void eraseIfUnread(Value value) {
  Operation *op = value.getDefiningOp();
  while (op && isOpTriviallyDead(op) &&
         (!ir::isOperator(op) || isa<ir::QuantizeLike, ir::DequantizeLike>(op))) {
    Operation *next = op->getNumOperands() ? op->getOperand(0).getDefiningOp() : nullptr;
    std::exchange(op, next)->erase();
  }
}

} // namespace quantlens::passes
