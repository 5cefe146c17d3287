#pragma once

#include "core/formats/samples/Array.h"
#include "core/formats/samples/ArraySource.h"

/// Whether a file or array holds samples for an input, and how many. Only headers are read.
namespace quantlens::samples {

/// An array, seen as samples for one input.
struct BoundArray {
  /// A raw file has been given a .npy header.
  ArraySource source;
  int64_t sampleCount = 0;
  /// As the model takes it: with the batch axis, and with no unknown size. Empty for an image.
  Shape sampleShape;
  ElementType type = ElementType::Float32;
  /// The number of its first sample among all that the input gets.
  int64_t firstSample = 0;
};

struct FitOptions {
  /// It is one of many files, so it need not have an axis that counts samples.
  bool isOneOfMany = false;
  /// The user has said how to normalise the input's pixels.
  bool holdsPixels = false;
};

/// Throws an Error that says why it does not fit, and what to do.
BoundArray fitArray(const ArraySource &array, const Input &input, FitOptions options);

} // namespace quantlens::samples
