#include "core/support/Elements.h"
#include "tests/fuzz/FlatTree.h"
#include "tests/fuzz/Mutation.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <cstring>

namespace quantlens::fuzz {
namespace {

using Field = FlatTable::Field;
/// For each field of the schema, its places in the model.
using Places = llvm::MapVector<const reflection::Field *, std::vector<Field *>>;

void collect(FlatTable &table, Places &places) {
  for (Field &field : table.fields) {
    places[field.definition].push_back(&field);
    for (FlatTable &inner : field.tables)
      collect(inner, places);
  }
}

/// Most of the schema's fields are of no consequence to a kernel or a pass.
size_t weightOf(const std::vector<Field *> &places) {
  const std::string_view name = places.front()->name();
  if (llvm::is_contained({"shape", "data"}, name))
    return 40;
  if (llvm::is_contained({"type", "inputs", "outputs", "scale", "zero_point", "builtin_code"},
                         name))
    return 12;
  return llvm::any_of(places, std::mem_fn(&Field::isPresent)) ? 4 : 1;
}

/// 0 beyond the end.
int64_t integerAt(const std::string &bytes, size_t index, size_t width = 4) {
  uint64_t bits = 0;
  if ((index + 1) * width <= bytes.size())
    std::memcpy(&bits, &bytes[index * width], width);
  return llvm::SignExtend64(bits, 8 * width);
}

/// Gives one element another value: here alone, or wherever it stands in `places`.
void changeElement(Field &field, const std::vector<Field *> &places, Dice &dice) {
  const bool isData = field.name() == "data";
  const size_t width = field.type() == reflection::String ? 1
                       : isData ? (dice.oneIn(8) ? 8 : 4)
                                : flatbuffers::GetTypeSize(field.elementType());
  field.bytes.resize(std::max(field.bytes.size(), width));
  const size_t at = dice.below(field.bytes.size() / width);
  const int64_t old = integerAt(field.bytes, at, width);
  int64_t changed = dice.integerFor(old);
  if (field.elementType() == reflection::Float || (isData && dice.oneIn(4)))
    changed = std::bit_cast<int32_t>(dice.realFor(std::bit_cast<float>(static_cast<int32_t>(old))));
  else if (field.choiceCount() > 0 && !dice.oneIn(16))
    changed = static_cast<int64_t>(dice.below(field.choiceCount()));

  std::memcpy(&field.bytes[at * width], &changed, width);
  if (dice.oneIn(3))
    for (Field *other : places)
      for (size_t index = 0; index < other->bytes.size() / width; ++index)
        if (integerAt(other->bytes, index, width) == old)
          std::memcpy(&other->bytes[index * width], &changed, width);
}

/// Drops or repeats one element, of which there is at least one.
template <typename List>
void changeLength(List &list, size_t width, Dice &dice) {
  const auto first = list.begin() + dice.below(list.size() / width) * width;
  const List element(first, first + width);
  if (dice.oneIn(2))
    list.erase(first, first + width);
  else
    list.insert(list.begin() + dice.below(list.size() / width + 1) * width, element.begin(),
                element.end());
}

void changeField(const std::vector<Field *> &places, Dice &dice) {
  Field &field = *dice.among(places);
  const size_t width = flatbuffers::GetTypeSize(field.elementType());
  if (dice.oneIn(6)) {
    field = dice.oneIn(2) ? Field{field.definition} : Field(*dice.among(places));
    return;
  }
  field.isPresent = true;
  if (field.type() == reflection::Union) {
    field.bytes.assign(1, static_cast<char>(dice.below(field.choiceCount() + 1)));
    field.tables.clear();
  }
  if (!field.tables.empty())
    changeLength(field.tables, 1, dice);
  else if (field.tableType())
    field.tables.emplace_back(*field.tableType());
  else if (field.type() == reflection::Vector && field.bytes.size() >= width && dice.oneIn(3))
    changeLength(field.bytes, width, dice);
  else if (field.type() != reflection::Union)
    changeElement(field, places, dice);
}

/// Makes each constant's data as long as its shape and type want it, or little else would be tried.
void fitBuffers(FlatTable &model) {
  constexpr int64_t mostElements = 1 << 12;
  std::vector<FlatTable> &buffers = model["buffers"].tables;
  for (FlatTable &graph : model["subgraphs"].tables) {
    for (FlatTable &tensor : graph["tensors"].tables) {
      std::vector<int64_t> shape(tensor["shape"].bytes.size() / 4);
      for (const auto [axis, size] : llvm::enumerate(shape))
        size = integerAt(tensor["shape"].bytes, axis);
      const auto count = checkedElementCount(shape, mostElements);
      const auto type = static_cast<size_t>(integerAt(tensor["type"].bytes, 0, 1));
      const auto buffer = static_cast<size_t>(integerAt(tensor["buffer"].bytes, 0));
      if (!count || type >= elementTypeCount || buffer >= buffers.size() ||
          tensor["sparsity"].isPresent)
        continue;
      if (std::string &data = buffers[buffer]["data"].bytes; !data.empty())
        data.resize(llvm::divideCeil(*count * bitWidthOf(static_cast<ElementType>(type)), 8));
    }
  }
}

} // namespace

std::string mutateTflite(std::string file, Dice &dice) {
  std::optional<FlatTable> model = unpackModel(file);
  if (!model)
    return mutateBytes(std::move(file), dice);
  do {
    Places places;
    collect(*model, places);
    std::vector<const std::vector<Field *> *> weighted;
    for (const auto &[definition, fields] : places)
      weighted.insert(weighted.end(), weightOf(fields), &fields);
    const std::vector<Field *> &chosen = *dice.among(weighted);
    // The larger of an operator's two codes counts.
    if (chosen.front()->name() == "builtin_code")
      for (FlatTable &code : (*model)["operator_codes"].tables)
        if (!code["builtin_code"].bytes.empty())
          code["deprecated_builtin_code"].isPresent = false;
    changeField(chosen, dice);
  } while (dice.oneIn(3));
  if (!dice.oneIn(4))
    fitBuffers(*model);
  return packModel(*model);
}

} // namespace quantlens::fuzz
