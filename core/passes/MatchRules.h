#pragma once

#include "core/ir/Dialects.h"
#include "core/recipe/Recipe.h"

#include <llvm/ADT/MapVector.h>

namespace quantlens::passes {

/// What a list of rules asks of one module, once later rules have overridden earlier ones.
struct Choices {
  struct OfOp {
    std::optional<recipe::Precision> precision;
    std::optional<bool> perAxis;
    /// The rules that chose them, in words.
    std::string precisionRule;
    std::string perAxisRule;
  };
  struct OfTensor {
    mlir::Value value;
    quant::Range range;
    std::string rule;
  };

  llvm::MapVector<mlir::Operation *, OfOp> ops;
  /// Later ones count, also where two share a scale.
  std::vector<OfTensor> ranges;
};

/// Throws an Error for a rule that matches nothing, or nothing that can have what it sets.
Choices matchRules(mlir::ModuleOp module, llvm::ArrayRef<recipe::Rule> rules);

} // namespace quantlens::passes
