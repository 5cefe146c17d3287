#include "core/formats/tflite/Reflection.h"

#include "core/formats/tflite/Wire_bfbs_generated.h"
#include "core/ir/Dialects.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <flatbuffers/reflection.h>
#include <llvm/ADT/StringMap.h>

namespace quantlens::tflite {
using namespace mlir;
using flatbuffers::Table;
using flatbuffers::uoffset_t;
using reflection::BaseType;

namespace {

const reflection::Schema &schema() {
  return *reflection::GetSchema(wire::ModelBinarySchema::data());
}

template <typename Definition>
StringRef shortName(const Definition &definition) {
  return viewOf(definition.name()).rsplit('.').second;
}

template <typename Definition>
llvm::StringMap<const Definition *>
byShortName(const flatbuffers::Vector<flatbuffers::Offset<Definition>> &definitions) {
  llvm::StringMap<const Definition *> map;
  for (const Definition *definition : definitions)
    map[shortName(*definition)] = definition;
  return map;
}

const reflection::Object &tableNamed(StringRef name) {
  static const auto tables = byShortName(*schema().objects());
  const reflection::Object *table = tables.lookup(name);
  if (!table)
    fail("the file format has no table '{0}'", printable(name));
  return *table;
}

const reflection::Enum &enumNamed(StringRef name) {
  static const auto enums = byShortName(*schema().enums());
  return *enums.lookup(name);
}

StringRef enumeratorName(const reflection::Enum &type, int64_t value) {
  const reflection::EnumVal *enumerator = type.values()->LookupByKey(value);
  return enumerator ? viewOf(enumerator->name()) : StringRef();
}

std::optional<int64_t> enumeratorValue(const reflection::Enum &type, StringRef name) {
  for (const reflection::EnumVal *enumerator : *type.values())
    if (viewOf(enumerator->name()) == name)
      return enumerator->value();
  return std::nullopt;
}

/// Calls `use` with a zero of the C++ type that stands for the scalar `type`.
template <typename Use>
auto withScalarType(BaseType type, Use use) {
  switch (type) {
  // NOLINTNEXTLINE(bugprone-branch-clone): they differ in type.
  case reflection::Byte: return use(int8_t());
  case reflection::Short: return use(int16_t());
  case reflection::UShort: return use(uint16_t());
  case reflection::Int: return use(int32_t());
  case reflection::UInt: return use(uint32_t());
  case reflection::Long: return use(int64_t());
  case reflection::ULong: return use(uint64_t());
  case reflection::Float: return use(float());
  default: return use(uint8_t());
  }
}

struct FieldSchema {
  const reflection::Field &definition;

  StringRef name() const { return viewOf(definition.name()); }
  BaseType type() const { return definition.type()->base_type(); }
  BaseType elementType() const { return definition.type()->element(); }
  bool isScalar() const { return flatbuffers::IsScalar(type()); }
  bool isRare() const {
    return definition.attributes() && definition.attributes()->LookupByKey("rare");
  }
  bool namesSubgraph() const {
    return name().contains("subgraph") || name() == "called_computations";
  }
  /// Only for a scalar, a union, or a list of scalars.
  const reflection::Enum *enumeration() const {
    const int index = definition.type()->index();
    return index < 0 ? nullptr : schema().enums()->Get(index);
  }
  StringRef tableName() const {
    return shortName(*schema().objects()->Get(definition.type()->index()));
  }
  template <typename T>
  T defaultValue() const {
    return std::is_floating_point_v<T> ? static_cast<T>(definition.default_real())
                                       : static_cast<T>(definition.default_integer());
  }
};

template <typename Attr>
Attr expect(Attribute value, StringRef field) {
  const auto typed = dyn_cast<Attr>(value);
  if (!typed)
    fail("'{0}' has a value of the wrong kind", field);
  return typed;
}

} // namespace

StringRef unionMemberName(StringRef unionName, int tag) {
  return enumeratorName(enumNamed(unionName), tag);
}

uint8_t unionTagOf(StringRef unionName, StringRef member) {
  return enumeratorValue(enumNamed(unionName), member).value_or(0);
}

struct TableReader::Field : FieldSchema {
  const Table &table;

