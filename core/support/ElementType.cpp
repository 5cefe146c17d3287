#include "core/support/ElementType.h"

#include <array>

namespace quantlens {
namespace {

enum class Family { Float, Signed, Unsigned, Other };

struct Facts {
  std::string_view name;
  int bits;
  Family family;
};

constexpr std::array<Facts, elementTypeCount> facts = {{
    {"float32", 32, Family::Float},    {"float16", 16, Family::Float},
    {"int32", 32, Family::Signed},     {"uint8", 8, Family::Unsigned},
    {"int64", 64, Family::Signed},     {"string", 0, Family::Other},
    {"bool", 8, Family::Other},        {"int16", 16, Family::Signed},
    {"complex64", 64, Family::Other},  {"int8", 8, Family::Signed},
    {"float64", 64, Family::Float},    {"complex128", 128, Family::Other},
    {"uint64", 64, Family::Unsigned},  {"resource", 0, Family::Other},
    {"variant", 0, Family::Other},     {"uint32", 32, Family::Unsigned},
    {"uint16", 16, Family::Unsigned},  {"int4", 4, Family::Signed},
    {"bfloat16", 16, Family::Float},   {"int2", 2, Family::Signed},
    {"uint4", 4, Family::Unsigned},    {"float8_e4m3fn", 8, Family::Float},
    {"float8_e5m2", 8, Family::Float},
}};

const Facts &factsOf(ElementType type) {
  return facts[static_cast<size_t>(type)];
}

} // namespace

std::string_view nameOf(ElementType type) {
  return factsOf(type).name;
}
int bitWidthOf(ElementType type) {
  return factsOf(type).bits;
}
bool isFloat(ElementType type) {
  return factsOf(type).family == Family::Float;
}
bool isSignedInteger(ElementType type) {
  return factsOf(type).family == Family::Signed;
}
bool isUnsignedInteger(ElementType type) {
  return factsOf(type).family == Family::Unsigned;
}

} // namespace quantlens
