#pragma once

#include "core/formats/samples/Array.h"

namespace quantlens::samples {

/// What is offered to a user who has no samples.
inline constexpr size_t usualRandomCount = 32;

/// Evenly spread values that suit an input's type, range and use.
class RandomInput {
public:
  RandomInput(const Input &input, const std::optional<Normalisation> &normalisation);

  /// The same for the same `sample` and `position` among the inputs, on any machine.
  Array draw(size_t sample, size_t position) const;
  /// "-1 to 1", "whole numbers of 0 to 255".
  std::string describeValues() const;

private:
  ElementType type_;
  Shape shape_;
  quant::Range range_;
  bool isWhole_ = false;
};

} // namespace quantlens::samples
