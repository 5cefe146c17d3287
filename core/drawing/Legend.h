#pragma once

#include "core/drawing/Canvas.h"
#include "core/snapshot/Snapshot.h"

#include <string_view>
#include <vector>

namespace quantlens::drawing {

/// One line that explains the colours and marks which a snapshot's pictures use, and no others.
class Legend {
public:
  static constexpr double height = 24;

  Legend() = default;
  explicit Legend(const snapshot::Snapshot &snapshot);

  double width() const;
  void paint(Canvas &canvas, Point topLeft) const;

private:
  struct Entry {
    std::string_view name;
    Colour colour = 0;
    /// Of a badge; empty for a plain swatch.
    std::string_view sign;

    double width() const;
  };

  std::vector<Entry> entries_;
};

} // namespace quantlens::drawing
