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
  /// For a graph that is coloured by the states of propagation.
  static Legend ofStates();
  /// For the heat map.
  static Legend ofErrors(bool isFromRandomInputs);

  /// These add the marks of a small step.
  void addPointer(std::string_view name);
  void addHalo();

  double width() const;
  void paint(Canvas &canvas, Point topLeft) const;

private:
  enum class Swatch : uint8_t { None, Square, Badge, Halo, Pointer };

  struct Entry {
    std::string_view name;
    Colour colour{};
    Swatch swatch = Swatch::Square;
    /// Of a badge.
    std::string_view sign;

    /// Of its name.
    double indent() const;
    double width() const;
  };

  std::vector<Entry> entries_;
};

} // namespace quantlens::drawing
