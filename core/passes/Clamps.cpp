#include "core/passes/Clamps.h"

#include "core/ir/Dialects.h"

namespace quantlens::passes {
using namespace mlir;

/// Each is the name of a builtin; all but the last can also be fused.
static constexpr std::pair<StringRef, Limits> namedClamps[] = {
    {"RELU", {0, INFINITY}}, {"RELU6", {0, 6}}, {"RELU_N1_TO_1", {-1, 1}}, {"RELU_0_TO_1", {0, 1}}};

std::optional<Limits> limitsNamed(StringRef name) {
  const auto *found = llvm::find_if(namedClamps, [&](auto &clamp) { return clamp.first == name; });
  return found == std::end(namedClamps) ? std::nullopt : std::optional(found->second);
}

StringRef nameOf(Limits limits) {
  const auto *found =
      llvm::find_if(namedClamps, [&](auto &clamp) { return clamp.second == limits; });
  return found == std::end(namedClamps) ? StringRef() : found->first;
}

bool canClamp(Operation *op) {
  const ir::OpFacts *facts = op && op->getNumResults() == 1 ? ir::factsOf(op) : nullptr;
  return facts && llvm::is_contained<std::string_view>(
                      {"ADD", "CONV_2D", "CONV_3D", "CONV_3D_TRANSPOSE", "DEPTHWISE_CONV_2D", "DIV",
                       "FULLY_CONNECTED", "MUL", "SUB", "TRANSPOSE_CONV"},
                      facts->builtin);
}

StringRef activationWithin(Operation *op, Limits limits) {
  if (!canClamp(op))
    return {};
  const auto before = op->getAttrOfType<StringAttr>("fused_activation_function");
  const std::optional<Limits> own = !before || before == "NONE" ? Limits() : limitsNamed(before);
  const StringRef name = own ? nameOf(own->within(limits)) : "";
  return name == "RELU_0_TO_1" ? "" : name;
}

} // namespace quantlens::passes
