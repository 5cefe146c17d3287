#include "core/exec/Tensor.h"

#include "core/support/Limits.h"

#include <algorithm>

namespace quantlens::exec {

int64_t elementCount(ShapeRef shape) {
  limits::checkRank(shape.size());
  if (const std::optional<int64_t> count = checkedElementCount(shape))
    return *count;
  if (const int64_t smallest = std::ranges::min(shape); smallest < 0)
    fail("a tensor would have the negative size {0}", smallest);
  fail("a tensor of shape {0} would be too large; the limit is {1:N} values", formatShape(shape),
       maxElementCount);
}

Shape joined(std::initializer_list<ShapeRef> parts) {
  Shape shape;
  for (const ShapeRef part : parts)
    shape.append(part.begin(), part.end());
  return shape;
}

void requireShape(ShapeRef shape, ShapeRef wanted, std::string_view role) {
  if (shape != wanted)
    fail("{0} has shape {1}, but needs {2}", role, formatShape(shape), formatShape(wanted));
}

void requireRank(ShapeRef shape, size_t rank, std::string_view role) {
  if (shape.size() != rank)
    fail("{0} has shape {1}, but needs rank {2}", role, formatShape(shape), rank);
}

void requireRankAtLeast(ShapeRef shape, size_t rank, std::string_view role) {
  if (shape.size() < rank)
    fail("{0} has shape {1}, but needs rank {2} or more", role, formatShape(shape), rank);
}

void requireCount(const Tensor &tensor, int64_t count, std::string_view role) {
  if (tensor.count() != count)
    fail("{0} has {1}, but needs {2}", role, formatCount(tensor.count(), "value"), count);
}

AxisSplit::AxisSplit(ShapeRef shape, size_t axis)
    : outer(elementCount(shape.take_front(axis))), size(shape[axis]),
      inner(elementCount(shape.drop_front(axis + 1))) {}

Tensor::Tensor(ElementType type, ShapeRef shape, Bytes bytes)
    : type_(type), shape_(shape), count_(elementCount(shape)), bytes_(std::move(bytes)) {
  if (bytes_.size() != count_ * width())
    fail("it has {0}, but {1} values of shape {2} take {3}", formatCount(bytes_.size(), "byte"),
         nameOf(type), formatShape(shape), count_ * width());
}

Tensor Tensor::allocate(ElementType type, ShapeRef shape) {
  return {type, shape, Bytes::allocate(elementCount(shape) * widthOf(type))};
}

Tensor Tensor::zeros(ElementType type, ShapeRef shape) {
  Tensor tensor = allocate(type, shape);
  tensor.fillWithZeros();
  return tensor;
}

size_t Tensor::widthOf(ElementType type) {
  return type == ElementType::Resource ? sizeof(int32_t) : byteWidthOf(type);
}

Tensor Tensor::reshaped(ShapeRef shape) const {
  if (elementCount(shape) != count_)
    fail("a tensor of shape {0} cannot take the shape {1}", formatShape(shape_),
         formatShape(shape));
  return {type_, shape, bytes_};
}

void Tensor::fillWithZeros() {
  std::ranges::fill(bytes_.writable<uint8_t>(), 0);
}

Shape Tensor::integers() const {
  Shape values(count_);
  convertElements(type_, bytes_.data(), ElementType::Int64, values.data(), count_);
  return values;
}

Shape Tensor::integers(size_t count, std::string_view role) const {
  requireCount(*this, static_cast<int64_t>(count), role);
  return integers();
}

void Tensor::setIntegers(ShapeRef values) {
  convertElements(ElementType::Int64, values.data(), type_, writable<uint8_t>(), count_);
}

} // namespace quantlens::exec
