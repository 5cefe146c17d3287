#include "core/exec/ConstantData.h"

#include "core/exec/View.h"
#include "core/support/Limits.h"

#include <llvm/Support/MathExtras.h>

#include <cstring>

namespace quantlens::exec {
namespace {

/// One byte for each element. The first of a byte's elements lies in its lowest bits.
Bytes unpack(ElementType type, const Bytes &packed) {
  const int bits = bitWidthOf(type);
  const size_t perByte = 8 / bits;
  Bytes unpacked = Bytes::allocate(packed.size() * perByte);
  for (const auto [index, element] : llvm::enumerate(unpacked.writable<uint8_t>())) {
    const uint32_t field = packed.data()[index / perByte] >> (index % perByte * bits);
    element = isSignedInteger(type) ? llvm::SignExtend32(field, bits) : field & ((1U << bits) - 1);
  }
  return unpacked;
}

/// Walks the levels of a sparse tensor, and copies each stored value to its place.
class Densifier {
public:
  Densifier(const Sparsity &sparsity, const Bytes &values, Tensor &dense)
      : levels_(sparsity.levels), values_(values), dense_(dense) {
    const size_t rank = dense.rank();
    const size_t axisCount = rank + sparsity.blockMap.size();
    require(axisCount <= 2 * rank && levels_.size() == axisCount &&
            sparsity.traversalOrder.size() == axisCount);

    View blocked = View::dense(dense.shape());
    for (const auto [block, mapped] : llvm::enumerate(sparsity.blockMap)) {
      const size_t axis = resolveAxis(mapped, rank);
      const auto *level = llvm::find(sparsity.traversalOrder, static_cast<int64_t>(rank + block));
      require(level != sparsity.traversalOrder.end());
      const int64_t size = levels_[level - sparsity.traversalOrder.begin()].denseSize;
      require(size > 0 && blocked.shape[axis] % size == 0);
      blocked.shape.push_back(size);
      blocked.strides.push_back(blocked.strides[axis]);
      blocked.shape[axis] /= size;
      blocked.strides[axis] *= size;
    }
    view_ = blocked.permuted(sparsity.traversalOrder);
  }

  void walk(size_t depth, int64_t position, int64_t offset) {
    if (depth == levels_.size()) {
      const size_t width = dense_.width();
      require(static_cast<size_t>(position) < values_.size() / width);
      std::memcpy(dense_.writable<uint8_t>() + offset * width, values_.data() + position * width,
                  width);
      return;
    }
    const Sparsity::Level &level = levels_[depth];
    const int64_t size = view_.shape[depth];
    const int64_t stride = view_.strides[depth];
    if (level.isDense) {
      for (int64_t index = 0; index < size; ++index)
        walk(depth + 1, position * size + index, offset + index * stride);
      return;
    }
    require(position + 1 < std::ssize(level.segments));
    const int64_t begin = level.segments[position];
    const int64_t end = level.segments[position + 1];
    require(begin >= 0 && begin <= end && end - begin <= size && end <= std::ssize(level.indices));
    for (int64_t entry = begin; entry < end; ++entry) {
      require(level.indices[entry] >= 0 && level.indices[entry] < size);
      walk(depth + 1, entry, offset + level.indices[entry] * stride);
    }
  }

private:
  static void require(bool isSound) {
    if (!isSound)
      fail("its sparse layout does not fit its shape and data");
  }

  const std::vector<Sparsity::Level> &levels_;
  const Bytes &values_;
  Tensor &dense_;
  /// The dense tensor, with one axis for each level.
  View view_;
};

} // namespace

ElementType heldTypeOf(ElementType type) {
  if (bitWidthOf(type) == 0 || bitWidthOf(type) >= 8)
    return type;
  return isSignedInteger(type) ? ElementType::Int8 : ElementType::UInt8;
}

Tensor decodeConstant(ElementType type, ShapeRef shape, Bytes data,
                      const std::optional<Sparsity> &sparsity) {
  const ElementType held = heldTypeOf(type);
  if (held != type) {
    data = unpack(type, data);
    if (const size_t count = elementCount(shape); !sparsity && count < data.size())
      data = data.slice(0, count);
  } else if (type == ElementType::Bool) {
    data = convertElements(ElementType::UInt8, data, type);
  }

  if (sparsity) {
    limits::checkUnpackedBytes(elementCount(shape) * Tensor::widthOf(held));
    Tensor dense = Tensor::zeros(held, shape);
    Densifier(*sparsity, data, dense).walk(0, 0, 0);
    return dense;
  }
  if (reinterpret_cast<uintptr_t>(data.data()) % Tensor::widthOf(held) != 0)
    data = Bytes::copyOf(data.span());
  return {held, shape, std::move(data)};
}

Tensor dequantizeBlocks(const Tensor &stored, int64_t blockSize, const Tensor &scales,
                        const Tensor &zeroPoints) {
  if (blockSize < 1 || stored.rank() == 0 || stored.shape().back() % blockSize != 0)
    fail("its shape {0} cannot be cut into blocks of {1}", formatShape(stored.shape()), blockSize);
  const int64_t blocks = stored.count() / blockSize;
  const auto floatsOf = [&](const Tensor &tensor, std::string_view role) {
    requireCount(tensor, blocks, role);
    return convertElements(tensor.type(), tensor.bytes(), ElementType::Float32);
  };
  const Bytes factors = floatsOf(scales, "its list of scales");
  const Bytes offsets = zeroPoints ? floatsOf(zeroPoints, "its list of zero points") : Bytes();

  Tensor real(ElementType::Float32, stored.shape(),
              convertElements(stored.type(), stored.bytes(), ElementType::Float32));
  for (int64_t block = 0; block < blocks; ++block)
    for (float &value : std::span(real.writable() + block * blockSize, blockSize))
      value = (value - (zeroPoints ? offsets.as<float>()[block] : 0)) * factors.as<float>()[block];
  return real;
}

} // namespace quantlens::exec
