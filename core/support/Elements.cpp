#include "core/support/Elements.h"

#include "core/support/Error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace quantlens {
namespace {

/// Any byte but 0 is true, which a C++ bool may not hold.
struct StoredBool {
  uint8_t byte = 0;

  StoredBool() = default;
  explicit StoredBool(double value) : byte(value != 0) {}
  explicit operator double() const { return byte != 0; }
};

struct BFloat16 {
  uint16_t bits = 0;

  BFloat16() = default;
  explicit BFloat16(double value) {
    const auto wide = std::bit_cast<uint32_t>(static_cast<float>(value));
    const uint32_t halfToEven = 0x7FFF + (wide >> 16 & 1);
    bits = std::isnan(value) ? 0x7FC0 : (wide + halfToEven) >> 16;
  }
  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

template <typename Visitor>
bool visitConvertible(ElementType type, Visitor &&visit) {
  switch (type) {
  case ElementType::Bool: visit(StoredBool{}); return true;
  case ElementType::Int8: visit(int8_t{}); return true;
  case ElementType::Int16: visit(int16_t{}); return true;
  case ElementType::Int32: visit(int32_t{}); return true;
  case ElementType::Int64: visit(int64_t{}); return true;
  case ElementType::UInt8: visit(uint8_t{}); return true;
  case ElementType::UInt16: visit(uint16_t{}); return true;
  case ElementType::UInt32: visit(uint32_t{}); return true;
  case ElementType::UInt64: visit(uint64_t{}); return true;
  case ElementType::BFloat16: visit(BFloat16{}); return true;
  case ElementType::Float16: visit(_Float16{}); return true;
  case ElementType::Float32: visit(float{}); return true;
  case ElementType::Float64: visit(double{}); return true;
  default: return false;
  }
}

template <typename To, typename From>
To convertOne(From value) {
  if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    return static_cast<To>(value);
  } else {
    const auto real = static_cast<double>(value);
    if constexpr (std::is_integral_v<To>) {
      using Limits = std::numeric_limits<To>;
      if (std::isnan(real))
        return 0;
      if (real <= static_cast<double>(Limits::min()))
        return Limits::min();
      if (real >= static_cast<double>(Limits::max()))
        return Limits::max();
    }
    return static_cast<To>(real);
  }
}

/// Going through one wide type takes two loops for each type instead of one for each pair.
template <typename Wide>
void convertThrough(ElementType from, const uint8_t *source, ElementType to, uint8_t *target,
                    size_t count) {
  std::array<Wide, 512> wide;
  for (size_t done = 0; done < count; done += wide.size()) {
    const size_t length = std::min(wide.size(), count - done);
    visitConvertible(from, [&]<typename From>(From value) {
      for (size_t i = 0; i < length; ++i) {
        std::memcpy(&value, source + (done + i) * sizeof(From), sizeof(From));
        wide[i] = convertOne<Wide>(value);
      }
    });
    visitConvertible(to, [&]<typename To>(To value) {
      for (size_t i = 0; i < length; ++i) {
        value = convertOne<To>(wide[i]);
        std::memcpy(target + (done + i) * sizeof(To), &value, sizeof(To));
      }
    });
  }
}

} // namespace

bool isConvertible(ElementType type) {
  return visitConvertible(type, [](auto) {});
}

size_t byteWidthOf(ElementType type) {
  return bitWidthOf(type) / 8;
}

void convertElements(ElementType from, const void *source, ElementType to, void *target,
                     size_t count) {
  const auto convert =
      isFloat(from) || isFloat(to) ? convertThrough<double> : convertThrough<int64_t>;
  convert(from, static_cast<const uint8_t *>(source), to, static_cast<uint8_t *>(target), count);
}

Bytes convertElements(ElementType from, const Bytes &source, ElementType to) {
  const size_t count = source.size() / byteWidthOf(from);
  Bytes target = Bytes::allocate(count * byteWidthOf(to));
  convertElements(from, source.data(), to, target.writable<uint8_t>().data(), count);
  return target;
}

std::optional<int64_t> checkedElementCount(std::span<const int64_t> shape, int64_t limit) {
  int64_t count = 1;
  bool isEmpty = false;
  for (const int64_t size : shape) {
    isEmpty |= size == 0;
    if (size < 0 || __builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count) ||
        count > limit)
      return std::nullopt;
  }
  return isEmpty ? 0 : count;
}

size_t resolveAxis(int64_t axis, size_t rank) {
  const auto limit = static_cast<int64_t>(rank);
  if (axis < -limit || axis >= limit)
    fail("axis {0} does not exist in a tensor of rank {1}", axis, rank);
  return axis < 0 ? axis + limit : axis;
}

} // namespace quantlens
