#pragma once

#include "core/formats/samples/Array.h"
#include "core/formats/samples/ImageDecoder.h"

/// From pixels to what a model's input takes, and back for showing it.
namespace quantlens::samples {

/// Which axes of a shape make up one image.
struct ImageLayout {
  size_t heightAxis = 0;
  /// None in a grey image that is only rows and columns.
  std::optional<size_t> channelAxis;

  size_t widthAxis() const { return heightAxis + 1; }
  ImageSize sizeIn(const Shape &shape) const { return {shape[heightAxis], shape[widthAxis()]}; }
};

/// Nothing unless the input can be one image of 1, 3 or 4 channels.
std::optional<ImageLayout> imageLayoutOf(const Input &input);

/// How pixels become the values of one input.
struct PixelRule {
  Normalisation normalisation;
  /// The results are the stored integers of a quantized input, and not real values.
  bool givesStoredValues = false;
  /// A sentence for the user, unless the rule is their own choice.
  std::string remark;
};

/// Throws an Error if nothing is `chosen` and the model leaves it open.
PixelRule pixelRuleFor(const Input &input, const std::optional<Normalisation> &chosen);

/// float32 values of 0 to 255, in the shape of an input that has an image layout.
Array pixelsOf(const Image &image, const Input &input);
/// Changes float32 `pixels` in place. Alpha is treated as the first channel is.
void normalise(Array &pixels, const Input &input, const Normalisation &normalisation);

/// float32 values of an input that has an image layout, with `span` drawn from black to white.
Image pictureOf(const Array &values, const Input &input, quant::Range span);

} // namespace quantlens::samples
