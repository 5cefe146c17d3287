#include "core/recipe/Names.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::recipe {

std::span<const std::string_view> namesOfKind(Mode) {
  static constexpr std::string_view names[] = {"int8", "int16x8", "dynamic", "weight-only", "fp16"};
  return names;
}

std::span<const std::string_view> namesOfKind(IoType) {
  static constexpr std::string_view names[] = {"float", "int8", "uint8", "int16"};
  return names;
}

std::span<const std::string_view> namesOfKind(RangeMethod) {
  static constexpr std::string_view names[] = {"min-max", "percentile", "least-error"};
  return names;
}

std::span<const std::string_view> namesOfKind(Precision) {
  static constexpr std::string_view names[] = {"int8", "int16", "float"};
  return names;
}

size_t positionAmong(std::span<const std::string_view> names, std::string_view text) {
  for (const auto [position, name] : llvm::enumerate(names))
    if (llvm::StringRef(text).equals_insensitive(name))
      return position;
  fail("'{0}' is none of {1}", printable(text), llvm::join(names, ", "));
}

} // namespace quantlens::recipe
