#pragma once

#include "core/formats/tensorflow/Knowledge.h"

namespace quantlens::tensorflow {

/// A node with what is known of its operands. Asking for what is not known throws an Error.
class ShapeQuery : public Node {
public:
  ShapeQuery(mlir::Operation *op, llvm::ArrayRef<Knowledge> operands)
      : Node(op), operands_(operands) {}

  llvm::ArrayRef<Knowledge> operands() const { return operands_; }
  const Knowledge &known(size_t index = 0) const;
  Sizes shape(size_t index = 0) const;
  /// For an operand that must have that rank, which need not be known.
  Sizes shape(size_t index, size_t rank) const;
  Sizes values(size_t index) const;
  Sizes values(size_t index, size_t count) const;
  /// The operand's values, each of which is an axis of a tensor of `rank`.
  llvm::SmallVector<size_t> axes(size_t index, size_t rank) const;
  size_t axis(size_t index, size_t rank) const;

private:
  llvm::ArrayRef<Knowledge> operands_;
};

/// The knowledge of an op's first results.
using Results = llvm::SmallVector<Knowledge, 1>;

struct ShapeRule {
  /// Separated by spaces.
  llvm::StringRef ops;
  Results (*apply)(const ShapeQuery &);
};

inline Results shaped(Sizes shape) {
  return {Knowledge{std::move(shape)}};
}
Sizes concatenated(std::initializer_list<llvm::ArrayRef<Size>> parts);

/// For the ops that compute, and for those that only move elements.
llvm::ArrayRef<ShapeRule> layerShapeRules();
llvm::ArrayRef<ShapeRule> movementShapeRules();

} // namespace quantlens::tensorflow
