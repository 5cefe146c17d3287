#include "core/formats/tensorflow/Wire.pb.h"
#include "tests/fuzz/Mutation.h"

#include <llvm/ADT/MapVector.h>

#include <cstring>

namespace quantlens::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
/// For each field of the schema, the messages in which it is set.
using Places = llvm::MapVector<const FieldDescriptor *, std::vector<Message *>>;

void collect(Message &message, Places &places) {
  const auto &reflection = *message.GetReflection();
  std::vector<const FieldDescriptor *> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor *field : fields) {
    places[field].push_back(&message);
    if (!field->message_type())
      continue;
    if (!field->is_repeated())
      collect(*reflection.MutableMessage(&message, field), places);
    for (int index = 0; field->is_repeated() && index < reflection.FieldSize(message, field);
         ++index)
      collect(*reflection.MutableRepeatedMessage(&message, field, index), places);
  }
}

/// One value of a field that is set.
struct Place {
  Place(const FieldDescriptor *field, const std::vector<Message *> &messages, Dice &dice)
      : field(field), message(dice.among(messages)), reflection(*message->GetReflection()),
        index(field->is_repeated()
                  ? static_cast<int>(dice.below(reflection.FieldSize(*message, field)))
                  : -1) {}

  std::string text() const {
    return index < 0 ? reflection.GetString(*message, field)
                     : reflection.GetRepeatedString(*message, field, index);
  }
  Message &inner() const {
    return index < 0 ? *reflection.MutableMessage(message, field)
                     : *reflection.MutableRepeatedMessage(message, field, index);
  }

  const FieldDescriptor *field;
  Message *message;
  const google::protobuf::Reflection &reflection;
  int index;
};

/// Names are worth more when they are another node's, and a constant's data when it keeps its size.
std::string textFor(const Place &place, const Place &other, Dice &dice) {
  std::string text = place.text();
  if (place.field->name() == "tensor_content" && text.size() >= 4) {
    const auto value = static_cast<int32_t>(dice.integerFor(1));
    std::memcpy(&text[dice.below(text.size() / 4) * 4], &value, 4);
    return text;
  }
  return dice.oneIn(8) ? text + ":" + std::to_string(dice.integerFor(0)) : other.text();
}

void changeValue(const Place &place, const Place &other, Dice &dice) {
  const auto &[field, message, reflection, index] = place;
#define SET(Type, value)                                                                           \
  (index < 0 ? reflection.Set##Type(message, field, value)                                         \
             : reflection.SetRepeated##Type(message, field, index, value))
  switch (field->cpp_type()) {
  case FieldDescriptor::CPPTYPE_INT32: return SET(Int32, static_cast<int32_t>(dice.integerFor(1)));
  case FieldDescriptor::CPPTYPE_INT64: return SET(Int64, dice.integerFor(2));
  case FieldDescriptor::CPPTYPE_FLOAT: return SET(Float, dice.realFor(1));
  case FieldDescriptor::CPPTYPE_BOOL: return SET(Bool, dice.oneIn(2));
  case FieldDescriptor::CPPTYPE_ENUM: return SET(EnumValue, static_cast<int>(dice.below(36)));
  case FieldDescriptor::CPPTYPE_STRING: return SET(String, textFor(place, other, dice));
  case FieldDescriptor::CPPTYPE_MESSAGE: {
    // Through its bytes, as one may lie within the other.
    const std::string copy = other.inner().SerializeAsString();
    (index < 0 ? place.inner() : *reflection.AddMessage(message, field)).ParseFromString(copy);
    return;
  }
  default: return reflection.ClearField(message, field);
  }
#undef SET
}

void change(Message &root, Dice &dice) {
  Places places;
  collect(root, places);
  if (places.empty())
    return;
  const auto &[field, messages] = *(places.begin() + dice.below(places.size()));
  const Place place(field, messages, dice);
  if (!dice.oneIn(4))
    return changeValue(place, Place(field, messages, dice), dice);
  if (place.index < 0)
    return place.reflection.ClearField(place.message, field);
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING && dice.oneIn(2))
    return place.reflection.AddString(place.message, field, Place(field, messages, dice).text());
  place.reflection.SwapElements(place.message, field, place.index,
                                place.reflection.FieldSize(*place.message, field) - 1);
  place.reflection.RemoveLast(place.message, field);
}

} // namespace

std::string mutateGraph(std::string file, Dice &dice) {
  tensorflow::wire::GraphDef graph;
  tensorflow::wire::SavedModel savedModel;
  Message &root = file.starts_with('\x08') ? static_cast<Message &>(savedModel) : graph;
  if (!root.ParseFromString(file))
    return mutateBytes(std::move(file), dice);
  do
    change(root, dice);
  while (dice.oneIn(3));
  return root.SerializeAsString();
}

} // namespace quantlens::fuzz
