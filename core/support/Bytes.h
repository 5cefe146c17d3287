#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace quantlens {

/// A view of bytes that keeps them alive. Copies and slices share one allocation.
class Bytes {
public:
  static constexpr size_t alignment = 64;

  Bytes() = default;
  /// For memory with an owner of its own, such as a pool.
  Bytes(std::shared_ptr<uint8_t> data, size_t size) : data_(std::move(data)), size_(size) {}

  /// Uninitialised and aligned. Fill it through `writable` before sharing it.
  static Bytes allocate(size_t size);
  static Bytes copyOf(std::span<const uint8_t> data);
  /// Keeps nothing alive: for data whose owner outlives all use of it.
  static Bytes borrow(std::span<const uint8_t> data);

  const uint8_t *data() const { return data_.get(); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::span<const uint8_t> span() const { return {data_.get(), size_}; }

  template <typename T>
  std::span<T> writable() {
    return {reinterpret_cast<T *>(data_.get()), size_ / sizeof(T)};
  }

  template <typename T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T *>(data_.get()), size_ / sizeof(T)};
  }

  Bytes slice(size_t offset, size_t size) const;

private:
  std::shared_ptr<uint8_t> data_;
  size_t size_ = 0;
};

} // namespace quantlens
