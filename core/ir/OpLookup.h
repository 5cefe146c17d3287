#pragma once

#include "core/ir/OpTable.h"

namespace quantlens::ir {

/// The row for a name such as "CONV_2D"; one without any facts for a name that is no builtin's.
inline const OpFacts &factsOfBuiltin(std::string_view name) {
  static const OpFacts unknown;
  const auto row = std::ranges::find(opTable(), name, &OpFacts::builtin);
  return row == opTable().end() ? unknown : *row;
}

} // namespace quantlens::ir
