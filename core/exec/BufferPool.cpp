#include "core/exec/BufferPool.h"

#include <array>
#include <bit>
#include <mutex>
#include <vector>

namespace quantlens::exec {

/// Shelf n holds free buffers of 2^n bytes. Rounding up is cheap: untouched pages take no memory.
struct BufferPool::Shelves {
  Bytes take(size_t shelf) {
    const std::scoped_lock lock(mutex);
    if (free[shelf].empty())
      return Bytes::allocate(size_t{1} << shelf);
    Bytes buffer = std::move(free[shelf].back());
    free[shelf].pop_back();
    return buffer;
  }

  void putBack(size_t shelf, Bytes buffer) {
    const std::scoped_lock lock(mutex);
    free[shelf].push_back(std::move(buffer));
  }

  std::mutex mutex;
  std::array<std::vector<Bytes>, 64> free;
};

BufferPool::BufferPool() : shelves_(std::make_shared<Shelves>()) {}

Tensor BufferPool::allocate(ElementType type, ShapeRef shape) {
  const size_t size = elementCount(shape) * Tensor::widthOf(type);
  // Spare room and reuse would hide a kernel's stray accesses from the sanitizer.
  if (LLVM_ADDRESS_SANITIZER_BUILD)
    return Tensor::allocate(type, shape);
  const size_t shelf = std::bit_width(std::max(size, Bytes::alignment) - 1);
  Bytes buffer = shelves_->take(shelf);
  uint8_t *data = buffer.writable<uint8_t>().data();
  auto putBack = [shelves = shelves_, shelf, buffer = std::move(buffer)](uint8_t *) mutable {
    shelves->putBack(shelf, std::move(buffer));
  };
  return {type, shape, Bytes(std::shared_ptr<uint8_t>(data, std::move(putBack)), size)};
}

} // namespace quantlens::exec
