#include "core/support/Bytes.h"

#include <algorithm>
#include <new>
#include <sys/mman.h>

namespace quantlens {

Bytes Bytes::allocate(size_t size) {
  // Touching 100 MB of small pages for the first time takes longer than reading them from a file.
  constexpr size_t hugePage = 2 << 20;
  const bool isHuge = size >= 16 * hugePage;
  const std::align_val_t boundary{isHuge ? hugePage : alignment};
  Bytes bytes;
  bytes.data_.reset(static_cast<uint8_t *>(::operator new(size, boundary)),
                    [boundary](uint8_t *data) { ::operator delete(data, boundary); });
  if (isHuge)
    ::madvise(bytes.data_.get(), size, MADV_HUGEPAGE);
  bytes.size_ = size;
  return bytes;
}

Bytes Bytes::copyOf(std::span<const uint8_t> data) {
  Bytes bytes = allocate(data.size());
  std::ranges::copy(data, bytes.data_.get());
  return bytes;
}

Bytes Bytes::borrow(std::span<const uint8_t> data) {
  Bytes bytes;
  bytes.data_ = {std::shared_ptr<uint8_t>(), const_cast<uint8_t *>(data.data())};
  bytes.size_ = data.size();
  return bytes;
}

Bytes Bytes::slice(size_t offset, size_t size) const {
  Bytes part;
  part.data_ = std::shared_ptr<uint8_t>(data_, data_.get() + offset);
  part.size_ = size;
  return part;
}

} // namespace quantlens
