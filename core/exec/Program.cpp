#include "core/exec/Program.h"

namespace quantlens::exec {

template <typename T>
const T *Options::find(std::string_view name) const {
  for (const auto &[key, value] : entries_)
    if (key == name)
      return std::get_if<T>(&value);
  return nullptr;
}

void Options::add(std::string name, Value value) {
  std::erase_if(entries_, [&](const Entry &entry) { return entry.first == name; });
  entries_.emplace_back(std::move(name), std::move(value));
}

int64_t Options::integer(std::string_view name, int64_t fallback) const {
  const auto *value = find<int64_t>(name);
  return value ? *value : fallback;
}

bool Options::flag(std::string_view name, bool fallback) const {
  return integer(name, fallback) != 0;
}

float Options::real(std::string_view name) const {
  const auto *value = find<double>(name);
  return value ? static_cast<float>(*value) : static_cast<float>(integer(name));
}

std::string_view Options::text(std::string_view name, std::string_view fallback) const {
  const auto *value = find<std::string>(name);
  return value ? *value : fallback;
}

ShapeRef Options::integers(std::string_view name) const {
  const auto *value = find<Shape>(name);
  return value ? ShapeRef(*value) : ShapeRef();
}

std::span<const float> Options::reals(std::string_view name) const {
  const auto *value = find<std::vector<float>>(name);
  return value ? std::span<const float>(*value) : std::span<const float>();
}

std::string Program::describe(const Op &op) const {
  if (op.outputs.empty())
    return printable(op.name);
  return printable(op.name + " '" + tensors[op.outputs.front()].name + "'");
}

} // namespace quantlens::exec
