#include "core/formats/samples/Array.h"

#include "core/support/Text.h"

namespace quantlens::samples {

std::string describe(const Input &input) {
  return "input '" + printable(input.names.front()) + "'";
}

} // namespace quantlens::samples
