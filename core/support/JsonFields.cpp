#include "core/support/JsonFields.h"

#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens {
namespace json = llvm::json;
using llvm::StringRef;

json::Value parseJson(StringRef text) {
  llvm::Expected<json::Value> parsed = json::parse(text);
  if (!parsed)
    fail("this is not valid JSON: {0}", llvm::toString(parsed.takeError()));
  return std::move(*parsed);
}

JsonFields::JsonFields(const json::Value &value, std::initializer_list<StringRef> known)
    : object_(value.getAsObject()) {
  if (!object_)
    fail("it must be an object");
  for (const auto &member : *object_)
    if (!llvm::is_contained(known, StringRef(member.first)))
      fail("'{0}' is none of {1}", printable(StringRef(member.first)), llvm::join(known, ", "));
}

} // namespace quantlens
