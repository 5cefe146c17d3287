#pragma once

#include "core/recipe/Recipe.h"

#include <span>
#include <string_view>

/// The words for a recipe's choices, the same in files, on the command line and in the window.
namespace quantlens::recipe {

/// In the order of the enum's values.
std::span<const std::string_view> namesOfKind(Mode);
std::span<const std::string_view> namesOfKind(IoType);
std::span<const std::string_view> namesOfKind(RangeMethod);
std::span<const std::string_view> namesOfKind(Precision);

template <typename T>
concept Choice = requires(T choice) { namesOfKind(choice); };

/// "int16x8", "least-error".
template <Choice T>
std::string_view nameOf(T choice) {
  return namesOfKind(choice)[static_cast<size_t>(choice)];
}

template <Choice T>
std::vector<T> allOf() {
  std::vector<T> choices(namesOfKind(T{}).size());
  for (size_t index = 0; index < choices.size(); ++index)
    choices[index] = static_cast<T>(index);
  return choices;
}

/// Whatever its case. Throws an Error that lists the names.
size_t positionAmong(std::span<const std::string_view> names, std::string_view text);

template <Choice T>
T parse(std::string_view text) {
  return static_cast<T>(positionAmong(namesOfKind(T{}), text));
}

} // namespace quantlens::recipe
