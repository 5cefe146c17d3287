#include "core/support/Bytes.h"

#include <algorithm>
#include <new>

namespace quantlens {

Bytes Bytes::allocate(size_t size) {
  Bytes bytes;
  bytes.data_.reset(static_cast<uint8_t *>(::operator new(size, std::align_val_t(alignment))),
                    [](uint8_t *data) { ::operator delete(data, std::align_val_t(alignment)); });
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
