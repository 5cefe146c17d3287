#include "core/session/PackedOptions.h"

#include "core/formats/tensorflow/Attributes.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <flatbuffers/flexbuffers.h>

namespace quantlens::session {
using namespace mlir;

namespace {

/// Entries may share their data, so that a small buffer can spell out a vast text.
constexpr size_t longestText = 400;
constexpr size_t mostEntries = 2048;

std::string keyOf(const flexbuffers::Map &map, size_t index) {
  const char *key = map.Keys()[index].AsKey();
  return {key, strnlen(key, longestText)};
}

void append(std::string &text, flexbuffers::Reference value);

template <typename List>
void appendList(std::string &text, const List &list, const flexbuffers::Map *map = nullptr) {
  text += map ? '{' : '[';
  for (size_t index = 0; index < list.size() && text.size() <= longestText; ++index) {
    text += index == 0 ? "" : ", ";
    if (map)
      text += keyOf(*map, index) + ": ";
    append(text, list[index]);
  }
  text += map ? '}' : ']';
}

void append(std::string &text, flexbuffers::Reference value) {
  if (value.IsMap()) {
    const flexbuffers::Map map = value.AsMap();
    appendList(text, map.Values(), &map);
  } else if (value.IsUntypedVector()) {
    appendList(text, value.AsVector());
  } else if (value.IsTypedVector()) {
    appendList(text, value.AsTypedVector());
  } else if (value.IsFixedTypedVector()) {
    appendList(text, value.AsFixedTypedVector());
  } else if (value.IsBlob()) {
    text += formatByteCount(value.AsBlob().size());
  } else if (value.IsString()) {
    // Compilers for accelerators store whole programs as strings.
    const flexbuffers::String string = value.AsString();
    const StringRef start = StringRef(string.c_str(), string.size()).take_front(longestText + 1);
    text += start.contains('\0') ? formatByteCount(string.size()) : start.str();
  } else if (value.IsKey()) {
    text.append(value.AsKey(), strnlen(value.AsKey(), longestText + 1));
  } else {
    text += value.IsFloat() ? formatNumber(value.AsDouble()) : value.ToString();
  }
}

std::vector<NamedAttribute> entriesOf(const flexbuffers::Map &map, MLIRContext *context) {
  std::vector<NamedAttribute> entries;
  for (size_t index = 0; index < std::min(map.size(), mostEntries); ++index) {
    std::string text;
    append(text, map.Values()[index]);
    if (text.size() > longestText)
      text = text.substr(0, longestText) + "…";
    if (const std::string key = keyOf(map, index); !key.empty())
      entries.emplace_back(key, StringAttr::get(context, text));
  }
  return entries;
}

Attribute readable(const tensorflow::wire::AttrValue &value, MLIRContext *context) {
  try {
    // Reading a tensor would add its data to the model's for good.
    if (!value.has_tensor() && value.list().tensor().empty())
      return tensorflow::attributeFrom(value, context);
  } catch (const Error &error) {
    return StringAttr::get(context, error.what());
  }
  return StringAttr::get(context, "tensor data, " + formatByteCount(value.ByteSizeLong()));
}

/// A Flex op holds its TensorFlow op's name, and then its node.
std::vector<NamedAttribute> attributesOfFlex(const flexbuffers::Vector &pair,
                                             MLIRContext *context) {
  tensorflow::wire::NodeDef node;
  if (pair.size() != 2 || !pair[1].IsString() || !node.ParseFromString(pair[1].AsString().str()) ||
      node.op().empty())
    return {};
  std::vector<NamedAttribute> attributes{{"TensorFlow op", StringAttr::get(context, node.op())}};
  for (const tensorflow::wire::AttrEntry &entry : node.attr())
    if (!entry.key().empty())
      attributes.emplace_back(entry.key(), readable(entry.value(), context));
  return attributes;
}

} // namespace

std::vector<NamedAttribute> unpackOptions(StringRef bytes, MLIRContext *context) {
  if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    return {};
  // The copy is aligned, and its extra zero ends a key that the verifier lets run on.
  std::vector<uint8_t> buffer(bytes.size() + 1);
  llvm::copy(bytes, buffer.begin());
  if (!flexbuffers::VerifyBuffer(buffer.data(), bytes.size()))
    return {};
  const flexbuffers::Reference root = flexbuffers::GetRoot(buffer.data(), bytes.size());
  return root.IsMap() ? entriesOf(root.AsMap(), context)
                      : attributesOfFlex(root.AsVector(), context);
}

} // namespace quantlens::session
