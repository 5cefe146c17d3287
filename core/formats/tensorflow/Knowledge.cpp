#include "core/formats/tensorflow/Knowledge.h"

#include "core/support/Limits.h"

#include <mlir/IR/TypeUtilities.h>

namespace quantlens::tensorflow {
using namespace mlir;

static std::optional<Sizes> commonPartOf(std::optional<Sizes> left,
                                         const std::optional<Sizes> &right) {
  if (!left || !right || left->size() != right->size())
    return std::nullopt;
  for (auto [size, other] : llvm::zip_equal(*left, *right))
    size = size == other ? size : Size();
  return left;
}

Knowledge Knowledge::of(Value value) {
  Knowledge known;
  if (const std::optional<Integers> values = constantIntegersOf(value, mostValues))
    known.values.emplace(values->begin(), values->end());
  known.reconcileWith(value.getType());
  return known;
}

Knowledge Knowledge::joinedWith(const Knowledge &other) const {
  return {commonPartOf(shape, other.shape),
          shape == other.shape ? commonPartOf(values, other.values) : std::nullopt};
}

void Knowledge::reconcileWith(Type declared) {
  if (shape && shape->size() > limits::rank)
    shape.reset();
  if (shape)
    for (Size &size : *shape)
      size = size.value() < 0 ? Size() : size;
  if (const auto ranked = dyn_cast<RankedTensorType>(declared)) {
    if (!shape || std::ssize(*shape) != ranked.getRank())
      shape.emplace(ranked.getRank());
    for (auto [size, stated] : llvm::zip_equal(*shape, ranked.getShape()))
      size = size.orElse(stated);
  }
  const Type element = getElementTypeOrSelf(declared);
  const int64_t count = shape ? productOf(*shape).value() : -1;
  if (count < 0 || count > mostValues ||
      !(element.isSignlessInteger(32) || element.isSignlessInteger(64)))
    values.reset();
  else if (!values || std::ssize(*values) != count)
    values.emplace(count);
}

Type Knowledge::appliedTo(Type declared) const {
  if (!shape || !isa<TensorType>(declared))
    return declared;
  return RankedTensorType::get(llvm::map_to_vector(*shape, std::mem_fn(&Size::value)),
                               getElementTypeOrSelf(declared));
}

Size productOf(ArrayRef<Size> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Size(1), std::multiplies());
}

Sizes broadcastSizes(ArrayRef<Size> left, ArrayRef<Size> right) {
  if (left.size() < right.size())
    std::swap(left, right);
  Sizes result(left);
  for (auto [size, other] : llvm::zip(llvm::reverse(result), llvm::reverse(right)))
    if (other != 1)
      size = size == 1 ? other : size.orElse(other);
  return result;
}

} // namespace quantlens::tensorflow
