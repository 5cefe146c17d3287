#pragma once

#include "core/formats/tensorflow/Node.h"

#include <llvm/Support/CheckedArithmetic.h>
#include <mlir/IR/BuiltinTypes.h>

namespace quantlens::tensorflow {

/// An integer that may be unknown. Arithmetic on an unknown one, or that overflows, is unknown.
class Size {
public:
  Size() = default;
  Size(int64_t value) : value_(value) {}

  bool isKnown() const { return value_ != mlir::ShapedType::kDynamic; }
  /// As a shaped type spells it.
  int64_t value() const { return value_; }
  Size orElse(Size other) const { return isKnown() ? *this : other; }

  bool operator==(const Size &) const = default;
  friend Size operator+(Size a, Size b) { return combined(a, b, llvm::checkedAdd<int64_t>); }
  friend Size operator-(Size a, Size b) { return combined(a, b, llvm::checkedSub<int64_t>); }
  friend Size operator*(Size a, Size b) { return combined(a, b, llvm::checkedMul<int64_t>); }
  /// Rounds down.
  friend Size operator/(Size a, Size b) {
    return a.isKnown() && b.isKnown() && b != 0 ? llvm::divideFloorSigned(a.value_, b.value_)
                                                : Size();
  }

private:
  static Size combined(Size a, Size b, std::optional<int64_t> (*combine)(int64_t, int64_t)) {
    return a.isKnown() && b.isKnown()
               ? combine(a.value_, b.value_).value_or(mlir::ShapedType::kDynamic)
               : Size();
  }

  int64_t value_ = mlir::ShapedType::kDynamic;
};

using Sizes = llvm::SmallVector<Size, 4>;

/// What is known of a tensor before the graph runs.
struct Knowledge {
  /// Shapes are computed in tensors of a few integers, so only those are followed.
  static constexpr int64_t mostValues = 64;

  /// Nothing for an unknown rank.
  std::optional<Sizes> shape;
  /// Its elements in row-major order, some of which may be unknown.
  std::optional<Sizes> values;

  /// What its type says, and its contents if it is a constant.
  static Knowledge of(mlir::Value value);
  /// What holds for a tensor that is either of the two.
  Knowledge joinedWith(const Knowledge &other) const;
  /// Adds what `declared` says of the shape, and drops what makes no sense for that type.
  void reconcileWith(mlir::Type declared);
  /// `declared` with this shape.
  mlir::Type appliedTo(mlir::Type declared) const;

  bool operator==(const Knowledge &) const = default;
};

Size productOf(llvm::ArrayRef<Size> sizes);
/// By NumPy's rules, for shapes that are taken to fit each other.
Sizes broadcastSizes(llvm::ArrayRef<Size> left, llvm::ArrayRef<Size> right);

} // namespace quantlens::tensorflow
