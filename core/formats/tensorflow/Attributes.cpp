#include "core/formats/tensorflow/Attributes.h"

#include "core/ir/Constants.h"
#include "core/ir/Types.h"
#include "core/ir/tf/TfTypes.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

namespace quantlens::tensorflow {
using namespace mlir;

namespace {

template <typename Printable>
std::string textOf(Printable printable) {
  return quantlens::printable(llvm::StringRef(formatted("{0}", printable)).take_front(80));
}

size_t elementCountOf(TensorType type) {
  const auto count = type.hasStaticShape() ? checkedElementCount(type.getShape()) : std::nullopt;
  if (!count)
    fail("a constant cannot have the type {0}", textOf(type));
  return *count;
}

/// The types like qint8 are plain integers, whose ranges the ops pass as further tensors.
ElementType storageOf(TensorType type) {
  switch (dataTypeOf(type)) {
  case wire::DT_QINT8: return ElementType::Int8;
  case wire::DT_QUINT8: return ElementType::UInt8;
  case wire::DT_QINT16: return ElementType::Int16;
  case wire::DT_QUINT16: return ElementType::UInt16;
  case wire::DT_QINT32: return ElementType::Int32;
  default: return *ir::elementTypeOf(type);
  }
}

size_t elementWidthOf(TensorType type) {
  const int bits = bitWidthOf(storageOf(type));
  if (bits < 8)
    fail("constants of the type {0} cannot be read", textOf(type));
  return bits / 8;
}

template <typename T>
std::span<const uint8_t> bytesIn(const google::protobuf::RepeatedField<T> &list) {
  return {reinterpret_cast<const uint8_t *>(list.data()), list.size() * sizeof(T)};
}

/// The elements that the tensor lists, which may be fewer than its shape has.
Bytes listedElements(const wire::TensorProto &tensor, ElementType type) {
  using enum ElementType;
  const auto narrowed = [](const auto &list, ElementType to) {
    return convertElements(Int32, Bytes::borrow(bytesIn(list)), to);
  };
  switch (type) {
  case Float32: return Bytes::borrow(bytesIn(tensor.float_val()));
  case Float64: return Bytes::borrow(bytesIn(tensor.double_val()));
  case Complex64: return Bytes::borrow(bytesIn(tensor.scomplex_val()));
  case Complex128: return Bytes::borrow(bytesIn(tensor.dcomplex_val()));
  case Int64: return Bytes::borrow(bytesIn(tensor.int64_val()));
  case UInt32: return Bytes::borrow(bytesIn(tensor.uint32_val()));
  case UInt64: return Bytes::borrow(bytesIn(tensor.uint64_val()));
  case Bool: return Bytes::borrow(bytesIn(tensor.bool_val()));
  case Float16:
  case BFloat16: return narrowed(tensor.half_val(), UInt16);
  default:
    if (isFloat(type))
      fail("a constant of the type {0} must hold its elements as bytes", nameOf(type));
    return narrowed(tensor.int_val(), type);
  }
}

ElementsAttr stringsFrom(const wire::TensorProto &tensor, TensorType type) {
  const size_t count = elementCountOf(type);
  SmallVector<StringRef> strings(tensor.string_val().begin(), tensor.string_val().end());
  if (strings.empty())
    strings.emplace_back();
  if (strings.size() > 1)
    limits::checkUnpackedBytes((count - std::min(count, strings.size())) * sizeof(StringRef));
  // One string stands for all by itself.
  strings.resize(strings.size() == 1 ? std::min<size_t>(count, 1) : count, strings.back());
  return DenseStringElementsAttr::get(type, strings);
}

/// A function's own attributes only instantiate templates, which saved graphs do not hold.
Attribute functionFrom(const wire::NameAttrList &function, MLIRContext *context) {
  return FlatSymbolRefAttr::get(context, function.name());
}

Attribute shapeFrom(const wire::TensorShapeProto &shape, MLIRContext *context) {
  const TensorType type = tensorTypeFrom(shape, Float32Type::get(context));
  return ir::tf_type::ShapeAttr::get(
      context, type.hasRank() ? type.getShape() : ArrayRef<int64_t>(), !type.hasRank());
}

Attribute listFrom(const wire::AttrValue::List &list, MLIRContext *context) {
  Builder builder(context);
  SmallVector<Attribute> items;
  for (const std::string &text : list.s())
    items.push_back(builder.getStringAttr(text));
  for (const int64_t integer : list.i())
    items.push_back(builder.getI64IntegerAttr(integer));
  for (const float real : list.f())
    items.push_back(builder.getF32FloatAttr(real));
  for (const bool flag : list.b())
    items.push_back(builder.getBoolAttr(flag));
  for (const int type : list.type())
    items.push_back(TypeAttr::get(typeFrom(static_cast<wire::DataType>(type), context)));
  for (const wire::TensorShapeProto &shape : list.shape())
    items.push_back(shapeFrom(shape, context));
  for (const wire::TensorProto &tensor : list.tensor())
    items.push_back(elementsFrom(tensor, context));
  for (const wire::NameAttrList &function : list.func())
    items.push_back(functionFrom(function, context));
  return builder.getArrayAttr(items);
}

wire::TensorShapeProto shapeMessageOf(ArrayRef<int64_t> sizes) {
  wire::TensorShapeProto shape;
  for (const int64_t size : sizes)
    shape.add_dim()->set_size(std::max<int64_t>(size, -1));
  return shape;
}

void append(wire::AttrValue::List &list, const wire::AttrValue &item) {
  switch (item.value_case()) {
  case wire::AttrValue::kS: return list.add_s(item.s());
  case wire::AttrValue::kI: return list.add_i(item.i());
  case wire::AttrValue::kF: return list.add_f(item.f());
  case wire::AttrValue::kB: return list.add_b(item.b());
  case wire::AttrValue::kType: return list.add_type(item.type());
  case wire::AttrValue::kShape: return list.add_shape()->CopyFrom(item.shape());
  case wire::AttrValue::kTensor: return list.add_tensor()->CopyFrom(item.tensor());
  case wire::AttrValue::kFunc: return list.add_func()->CopyFrom(item.func());
  default: fail("TensorFlow has no lists of lists");
  }
}

} // namespace

Type typeFrom(wire::DataType type, MLIRContext *context) {
  const Type element = ir::tf::typeOfDataType(type, context);
  if (!element)
    fail("data type {0} is unknown", static_cast<int>(type));
  return ir::tf::withoutRef(element);
}

wire::DataType dataTypeOf(Type type) {
  const int number = ir::tf::dataTypeOf(type);
  if (number == 0)
    fail("TensorFlow has no data type for {0}", textOf(type));
  return static_cast<wire::DataType>(number);
}

TensorType tensorTypeFrom(const wire::TensorShapeProto &shape, Type element) {
  if (shape.unknown_rank())
    return UnrankedTensorType::get(element);
  SmallVector<int64_t> sizes;
  for (const wire::TensorShapeProto::Dim &dim : shape.dim())
    sizes.push_back(dim.size() < 0 ? ShapedType::kDynamic : dim.size());
  return RankedTensorType::get(sizes, element);
}

ElementsAttr elementsFrom(TensorType type, Bytes data) {
  const size_t wanted = elementCountOf(type) * elementWidthOf(type);
  if (data.size() != wanted)
    fail("a constant of the type {0} needs {1} bytes but has {2}", textOf(type), wanted,
         data.size());
  return ir::makeConstantAttr(type, std::move(data));
}

ElementsAttr elementsFrom(const wire::TensorProto &tensor, MLIRContext *context) {
  const TensorType type = tensorTypeFrom(tensor.tensor_shape(), typeFrom(tensor.dtype(), context));
  if (tensor.dtype() == wire::DT_STRING)
    return stringsFrom(tensor, type);
  if (const StringRef content = tensor.tensor_content(); !content.empty())
    return elementsFrom(type, Bytes::copyOf({content.bytes_begin(), content.size()}));

  const size_t width = elementWidthOf(type);
  const Bytes listed = listedElements(tensor, storageOf(type));
  const size_t count = elementCountOf(type);
  const size_t given = std::min(listed.size() / width, count);
  if (given <= 1 && count > 0 && type.getElementType().isIntOrFloat() &&
      tensor.dtype() != wire::DT_BOOL) {
    SmallVector<char> element(listed.as<char>().data(), listed.as<char>().data() + given * width);
    element.resize(width);
    return DenseElementsAttr::getFromRawBuffer(type, element);
  }
  limits::checkUnpackedBytes((count - given) * width);
  Bytes data = Bytes::allocate(count * width);
  uint8_t *target = data.writable<uint8_t>().data();
  std::copy_n(listed.data(), given * width, target);
  for (size_t offset = given * width; offset < data.size(); ++offset)
    target[offset] = given == 0 ? 0 : target[offset - width];
  return elementsFrom(type, std::move(data));
}

wire::TensorProto tensorMessageOf(ElementsAttr elements) {
  wire::TensorProto tensor;
  tensor.set_dtype(dataTypeOf(elements.getType()));
  *tensor.mutable_tensor_shape() = shapeMessageOf(elements.getShapedType().getShape());
  if (const auto strings = dyn_cast<DenseStringElementsAttr>(elements)) {
    for (const StringRef text : strings.getRawStringData())
      tensor.add_string_val(text.str());
    return tensor;
  }
  const std::optional<Bytes> data = ir::bytesOf(elements);
  if (!data)
    fail("a constant's data was left out of the file");
  tensor.set_tensor_content(data->data(), data->size());
  return tensor;
}

Attribute attributeFrom(const wire::AttrValue &value, MLIRContext *context) {
  Builder builder(context);
  switch (value.value_case()) {
  case wire::AttrValue::kS: return builder.getStringAttr(value.s());
  case wire::AttrValue::kI: return builder.getI64IntegerAttr(value.i());
  case wire::AttrValue::kF: return builder.getF32FloatAttr(value.f());
  case wire::AttrValue::kB: return builder.getBoolAttr(value.b());
  case wire::AttrValue::kType: return TypeAttr::get(typeFrom(value.type(), context));
  case wire::AttrValue::kShape: return shapeFrom(value.shape(), context);
  case wire::AttrValue::kTensor: return elementsFrom(value.tensor(), context);
  case wire::AttrValue::kFunc: return functionFrom(value.func(), context);
  case wire::AttrValue::kPlaceholder: return builder.getStringAttr("$" + value.placeholder());
  // Old writers left an empty list without any value.
  default: return listFrom(value.list(), context);
  }
}

wire::AttrValue attrValueOf(Attribute attribute) {
  wire::AttrValue value;
  if (const auto text = dyn_cast<StringAttr>(attribute)) {
    value.set_s(text.str());
  } else if (const auto flag = dyn_cast<BoolAttr>(attribute)) {
    value.set_b(flag.getValue());
  } else if (const auto integer = dyn_cast<IntegerAttr>(attribute)) {
    value.set_i(integer.getValue().sextOrTrunc(64).getSExtValue());
  } else if (const auto real = dyn_cast<FloatAttr>(attribute)) {
    value.set_f(static_cast<float>(real.getValueAsDouble()));
  } else if (const auto type = dyn_cast<TypeAttr>(attribute)) {
    value.set_type(dataTypeOf(type.getValue()));
  } else if (const auto symbol = dyn_cast<FlatSymbolRefAttr>(attribute)) {
    value.mutable_func()->set_name(symbol.getValue().str());
  } else if (const auto function = dyn_cast<ir::tf_type::FuncAttr>(attribute)) {
    value.mutable_func()->set_name(function.getName().getRootReference().str());
    for (const NamedAttribute named : function.getAttrs()) {
      wire::AttrEntry &entry = *value.mutable_func()->add_attr();
      entry.set_key(named.getName().str());
      *entry.mutable_value() = attrValueOf(named.getValue());
    }
  } else if (const auto shape = dyn_cast<ir::tf_type::ShapeAttr>(attribute)) {
    *value.mutable_shape() = shapeMessageOf(shape.getShape());
    value.mutable_shape()->set_unknown_rank(shape.getUnranked());
  } else if (const auto elements = dyn_cast<ElementsAttr>(attribute)) {
    *value.mutable_tensor() = tensorMessageOf(elements);
  } else if (const auto items = dyn_cast<ArrayAttr>(attribute)) {
    wire::AttrValue::List &list = *value.mutable_list();
    for (const Attribute item : items)
      append(list, attrValueOf(item));
  } else {
    fail("TensorFlow has no attribute like {0}", textOf(attribute));
  }
  return value;
}

const wire::AttrValue *findAttr(const wire::NodeDef &node, StringRef name) {
  for (const wire::AttrEntry &entry : node.attr())
    if (entry.key() == name)
      return &entry.value();
  return nullptr;
}

} // namespace quantlens::tensorflow
