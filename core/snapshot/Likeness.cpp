#include "core/snapshot/Likeness.h"

#include <algorithm>
#include <list>
#include <unordered_map>

namespace quantlens::snapshot {

bool canBeEqual(const StaticShape &a, const StaticShape &b) {
  return !a || !b ||
         std::ranges::equal(*a, *b, [](int64_t x, int64_t y) { return x == y || x < 0 || y < 0; });
}

std::string_view familyOf(std::string_view op, bool hasConstantOperand) {
  if (op == "RELU6" || op == "RELU_N1_TO_1" || op == "RELU_0_TO_1")
    return "RELU";
  if (op == "SQUEEZE" || op == "EXPAND_DIMS")
    return "RESHAPE";
  if (op == "DIV" && hasConstantOperand)
    return "MUL";
  if (op == "SUB" && hasConstantOperand)
    return "ADD";
  return op;
}

bool isCommutative(std::string_view op) {
  return op == "ADD" || op == "MUL" || op == "MAXIMUM" || op == "MINIMUM";
}

bool isCastOp(std::string_view op) {
  return op == "QUANTIZE" || op == "DEQUANTIZE" || op == "FAKE_QUANT" || op == "DENSIFY";
}

std::vector<std::optional<size_t>> pairTerminals(std::span<const Terminal> terminals,
                                                 std::span<const Terminal> others) {
  std::vector<std::optional<size_t>> matches(terminals.size());
  std::vector<bool> isTaken(others.size());
  using Word = std::optional<std::string_view>;
  const auto pairBy = [&](Word (*wordOf)(const Terminal &)) {
    std::unordered_map<Word, std::list<size_t>> open;
    for (size_t index = 0; index < others.size(); ++index)
      if (const Word word = wordOf(others[index]); word && !isTaken[index])
        open[word].push_back(index);
    for (size_t index = 0; index < terminals.size(); ++index) {
      if (matches[index])
        continue;
      std::list<size_t> &alike = open[wordOf(terminals[index])];
      const auto found = std::ranges::find_if(alike, [&](size_t other) {
        return canBeEqual(terminals[index].shape, others[other].shape);
      });
      if (found == alike.end())
        continue;
      matches[index] = *found;
      isTaken[*found] = true;
      alike.erase(found);
    }
  };
  pairBy([](const Terminal &terminal) { return terminal.key.empty() ? Word() : terminal.key; });
  pairBy([](const Terminal &terminal) { return Word(terminal.name); });
  pairBy([](const Terminal &) { return Word(""); });
  return matches;
}

} // namespace quantlens::snapshot
