#include "core/quant/Params.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace quantlens::quant {

Storage Storage::of(int bits, bool isSigned, bool narrow) {
  const int64_t min = isSigned ? llvm::minIntN(bits) : 0;
  const int64_t max = llvm::maxIntN(isSigned ? bits : std::min(bits + 1, 64));
  return {bits, isSigned, min + (narrow ? 1 : 0), max};
}

Range Params::range() const {
  const auto zeroPoint = static_cast<double>(zeroPoints.empty() ? 0 : zeroPoints.front());
  return {scales.front() * (static_cast<double>(storage.min) - zeroPoint),
          scales.front() * (static_cast<double>(storage.max) - zeroPoint)};
}

} // namespace quantlens::quant
