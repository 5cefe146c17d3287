#pragma once

#include "core/passes/lowering/Draft.h"

#include <functional>

namespace quantlens::passes::lowering {

/// How to write some of TensorFlow's ops in builtins. Constant folding uses the same rules.
struct Rule {
  /// What the debugger calls the step.
  llvm::StringRef name;
  /// Separated by spaces.
  llvm::StringRef ops;
  /// The values for the op's first results. Declines by an Error that gives the reason.
  std::function<Values(Node, Draft &)> apply;
};

/// The ops that have a builtin of their own, by table.
std::vector<Rule> directRules();
/// Convolutions, pooling and batch norm.
std::vector<Rule> layerRules();
/// MatMul and Einsum.
std::vector<Rule> productRules();
/// The ops that take a few builtins, and control flow.
std::vector<Rule> compositeRules();
std::vector<Rule> fakeQuantRules();

/// Null if there is none for that op, such as "Erf".
const Rule *findRule(llvm::StringRef kind);

/// Applies the op's rule, and checks that it gave all that the graph uses.
Values applyRule(const Rule &rule, mlir::Operation *op, Draft &draft);

/// Throws an Error unless its elements have one of the types that `letters` stand for:
///   f float32   h float16   d float64   c complex64   b bool    t string
///   l int64     i int32     s int16     o int8        u uint8   w uint32
void requireType(mlir::Value value, llvm::StringRef letters);
/// The operand, which must be float32.
mlir::Value floatOperand(Node node, size_t index = 0);

} // namespace quantlens::passes::lowering
