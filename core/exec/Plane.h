#pragma once

#include <array>
#include <cstdint>

namespace quantlens::exec {

/// The two innermost loops of a walk over several tensors at once.
struct Plane {
  /// Where one tensor's elements lie.
  struct Layout {
    int64_t offset = 0;
    int64_t rowStep = 0;
    int64_t columnStep = 0;

    int64_t at(int64_t row, int64_t column) const {
      return offset + row * rowStep + column * columnStep;
    }
  };

  int64_t rows = 1;
  int64_t columns = 1;
  std::array<Layout, 4> layouts;
};

} // namespace quantlens::exec
