#pragma once

#include "core/support/Bytes.h"
#include "core/support/ElementType.h"

#include <optional>
#include <string>
#include <vector>

namespace quantlens::samples {

using Shape = std::vector<int64_t>;

/// Row-major, in this machine's byte order.
struct Array {
  ElementType type = ElementType::Float32;
  Shape shape;
  Bytes data;
};

/// What a model wants for one of its inputs.
struct Input {
  /// An array may bind by any of these. Messages use the first, which must exist.
  std::vector<std::string> names;
  ElementType type = ElementType::Float32;
  /// A negative size takes the sample's. Nothing if even the rank is unknown.
  std::optional<Shape> shape;
  /// Samples that are not of `type` already are then read as float32, for the caller to quantize.
  bool isQuantized = false;
};

} // namespace quantlens::samples
