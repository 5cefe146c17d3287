#pragma once

#include <mlir/IR/Operation.h>

#include <algorithm>
#include <cmath>

/// The ReLUs, as the limits that they clamp to.
namespace quantlens::passes {

struct Limits {
  float low = -INFINITY;
  float high = INFINITY;

  Limits within(Limits other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  bool operator==(const Limits &) const = default;
};

/// For a builtin such as "RELU6"; nothing for any other name.
std::optional<Limits> limitsNamed(llvm::StringRef name);
/// Empty if no builtin has these limits.
llvm::StringRef nameOf(Limits limits);

/// Whether its kernels apply a fused activation.
bool canClamp(mlir::Operation *op);
/// The fused activation that does the op's own and then clamps to `limits`; empty if there is none.
llvm::StringRef activationWithin(mlir::Operation *op, Limits limits);

} // namespace quantlens::passes
