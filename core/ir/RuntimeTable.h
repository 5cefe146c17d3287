#pragma once

#include "core/ir/OpTable.h"
#include "core/support/ElementType.h"

#include <llvm/Support/VersionTuple.h>

#include <optional>

namespace quantlens::ir {

/// A set of the types that kernels keep activations in.
using TypeSet = uint32_t;
constexpr TypeSet typeSetOf(ElementType type) {
  return TypeSet{1} << static_cast<unsigned>(type);
}

/// How the runtimes treat one builtin operator: the columns of the op table that only checks and
/// export read.
struct RuntimeFacts {
  enum class Scales : uint8_t {
    /// It computes with them or, if its ports share one, trusts them to be equal.
    Used,
    /// It refuses shared ports that differ.
    Compared,
    /// It works on the stored integers alone.
    Ignored,
  };

  std::string_view builtin;
  /// The first TensorFlow Lite that runs version 1, 2 and so on; "-" where none does.
  std::string_view releases;
  /// The quantized types that TensorFlow Lite 2.19.1 has no kernel for.
  TypeSet lacks = 0;
  /// The same for TensorFlow Lite Micro; absent if it has no kernel at all.
  std::optional<TypeSet> microLacks;
  Scales scales = Scales::Used;
  /// The operands whose values decide the result's shape.
  PortSet shapeOperands = 0;

  /// Nothing if no release runs that version.
  std::optional<llvm::VersionTuple> releaseFor(int version) const;
};

const RuntimeFacts &runtimeFactsOf(const OpFacts &facts);

/// Whether a stock runtime registers a custom op of this name.
bool isStockCustomOp(std::string_view code, bool isMicro);

} // namespace quantlens::ir
