#include "core/ir/Constants.h"

#include "core/ir/ContextState.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Limits.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace quantlens::ir {
using namespace mlir;

namespace {

constexpr size_t largestInlineByteCount = 32;

Bytes borrow(ArrayRef<char> data) {
  return Bytes::borrow({reinterpret_cast<const uint8_t *>(data.data()), data.size()});
}

/// Nothing for a dynamic shape, an element of no fixed size, or an overflow.
std::optional<size_t> denseByteCount(Type type) {
  const auto shaped = dyn_cast<ShapedType>(type);
  const std::optional<ElementType> element = elementTypeOf(type);
  if (!shaped || !shaped.hasStaticShape() || !element || bitWidthOf(*element) == 0)
    return std::nullopt;
  std::optional<int64_t> bits = bitWidthOf(*element);
  for (const int64_t size : shaped.getShape())
    if (bits)
      bits = llvm::checkedMul(*bits, size);
  return bits ? std::optional<size_t>(llvm::divideCeil(*bits, 8)) : std::nullopt;
}

/// MLIR and the file format disagree on how to store elements narrower than a byte.
Bytes packNarrow(DenseIntElementsAttr data, size_t byteCount) {
  const int bits = bitWidthOf(*elementTypeOf(data.getType()));
  Bytes packed = Bytes::allocate(byteCount);
  const std::span<uint8_t> bytes = packed.writable<uint8_t>();
  std::ranges::fill(bytes, 0);
  for (const auto [index, element] : llvm::enumerate(data))
    bytes[index * bits / 8] |= element.getZExtValue() << (index * bits % 8);
  return packed;
}

} // namespace

ElementsAttr constantAttrOf(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !(isa<tfl::ConstOp, tfl::QConstOp>(op) || op->hasTrait<OpTrait::ConstantLike>()))
    return nullptr;
  return op->getAttrOfType<ElementsAttr>("value");
}

bool isOperator(Operation *op) {
  return !isa<tfl::TensorOp, tfl::NoValueOp, quantfork::StatsOp, func::ReturnOp>(op) &&
         !(op->getNumResults() == 1 && constantAttrOf(op->getResult(0)));
}

std::optional<Bytes> bytesOf(ElementsAttr data) {
  if (const auto resource = dyn_cast<DenseResourceElementsAttr>(data)) {
    if (!resource.getRawHandle().getBlob())
      ContextState::of(data.getContext()).workOut(resource.getRawHandle());
    const AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    return blob ? std::optional(borrow(blob->getData())) : std::nullopt;
  }
  const auto dense = dyn_cast<DenseIntOrFPElementsAttr>(data);
  const std::optional<size_t> byteCount = denseByteCount(data.getType());
  if (!dense || !byteCount)
    return std::nullopt;
  if (dense.isSplat())
    limits::checkUnpackedBytes(*byteCount);
  if (dense.getElementType().isInteger() && dense.getElementType().getIntOrFloatBitWidth() < 8)
    return packNarrow(cast<DenseIntElementsAttr>(dense), *byteCount);
  const ArrayRef<char> raw = dense.getRawData();
  if (raw.size() == *byteCount)
    return borrow(raw);
  Bytes repeated = Bytes::allocate(*byteCount);
  for (size_t offset = 0; offset < *byteCount; offset += raw.size())
    llvm::copy(raw, repeated.writable<char>().data() + offset);
  return repeated;
}

std::optional<Bytes> constantBytesOf(Value value) {
  const ElementsAttr data = constantAttrOf(value);
  return data ? bytesOf(data) : std::nullopt;
}

std::optional<Bytes> denseBytesOf(Value value) {
  std::optional<Bytes> bytes = constantBytesOf(value);
  if (!bytes || bytes->size() != denseByteCount(value.getType()) || extraOf(value, extra::sparsity))
    return std::nullopt;
  return bytes;
}

std::optional<FloatConstant> floatConstantOf(Value value) {
  std::optional<Bytes> data = isFloat32(value.getType()) ? denseBytesOf(value) : std::nullopt;
  if (!data)
    return std::nullopt;
  return FloatConstant{std::move(*data), cast<ShapedType>(value.getType()).getShape()};
}

ElementsAttr makeBlob(ShapedType type, Bytes data) {
  return DenseResourceElementsAttr::get(
      storageTypeOf(type), ContextState::of(type.getContext()).addBlob(std::move(data)));
}

ElementsAttr makeConstantAttr(ShapedType type, Bytes data) {
  type = storageTypeOf(type);
  const Type element = type.getElementType();
  if (data.size() > largestInlineByteCount || data.size() != denseByteCount(type) ||
      !element.isIntOrFloat() || element.getIntOrFloatBitWidth() < 8)
    return makeBlob(type, std::move(data));
  return DenseElementsAttr::getFromRawBuffer(
      type, {reinterpret_cast<const char *>(data.data()), data.size()});
}

ShapedType storageTypeOf(ShapedType type) {
  if (!quantizedTypeOf(type))
    return type;
  return type.clone(mlirTypeOf(*elementTypeOf(type), type.getContext()));
}

Operation *createConstant(OpBuilder &builder, Location location, Type type, ElementsAttr data) {
  if (quantizedTypeOf(type))
    return tfl::QConstOp::create(builder, location, type, type, data);
  return tfl::ConstOp::create(builder, location, type, data);
}

} // namespace quantlens::ir
