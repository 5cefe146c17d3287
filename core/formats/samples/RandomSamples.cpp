#include "core/formats/samples/RandomSamples.h"

#include "core/formats/samples/Normalisation.h"
#include "core/formats/samples/Pixels.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <cmath>

namespace quantlens::samples {
namespace {

/// Large enough to pass through the strides of a usual network.
constexpr int64_t sideOfAnyImage = 128;
/// So many levels fit a float32's fraction.
constexpr int randomBits = 24;

/// A counter through a mixing function needs no state, so a loop over it vectorises.
uint32_t scrambled(uint32_t value) {
  value = (value ^ value >> 16) * 0x85ebca6bU;
  value = (value ^ value >> 13) * 0xc2b2ae35U;
  return value ^ value >> 16;
}

Shape shapeFor(const Input &input) {
  Shape shape = input.shape.value_or(input.initialShape);
  const std::optional<ImageLayout> layout = shape.size() == 4 ? imageLayoutOf(input) : std::nullopt;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] >= 0)
      continue;
    shape[axis] =
        axis < input.initialShape.size() ? std::max<int64_t>(input.initialShape[axis], 1) : 1;
    if (shape[axis] == 1 && layout && (axis == layout->heightAxis || axis == layout->widthAxis()))
      shape[axis] = sideOfAnyImage;
  }
  if (!checkedElementCount(shape))
    fail("{0} of shape {1} is too large", describe(input), formatShape(shape));
  return shape;
}

quant::Range rangeOfIntegers(const Input &input) {
  const int bits = bitWidthOf(input.type);
  // Narrow integers hold signals. Wide ones hold ids, masks or lengths, for which 0 and 1 are safe.
  if (input.type != ElementType::Bool && bits <= 16)
    return isSignedInteger(input.type)
               ? quant::Range{-std::ldexp(1, bits - 1), std::ldexp(1, bits - 1) - 1}
               : quant::Range{0, std::ldexp(1, bits) - 1};
  const bool isPhoto = input.shape && input.shape->size() == 4 && input.shape->back() == 3;
  return {0, isPhoto && input.type != ElementType::Bool ? 255.0 : 1.0};
}

} // namespace

RandomInput::RandomInput(const Input &input, const std::optional<Normalisation> &normalisation)
    : type_(input.type), shape_(shapeFor(input)), range_{-1, 1} {
  const bool isReal = isFloat(input.type) || (input.isQuantized && input.range);
  if (isReal && input.isQuantized)
    type_ = ElementType::Float32;

  if (!isReal)
    range_ = rangeOfIntegers(input);
  else if (normalisation && imageLayoutOf(input))
    range_ = rangeOf(*normalisation);
  else if (input.range)
    range_ = *input.range;
  else if (input.normalisation)
    range_ = rangeOf(*input.normalisation);

  isWhole_ = !isReal || input.tableSize;
  if (input.tableSize) {
    const double most = !isReal && bitWidthOf(type_) <= 16 ? range_.max : std::ldexp(1, randomBits);
    range_ = {0, std::min(static_cast<double>(*input.tableSize - 1), most)};
  } else if (input.mustBePositive && isReal && range_.max > 0) {
    range_.min = std::max(range_.min, range_.max / 100);
  }
}

Array RandomInput::draw(size_t sample, size_t position) const {
  Bytes data = Bytes::allocate(*checkedElementCount(shape_) * sizeof(float));
  const std::span<float> values = data.writable<float>();
  const uint32_t key = scrambled(scrambled(sample + 1) + position);
  const double step = std::ldexp(range_.max - range_.min + (isWhole_ ? 1 : 0), -randomBits);
  for (size_t index = 0; index < values.size(); ++index) {
    const auto level = static_cast<int32_t>(scrambled(scrambled(index) ^ key) >> (32 - randomBits));
    const double offset = level * step;
    values[index] = static_cast<float>(range_.min + (isWhole_ ? std::floor(offset) : offset));
  }
  return {type_, shape_,
          type_ == ElementType::Float32 ? data
                                        : convertElements(ElementType::Float32, data, type_)};
}

std::string RandomInput::describeValues() const {
  const int digits = isWhole_ ? 9 : 3;
  return formatted("{0}{1} to {2}", isWhole_ ? "whole numbers of " : "",
                   formatNumber(range_.min, digits), formatNumber(range_.max, digits));
}

} // namespace quantlens::samples
