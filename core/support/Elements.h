#pragma once

#include "core/support/Bytes.h"
#include "core/support/ElementType.h"

#include <cstddef>
#include <optional>
#include <span>

namespace quantlens {

/// Whether `convertElements` handles the type: bool, and integers and floats of 8 to 64 bits.
bool isConvertible(ElementType type);
/// The size of one element of a type that takes whole bytes.
size_t byteWidthOf(ElementType type);

/// Converts as a C++ cast would, but is defined for every value: integers wrap, and a float that
/// becomes an integer is truncated and saturates, with 0 for NaN. Neither side need be aligned.
void convertElements(ElementType from, const void *source, ElementType to, void *target,
                     size_t count);
/// All of `source`, converted into a new allocation.
Bytes convertElements(ElementType from, const Bytes &source, ElementType to);

/// No tensor is larger: TensorFlow Lite itself counts elements in 32 bits.
inline constexpr int64_t maxElementCount = INT32_MAX;
/// Nothing if a size is negative, or if the sizes other than 0 multiply to more than `limit`.
std::optional<int64_t> checkedElementCount(std::span<const int64_t> shape,
                                           int64_t limit = maxElementCount);

/// `axis` counted from the front. Throws an Error unless it lies in [-rank, rank).
size_t resolveAxis(int64_t axis, size_t rank);

} // namespace quantlens
