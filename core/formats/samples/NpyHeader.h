#pragma once

#include "core/formats/samples/Array.h"
#include "core/formats/samples/ArraySource.h"
#include "core/support/Error.h"

#include <string_view>

namespace quantlens::samples {

inline constexpr std::string_view npyMagic = "\x93NUMPY";

struct NpyHeader {
  ElementType type = ElementType::Float32;
  Shape shape;
  bool isBigEndian = false;
  bool isFortranOrder = false;
};

/// A sound file that holds text, objects, records or complex numbers.
class NotNumbers : public Error {
public:
  using Error::Error;
};

/// Reads versions 1 to 3, and leaves `stream` at the first element. Throws an Error unless the
/// elements are real numbers and all of them lie within the file's `byteCount` bytes.
NpyHeader readNpyHeader(Stream &stream, uint64_t byteCount);

bool hasNpyType(ElementType type);
/// All that precedes the elements of a row-major, little-endian array.
std::string encodeNpyHeader(ElementType type, const Shape &shape);

} // namespace quantlens::samples
