#include "core/formats/samples/Pixels.h"

#include "core/formats/samples/Normalisation.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <algorithm>
#include <cmath>

namespace quantlens::samples {
namespace {

constexpr int64_t rgbaChannels = 4;

bool isChannelCount(int64_t size) {
  return size == 1 || size == 3 || size == 4;
}

/// Where an array keeps each channel of each pixel.
struct Planes {
  Planes(const Array &array, const Input &input) {
    const std::optional<ImageLayout> layout = imageLayoutOf(input);
    const auto count = static_cast<int64_t>(array.data.size() / sizeof(float));
    if (layout && layout->channelAxis && count > 0) {
      channels = array.shape[*layout->channelAxis];
      isInterleaved = *layout->channelAxis > layout->heightAxis;
    }
    pixels = count / channels;
    if (layout && !isInterleaved && count > 0) {
      const ImageSize size = layout->sizeIn(array.shape);
      planeSize = size.height * size.width;
    }
  }

  int64_t at(int64_t pixel, int64_t channel) const {
    if (isInterleaved)
      return pixel * channels + channel;
    return (pixel / planeSize * channels + channel) * planeSize + pixel % planeSize;
  }

  int64_t channels = 1;
  /// Of all the images in the array.
  int64_t pixels = 0;
  int64_t planeSize = 1;
  bool isInterleaved = true;
};

/// With ITU-R BT.601's weights, as TensorFlow, Pillow and OpenCV use.
float greyOf(const uint8_t *rgb) {
  const int rounded = (299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2] + 500) / 1000;
  return static_cast<float>(rounded);
}

/// Its 256 steps were chosen for the 256 levels of a pixel, under one of the usual scalings.
bool storesPixels(const Input &input) {
  if (bitWidthOf(input.type) != 8 || !input.range)
    return false;
  const auto isNear = [&](quant::Range usual) {
    const double tolerance = (usual.max - usual.min) / 128;
    return std::abs(input.range->min - usual.min) < tolerance &&
           std::abs(input.range->max - usual.max) < tolerance;
  };
  return isNear({0, 1}) || isNear({-1, 1}) || isNear({0, 255}) || isNear({-128, 127});
}

} // namespace

std::optional<ImageLayout> imageLayoutOf(const Input &input) {
  const Shape shape = input.shape.value_or(Shape());
  if (shape.size() == 4 && shape[0] <= 1) {
    if (isChannelCount(shape[3]))
      return ImageLayout{1, 3};
    if (isChannelCount(shape[1]))
      return ImageLayout{2, 1};
    if (shape[3] < 0)
      return ImageLayout{1, 3};
  }
  if (shape.size() == 3) {
    if (shape[0] != 1 && isChannelCount(shape[2]))
      return ImageLayout{0, 2};
    if (shape[0] <= 1)
      return ImageLayout{1, std::nullopt};
    if (isChannelCount(shape[0]))
      return ImageLayout{1, 0};
  }
  return std::nullopt;
}

PixelRule pixelRuleFor(const Input &input, const std::optional<Normalisation> &chosen) {
  if (chosen) {
    const std::optional<ImageLayout> layout = imageLayoutOf(input);
    const bool isGrey =
        !layout || !layout->channelAxis || (*input.shape)[*layout->channelAxis] == 1;
    if (isGrey && !isUniform(*chosen))
      fail("{0} has no colour channels, so the normalisation must have one mean and one deviation",
           describe(input));
    return {*chosen};
  }
  if (!isFloat(input.type) && (!input.isQuantized || storesPixels(input))) {
    const float offset = input.type == ElementType::Int8 ? 128 : 0;
    return {{{offset, offset, offset}},
            true,
            formatted("Pixels go into {0} as they are{1}.", describe(input),
                      offset == 0 ? "" : ", less 128")};
  }
  if (input.normalisation)
    return {*input.normalisation, false,
            formatted("The model's metadata gives the normalisation of {0}: {1}.", describe(input),
                      describe(*input.normalisation))};
  const std::string hint =
      input.range ? formatted(", whose range is {0} to {1}", formatNumber(input.range->min, 3),
                              formatNumber(input.range->max, 3))
                  : "";
  fail("the model does not say how pixels are scaled for {0}{1}; choose the normalisation that it "
       "was trained with (--normalize 0..1, -1..1, 0..255, imagenet or caffe, or --mean and --std)",
       describe(input), hint);
}

Array pixelsOf(const Image &image, const Input &input) {
  const ImageLayout layout = *imageLayoutOf(input);
  Shape shape = *input.shape;
  shape[layout.heightAxis] = image.size.height;
  shape[layout.widthAxis()] = image.size.width;
  if (layout.channelAxis && shape[*layout.channelAxis] < 0)
    shape[*layout.channelAxis] = 3;
  std::ranges::replace(shape, -1, 1);

  Array array{ElementType::Float32, shape,
              Bytes::allocate(*checkedElementCount(shape, INT64_MAX) * sizeof(float))};
  const std::span<float> values = array.data.writable<float>();
  const Planes planes(array, input);
  for (int64_t channel = 0; channel < planes.channels; ++channel) {
    for (int64_t pixel = 0; pixel < planes.pixels; ++pixel) {
      const uint8_t *rgba = image.rgba.data() + pixel * rgbaChannels;
      values[planes.at(pixel, channel)] =
          planes.channels == 1 ? greyOf(rgba) : static_cast<float>(rgba[channel]);
    }
  }
  return array;
}

void normalise(Array &pixels, const Input &input, const Normalisation &normalisation) {
  const std::span<float> values = pixels.data.writable<float>();
  const Planes planes(pixels, input);
  if (normalisation.isBgr && planes.channels >= 3)
    for (int64_t pixel = 0; pixel < planes.pixels; ++pixel)
      std::swap(values[planes.at(pixel, 0)], values[planes.at(pixel, 2)]);
  for (int64_t channel = 0; channel < planes.channels; ++channel) {
    const float mean = normalisation.mean[channel % 3];
    const float deviation = normalisation.deviation[channel % 3];
    for (int64_t pixel = 0; pixel < planes.pixels; ++pixel) {
      float &value = values[planes.at(pixel, channel)];
      value = (value - mean) / deviation;
    }
  }
}

Image pictureOf(const Array &values, const Input &input, quant::Range span) {
  const ImageSize size = imageLayoutOf(input)->sizeIn(values.shape);
  const Planes planes(values, input);
  const int64_t pixels = planes.pixels > 0 ? size.height * size.width : 0;
  Image image{pixels > 0 ? size : ImageSize(), Bytes::allocate(pixels * rgbaChannels)};
  const std::span<uint8_t> rgba = image.rgba.writable<uint8_t>();
  std::ranges::fill(rgba, 255);
  const double levelsPerUnit = span.max > span.min ? 255 / (span.max - span.min) : 0;
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    for (int64_t colour = 0; colour < 3; ++colour) {
      const float value = values.data.as<float>()[planes.at(pixel, colour % planes.channels)];
      rgba[pixel * rgbaChannels + colour] =
          std::lround(std::clamp((value - span.min) * levelsPerUnit, 0.0, 255.0));
    }
  }
  return image;
}

} // namespace quantlens::samples
