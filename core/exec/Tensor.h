#pragma once

#include "core/support/Bytes.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

namespace quantlens::exec {

using Shape = llvm::SmallVector<int64_t, 6>;
using ShapeRef = llvm::ArrayRef<int64_t>;

/// Both throw an Error if no tensor can have that shape.
int64_t elementCount(ShapeRef shape);
inline void requireValid(ShapeRef shape) {
  elementCount(shape);
}
/// The shapes, one after the other.
Shape joined(std::initializer_list<ShapeRef> parts);
/// Throws an Error that calls the tensor `role`, such as "its bias".
void requireShape(ShapeRef shape, ShapeRef wanted, std::string_view role);
void requireRank(ShapeRef shape, size_t rank, std::string_view role);
void requireRankAtLeast(ShapeRef shape, size_t rank, std::string_view role);

/// A shape seen as three axes: one of its own, and all that come before and after it.
struct AxisSplit {
  AxisSplit(ShapeRef shape, size_t axis);

  /// The first element of one of the `outer * inner` lines along the axis.
  int64_t startOf(int64_t line) const { return line / inner * size * inner + line % inner; }

  int64_t outer;
  int64_t size;
  int64_t inner;
};

/// Row-major values. Copies share them, so only a tensor's maker may write to it.
class Tensor {
public:
  /// No tensor at all: an operand that was left out, or a value that is no longer needed.
  Tensor() = default;
  /// Throws an Error unless `bytes` has exactly the size that the shape needs.
  Tensor(ElementType type, ShapeRef shape, Bytes bytes);

  static Tensor allocate(ElementType type, ShapeRef shape);
  static Tensor zeros(ElementType type, ShapeRef shape);
  /// A resource is held as a 32-bit number.
  static size_t widthOf(ElementType type);

  explicit operator bool() const { return count_ >= 0; }
  ElementType type() const { return type_; }
  ShapeRef shape() const { return shape_; }
  size_t rank() const { return shape_.size(); }
  int64_t dim(size_t axis) const { return shape_[axis]; }
  int64_t count() const { return count_; }
  size_t width() const { return widthOf(type_); }
  const Bytes &bytes() const { return bytes_; }

  template <typename T = float>
  const T *data() const {
    return reinterpret_cast<const T *>(bytes_.data());
  }
  template <typename T = float>
  std::span<const T> values() const {
    return {data<T>(), bytes_.size() / sizeof(T)};
  }
  template <typename T = float>
  T *writable() {
    return bytes_.writable<T>().data();
  }

  /// The same values, not copied. Throws an Error if their number differs.
  Tensor reshaped(ShapeRef shape) const;
  void fillWithZeros();

  /// The values of any integer tensor: sizes, axes or indices.
  Shape integers() const;
  /// Throws an Error that calls the tensor `role` unless it holds `count` values.
  Shape integers(size_t count, std::string_view role) const;
  int64_t integer(std::string_view role) const { return integers(1, role).front(); }
  /// Stores `count()` integers as this tensor's type.
  void setIntegers(ShapeRef values);

private:
  ElementType type_ = ElementType::Float32;
  Shape shape_;
  int64_t count_ = -1;
  Bytes bytes_;
};

void requireCount(const Tensor &tensor, int64_t count, std::string_view role);

/// Calls `visit` with a zero of the C++ type of a float32, int32 or int64 tensor.
template <typename Visitor>
void visitNumber(ElementType type, Visitor &&visit) {
  switch (type) {
  case ElementType::Float32: return visit(float{});
  case ElementType::Int32: return visit(int32_t{});
  case ElementType::Int64: return visit(int64_t{});
  default: fail("there is no kernel for {0}", nameOf(type));
  }
}

template <typename Visitor>
void visitNumberOrBool(ElementType type, Visitor &&visit) {
  if (type == ElementType::Bool)
    return visit(bool{});
  visitNumber(type, visit);
}

/// Calls `visit` with an unsigned zero of `width` bytes, for kernels that only move elements.
template <typename Visitor>
void visitWidth(size_t width, Visitor &&visit) {
  switch (width) {
  case 1: return visit(uint8_t{});
  case 2: return visit(uint16_t{});
  case 4: return visit(uint32_t{});
  default: return visit(uint64_t{});
  }
}

} // namespace quantlens::exec