  template <typename T>
  const T *pointer() const {
    return table.GetPointer<const T *>(definition.offset());
  }
};

void TableReader::checkFields(StringRef tableName, const void *data) {
  const auto &table = *static_cast<const Table *>(data);
  const auto end = flatbuffers::ReadScalar<flatbuffers::voffset_t>(table.GetVTable());
  for (unsigned slot = flatbuffers::FieldIndexToOffset(tableNamed(tableName).fields()->size());
       slot < end; slot += 2)
    if (table.CheckField(slot))
      addLoss(
          formatted("field {0} of {1}, which is newer than QuantLens", slot / 2 - 2, tableName));
}

DictionaryAttr TableReader::read(StringRef tableName, const void *data) {
  checkFields(tableName, data);
  const auto &table = *static_cast<const Table *>(data);
  NamedAttrList fields;
  for (const reflection::Field *definition : *tableNamed(tableName).fields()) {
    const Field field{{*definition}, table};
    Attribute value;
    if (field.isScalar()) {
      value = readScalar(field);
    } else if (!table.CheckField(definition->offset())) {
      continue;
    } else if (field.type() == reflection::String) {
      value = builder_.getStringAttr(viewOf(field.pointer<flatbuffers::String>()));
    } else if (field.type() == reflection::Vector) {
      value = readVector(field);
    } else if (field.type() == reflection::Obj) {
      value = read(field.tableName(), field.pointer<Table>());
    } else if (const auto tag = table.GetField<uint8_t>(definition->offset() - 2, 0)) {
      const StringRef member = enumeratorName(*field.enumeration(), tag);
      if (member.empty())
        addLoss(
            formatted("{0} of {1}, whose kind is newer than QuantLens", field.name(), tableName));
      else
        value = read(member, field.pointer<Table>());
    }
    if (value)
      fields.append(field.name(), value);
  }
  return fields.getDictionary(builder_.getContext());
}

Attribute TableReader::subgraphAt(int64_t index) {
  if (index >= 0 && std::cmp_less(index, subgraphs_.size()))
    return subgraphs_[index];
  return builder_.getI64IntegerAttr(index);
}

Attribute TableReader::readScalar(const Field &field) {
  return withScalarType(field.type(), [&]<typename T>(T) -> Attribute {
    const T value = field.table.GetField<T>(field.definition.offset(), field.defaultValue<T>());
    if ((field.isRare() || field.type() == reflection::UType) && value == field.defaultValue<T>())
      return nullptr;
    if constexpr (std::is_floating_point_v<T>) {
      return builder_.getF32FloatAttr(value);
    } else {
      if (field.type() == reflection::Bool)
        return builder_.getBoolAttr(value != 0);
      if (field.namesSubgraph())
        return subgraphAt(value);
      if (const reflection::Enum *type = field.enumeration()) {
        if (const StringRef name = enumeratorName(*type, value); !name.empty())
          return builder_.getStringAttr(name);
        if (field.type() == reflection::UType)
          return nullptr;
      }
      if (std::in_range<int32_t>(std::numeric_limits<T>::max()))
        return builder_.getI32IntegerAttr(value);
      return builder_.getI64IntegerAttr(value);
    }
  });
}

Attribute TableReader::readVector(const Field &field) {
  if (field.elementType() == reflection::Obj)
    return readList(field.tableName(),
                    *field.pointer<flatbuffers::Vector<flatbuffers::Offset<Table>>>());
  return withScalarType(field.elementType(), [&]<typename T>(T) -> Attribute {
    const ArrayRef<T> values = viewOf(field.pointer<flatbuffers::Vector<T>>());
    if constexpr (std::is_floating_point_v<T>) {
      return builder_.getDenseF32ArrayAttr(values);
    } else if constexpr (sizeof(T) == 1) {
      if (field.elementType() == reflection::Bool)
        return builder_.getDenseBoolArrayAttr(SmallVector<bool>(values));
      return ir::tfl::ConstBytesAttr::get(
          builder_.getContext(), {reinterpret_cast<const char *>(values.data()), values.size()});
    } else {
      if (field.namesSubgraph())
        return builder_.getArrayAttr(
            llvm::map_to_vector(values, [&](T index) { return subgraphAt(index); }));
      if (std::in_range<int32_t>(std::numeric_limits<T>::max()))
        return builder_.getDenseI32ArrayAttr(SmallVector<int32_t>(values));
      return builder_.getDenseI64ArrayAttr(SmallVector<int64_t>(values));
    }
  });
}

struct TableWriter::Field : FieldSchema {};

uoffset_t TableWriter::write(StringRef tableName, Attribute dictionary) {
  const reflection::Object &table = tableNamed(tableName);
  const auto fields = expect<DictionaryAttr>(dictionary, tableName);
  // A table cannot be open while what it points to is written.
  SmallVector<std::tuple<Field, Attribute, uoffset_t>, 8> pending;
  for (const NamedAttribute named : fields) {
    const reflection::Field *definition = table.fields()->LookupByKey(named.getName().data());
    if (!definition)
      fail("{0} has no field '{1}'", tableName, printable(named.getName().getValue()));
    const Field field{{*definition}};
    const Attribute value = named.getValue();
    uoffset_t offset = 0;
    if (field.type() == reflection::String) {
      const StringRef text = expect<StringAttr>(value, field.name());
      offset = builder_.CreateString(text.data(), text.size()).o;
    } else if (field.type() == reflection::Vector) {
      offset = writeVector(field, value);
    } else if (field.type() == reflection::Obj) {
      offset = write(field.tableName(), value);
    } else if (field.type() == reflection::Union) {
      const auto member = fields.getAs<StringAttr>((field.name() + "_type").str());
      offset = write(member ? member.getValue() : "", value);
    }
    pending.emplace_back(field, value, offset);
  }
  const uoffset_t start = builder_.StartTable();
  for (const auto &[field, value, offset] : pending) {
    if (field.isScalar())
      addScalar(field, value);
    else
      builder_.AddOffset(field.definition.offset(), flatbuffers::Offset<void>(offset));
  }
  return builder_.EndTable(start);
}

uoffset_t TableWriter::writeList(StringRef tableName, Attribute list) {
  if (!list)
    return 0;
  std::vector<flatbuffers::Offset<void>> tables;
  for (const Attribute fields : expect<ArrayAttr>(list, tableName))
    tables.emplace_back(write(tableName, fields));
  return builder_.CreateVector(tables).o;
}

int64_t TableWriter::integerOf(const Field &field, Attribute value) const {
  if (const auto symbol = dyn_cast<FlatSymbolRefAttr>(value)) {
    const int index = subgraphIndices_.lookup_or(symbol, -1);
    if (index < 0)
      fail("'{0}' names the missing function @{1}", field.name(), printable(symbol.getValue()));
    return index;
  }
  if (const auto name = dyn_cast<StringAttr>(value); name && field.enumeration()) {
    const std::optional<int64_t> number = enumeratorValue(*field.enumeration(), name);
    if (!number)
      fail("'{0}' cannot be \"{1}\"", field.name(), printable(name.getValue()));
    return *number;
  }
  const APInt number = expect<IntegerAttr>(value, field.name()).getValue();
  return number.getBitWidth() == 1 ? number.getBoolValue() : number.sextOrTrunc(64).getSExtValue();
}

void TableWriter::addScalar(const Field &field, Attribute value) {
  withScalarType(field.type(), [&]<typename T>(T) {
    const T number = std::is_floating_point_v<T>
                         ? static_cast<T>(expect<FloatAttr>(value, field.name()).getValueAsDouble())
                         : static_cast<T>(integerOf(field, value));
    builder_.AddElement<T>(field.definition.offset(), number, field.defaultValue<T>());
  });
}

uoffset_t TableWriter::writeVector(const Field &field, Attribute value) {
  if (field.elementType() == reflection::Obj)
    return writeList(field.tableName(), value);
  return withScalarType(field.elementType(), [&]<typename T>(T) {
    std::vector<T> values;
    auto assign = [&](auto list) { values.assign(list.begin(), list.end()); };
    if (const auto bytes = dyn_cast<ir::tfl::ConstBytesAttr>(value))
      assign(bytes.getValue().bytes());
    else if (const auto flags = dyn_cast<DenseBoolArrayAttr>(value))
      assign(flags.asArrayRef());
    else if (const auto floats = dyn_cast<DenseF32ArrayAttr>(value))
      assign(floats.asArrayRef());
    else if (const auto integers = dyn_cast<DenseI32ArrayAttr>(value))
      assign(integers.asArrayRef());
    else if (const auto longs = dyn_cast<DenseI64ArrayAttr>(value))
      assign(longs.asArrayRef());
    else
      for (const Attribute element : expect<ArrayAttr>(value, field.name()))
        values.push_back(static_cast<T>(integerOf(field, element)));
    // The format asks for up to 16-byte alignment on some byte lists, and reflection omits which.
    if (sizeof(T) == 1)
      builder_.ForceVectorAlignment(values.size(), 1, 16);
    return builder_.CreateVector(values).o;
  });
}

} // namespace quantlens::tflite
