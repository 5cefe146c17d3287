#include "core/support/JsonFields.h"

#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens {
namespace json = llvm::json;
using llvm::StringRef;

json::Value parseJson(StringRef text) {
  limits::checkBrackets(text);
  llvm::Expected<json::Value> parsed = json::parse(text);
  if (parsed)
    return std::move(*parsed);
  // As in "[2:1, byte=15]: Expected object key".
  const std::string fault = llvm::toString(parsed.takeError());
  const auto [place, cause] = StringRef(fault).drop_front().split("]: ");
  const auto [line, column] = place.split(',').first.split(':');
  fail("this is not valid JSON: line {0}, column {1}: {2}", line, column, cause);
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
