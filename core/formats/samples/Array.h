#pragma once

#include "core/formats/samples/Source.h"
#include "core/quant/Params.h"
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

struct Sample {
  /// One for each input.
  std::vector<Array> arrays;
  std::optional<int64_t> label;
  /// Its file, if it has one of its own.
  std::string name;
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
  /// The real values that it, or the quantized tensor that it becomes, can hold.
  std::optional<quant::Range> range;
  /// What the model's metadata states.
  std::optional<Normalisation> normalisation;
  /// Its values are positions in a table of this size.
  std::optional<int64_t> tableSize;
  /// The model takes its root or logarithm.
  bool mustBePositive = false;
  /// What the runtime allocates for `shape` unless it is told otherwise.
  Shape initialShape;
  /// The label file that the model carries: its classes, one on each line.
  std::string classList;
};

/// "input 'x'".
std::string describe(const Input &input);

struct SignatureInputs {
  /// Empty for a graph that no signature names.
  std::string key;
  std::vector<Input> inputs;
};

} // namespace quantlens::samples
