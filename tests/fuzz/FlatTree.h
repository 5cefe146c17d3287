#pragma once

#include "core/formats/tflite/Wire.h"

#include <flatbuffers/reflection.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace quantlens::fuzz {

/// A table of a .tflite file, unpacked so that any field can change or grow.
struct FlatTable {
  struct Field {
    const reflection::Field *definition;
    bool isPresent = false;
    /// A scalar, a text, a list of scalars, or the tag of a union.
    std::string bytes;
    std::vector<FlatTable> tables;

    std::string_view name() const { return definition->name()->string_view(); }
    reflection::BaseType type() const { return definition->type()->base_type(); }
    /// The type itself, unless that is a list.
    reflection::BaseType elementType() const;
    /// Of each of `tables`; null if it holds none.
    const reflection::Object *tableType() const;
    /// 0 unless it holds an enumerator or a union.
    size_t choiceCount() const;
  };

  /// With no `data`, every field is left out.
  explicit FlatTable(const reflection::Object &type, const flatbuffers::Table *data = nullptr);

  Field &operator[](std::string_view name);

  std::vector<Field> fields;
};

/// Nothing unless the file passes the verifier.
std::optional<FlatTable> unpackModel(std::string_view file);
std::string packModel(const FlatTable &model);

} // namespace quantlens::fuzz
