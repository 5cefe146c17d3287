#include "core/formats/samples/Fitting.h"

#include "core/formats/samples/NpyHeader.h"
#include "core/formats/samples/Pixels.h"
#include "core/support/Elements.h"
#include "core/support/Text.h"

#include <algorithm>

namespace quantlens::samples {
namespace {

/// `given` as the input takes it, with a batch axis of 1 added if that is what it lacks.
std::optional<Shape> fitShape(Shape given, const Input &input) {
  if (!input.shape)
    return given;
  if (given.size() + 1 == input.shape->size())
    given.insert(given.begin(), 1);
  const auto fits = [](int64_t size, int64_t wanted) { return wanted < 0 || size == wanted; };
  if (!std::ranges::equal(given, *input.shape, fits))
    return std::nullopt;
  return given;
}

/// Empty unless `sample` would fit with its channels at the other end.
std::string_view adviceOnChannels(const Shape &sample, const Input &input) {
  if (sample.size() < 3 || input.shape->size() != 4)
    return {};
  Shape moved = sample;
  std::rotate(moved.end() - 3, moved.end() - 2, moved.end());
  if (fitShape(moved, input))
    return "; the samples look channels-first (NCHW) and the model is channels-last (NHWC), so "
           "transpose them: np.moveaxis(x, -3, -1)";
  moved = sample;
  std::rotate(moved.end() - 3, moved.end() - 1, moved.end());
  if (fitShape(moved, input))
    return "; the samples look channels-last (NHWC) and the model is channels-first (NCHW), so "
           "transpose them: np.moveaxis(x, -1, -3)";
  return {};
}

std::string_view adviceOn(const Shape &whole, const Shape &sample, const Input &input) {
  for (const Shape &shape : {sample, whole})
    if (const std::string_view advice = adviceOnChannels(shape, input); !advice.empty())
      return advice;
  if (fitShape(whole, input))
    return "; the first axis must count samples, even if there is only one: x[None]";
  Shape widened = sample;
  widened.push_back(1);
  if (fitShape(widened, input))
    return "; add the last axis: x[..., None]";
  if (!input.shape->empty() && input.shape->front() > 1 &&
      fitShape(sample, {.shape = Shape(input.shape->begin() + 1, input.shape->end())}))
    return "; the model takes a whole batch at a time, so group the samples into such batches";
  Shape wanted = *input.shape;
  std::ranges::replace(wanted, -1, 1);
  if (checkedElementCount(sample) == checkedElementCount(wanted))
    return "; nothing is reshaped for you, so save them in that shape";
  return "; give samples that were prepared for this model";
}

BoundArray fitNpy(const ArraySource &array, const Input &input, bool mayBeOneSample) {
  const NpyHeader header =
      concerning(describe(array), [&] { return readNpyHeader(*array.open(), array.byteCount); });
  const Shape &whole = header.shape;
  const Shape sample(whole.begin() + (whole.empty() ? 0 : 1), whole.end());
  if (const std::optional<Shape> fitted = fitShape(sample, input); fitted && !whole.empty())
    return {array, whole.front(), *fitted, header.type};
  if (const std::optional<Shape> fitted = fitShape(whole, input); fitted && mayBeOneSample)
    return {array, 1, *fitted, header.type};
  if (whole.empty())
    fail("{0} is a single number; its first axis must count samples", describe(array));
  if (whole.front() == 0)
    return {array, 0, {}};
  fail("{0} has shape {1}, that is {2} of shape {3}, but {4} needs {5}{6}", describe(array),
       formatShape(whole), formatCount(whole.front(), "sample"), formatShape(sample),
       describe(input), formatShape(*input.shape), adviceOn(whole, sample, input));
}

/// A raw file has only its size to go by.
BoundArray fitRaw(const ArraySource &file, const Input &input, FitOptions options) {
  Shape shape = input.shape.value_or(Shape());
  if (shape.size() > 1 && shape.front() < 0)
    shape.front() = 1;
  if (!input.shape || std::ranges::count(shape, -1) > 1 || !hasNpyType(input.type))
    fail("{0} is raw, so it does not say which shape it has for {1}; use .npy files",
         describe(file), describe(input));
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end())
    *unknown = 1;
  const auto elements = static_cast<uint64_t>(checkedElementCount(shape).value_or(0));

  ElementType type = input.type;
  if (options.holdsPixels && file.byteCount != elements * sizeof(float))
    type = ElementType::UInt8;
  else if (file.byteCount == elements * sizeof(float) && unknown == shape.end() &&
           (options.holdsPixels || (input.isQuantized && options.isOneOfMany)))
    type = ElementType::Float32;
  const uint64_t sampleBytes = elements * byteWidthOf(type);
  if (sampleBytes == 0 || file.byteCount == 0 || file.byteCount % sampleBytes != 0)
    fail("{0} has {1}, but a sample for {2}, {3} of shape {4}, has {5:N}; {6}", describe(file),
         formatCount(file.byteCount, "byte"), describe(input), nameOf(type),
         formatShape(*input.shape), sampleBytes,
         file.byteCount == elements
             ? "if these are 8-bit pixels, choose a normalisation (--normalize)"
             : "write whole samples of that type, with no header");

  auto count = static_cast<int64_t>(file.byteCount / sampleBytes);
  if (unknown != shape.end())
    *unknown = std::exchange(count, 1);
  Shape whole = shape;
  whole.insert(whole.begin(), count);
  return {withNpyHeader(file, encodeNpyHeader(type, whole)), count, shape, type};
}

} // namespace

BoundArray fitArray(const ArraySource &array, const Input &input, FitOptions options) {
  if (array.encoding == Encoding::Raw)
    return fitRaw(array, input, options);
  if (array.encoding != Encoding::Image)
    return fitNpy(array, input, options.isOneOfMany);
  if (!imageLayoutOf(input))
    fail("it holds images, but {0} of shape {1} is not one image with 1, 3 or 4 channels; give it "
         ".npy or .npz samples",
         describe(input), input.shape ? formatShape(*input.shape) : "unknown");
  return {array, 1};
}

} // namespace quantlens::samples
