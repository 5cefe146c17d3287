#pragma once

#include <cstdint>
#include <string_view>

namespace quantlens {

/// How one element of a tensor is stored. The numbers are those of the .tflite format.
enum class ElementType : uint8_t {
  Float32,
  Float16,
  Int32,
  UInt8,
  Int64,
  String,
  Bool,
  Int16,
  Complex64,
  Int8,
  Float64,
  Complex128,
  UInt64,
  Resource,
  Variant,
  UInt32,
  UInt16,
  Int4,
  BFloat16,
  Int2,
  UInt4,
  Float8E4M3FN,
  Float8E5M2,
};
inline constexpr int elementTypeCount = static_cast<int>(ElementType::Float8E5M2) + 1;

/// "float32", "int8", "string".
std::string_view nameOf(ElementType type);
/// 8 for Bool, which takes a byte; 0 for types of no fixed size.
int bitWidthOf(ElementType type);
bool isFloat(ElementType type);
bool isSignedInteger(ElementType type);
bool isUnsignedInteger(ElementType type);

} // namespace quantlens
