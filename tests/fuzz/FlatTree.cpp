#include "tests/fuzz/FlatTree.h"

#include "core/formats/tflite/Wire_bfbs_generated.h"

#include <algorithm>

namespace quantlens::fuzz {
using flatbuffers::Table;
using flatbuffers::uoffset_t;
using Field = FlatTable::Field;

namespace {

const reflection::Schema &schema() {
  return *reflection::GetSchema(tflite::wire::ModelBinarySchema::data());
}

void read(Field &field, const Table &table) {
  const flatbuffers::voffset_t slot = field.definition->offset();
  const size_t width = flatbuffers::GetTypeSize(field.elementType());
  field.isPresent = true;
  if (field.type() == reflection::Union)
    field.bytes.assign(1, table.GetField<char>(slot - sizeof slot, 0));

  if (flatbuffers::IsScalar(field.type())) {
    field.bytes.assign(reinterpret_cast<const char *>(table.GetAddressOf(slot)), width);
  } else if (field.type() == reflection::String) {
    field.bytes = table.GetPointer<const flatbuffers::String *>(slot)->str();
  } else if (field.type() != reflection::Vector) {
    if (field.tableType())
      field.tables.emplace_back(*field.tableType(), table.GetPointer<const Table *>(slot));
  } else if (field.tableType()) {
    for (const Table *element :
         *table.GetPointer<const flatbuffers::Vector<flatbuffers::Offset<Table>> *>(slot))
      field.tables.emplace_back(*field.tableType(), element);
  } else {
    const auto &list = *table.GetPointer<const flatbuffers::Vector<char> *>(slot);
    field.bytes.assign(list.data(), list.size() * width);
  }
}

uoffset_t write(flatbuffers::FlatBufferBuilder &builder, const FlatTable &table);

/// 0 for a field that points to nothing.
uoffset_t writeTarget(flatbuffers::FlatBufferBuilder &builder, const Field &field) {
  if (!field.isPresent || flatbuffers::IsScalar(field.type()))
    return 0;
  if (field.type() == reflection::String)
    return builder.CreateString(field.bytes).o;
  std::vector<flatbuffers::Offset<void>> tables;
  tables.reserve(field.tables.size());
  for (const FlatTable &table : field.tables)
    tables.emplace_back(write(builder, table));
  if (field.type() != reflection::Vector)
    return tables.empty() ? 0 : tables.front().o;
  if (field.tableType())
    return builder.CreateVector(tables).o;
  const size_t width = flatbuffers::GetTypeSize(field.elementType());
  const size_t count = field.bytes.size() / width;
  uint8_t *elements = nullptr;
  const uoffset_t list = builder.CreateUninitializedVector(count, width, &elements);
  std::copy_n(field.bytes.data(), count * width, elements);
  return list;
}

uoffset_t write(flatbuffers::FlatBufferBuilder &builder, const FlatTable &table) {
  std::vector<uoffset_t> targets(table.fields.size());
  std::ranges::transform(table.fields, targets.begin(),
                         [&](const Field &field) { return writeTarget(builder, field); });
  const uoffset_t start = builder.StartTable();
  for (size_t index = 0; index < targets.size(); ++index) {
    const Field &field = table.fields[index];
    const flatbuffers::voffset_t slot = field.definition->offset();
    if (!field.isPresent)
      continue;
    builder.AddOffset(slot, flatbuffers::Offset<void>(targets[index]));
    if (field.type() == reflection::Union || flatbuffers::IsScalar(field.type())) {
      builder.Align(field.bytes.size());
      builder.PushBytes(reinterpret_cast<const uint8_t *>(field.bytes.data()), field.bytes.size());
      builder.TrackField(field.type() == reflection::Union ? slot - sizeof slot : slot,
                         builder.GetSize());
    }
  }
  return builder.EndTable(start);
}

} // namespace

reflection::BaseType Field::elementType() const {
  return type() == reflection::Vector ? definition->type()->element() : type();
}

const reflection::Object *Field::tableType() const {
  const int index = definition->type()->index();
  if (elementType() == reflection::Obj)
    return schema().objects()->Get(index);
  if (type() != reflection::Union || bytes.empty() || bytes.front() == 0)
    return nullptr;
  const auto *member =
      schema().enums()->Get(index)->values()->LookupByKey(static_cast<uint8_t>(bytes.front()));
  return member ? schema().objects()->Get(member->union_type()->index()) : nullptr;
}

size_t Field::choiceCount() const {
  const int index = definition->type()->index();
  return index < 0 || elementType() == reflection::Obj
             ? 0
             : schema().enums()->Get(index)->values()->size();
}

FlatTable::FlatTable(const reflection::Object &type, const Table *data) {
  for (const reflection::Field *definition : *type.fields()) {
    // A union's tag travels with its table.
    if (definition->type()->base_type() == reflection::UType)
      continue;
    fields.push_back({definition});
    if (data && data->CheckField(definition->offset()))
      read(fields.back(), *data);
  }
}

Field &FlatTable::operator[](std::string_view name) {
  return *std::ranges::find(fields, name, &Field::name);
}

std::optional<FlatTable> unpackModel(std::string_view file) {
  const auto *data = reinterpret_cast<const uint8_t *>(file.data());
  flatbuffers::Verifier verifier(data, file.size());
  if (!tflite::wire::VerifyModelBuffer(verifier))
    return std::nullopt;
  return FlatTable(*schema().root_table(), flatbuffers::GetAnyRoot(data));
}

std::string packModel(const FlatTable &model) {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(flatbuffers::Offset<void>(write(builder, model)), tflite::wire::ModelIdentifier());
  return {reinterpret_cast<const char *>(builder.GetBufferPointer()), builder.GetSize()};
}

} // namespace quantlens::fuzz
