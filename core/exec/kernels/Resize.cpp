#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/simd/Integers.h"

#include <cmath>

namespace quantlens::exec {
namespace {

/// Maps positions along one axis of the output to the input, in float32 as the runtime does.
struct Sampling {
  Sampling(const Call &call, const Tensor &images, size_t axis)
      : alignsCorners(call.options().flag("align_corners")),
        centre(call.options().flag("half_pixel_centers") ? 0.5F : 0.0F) {
    requireRank(images.shape(), 4, "its input");
    input = images.dim(axis);
    output = call.input(1).integers(2, "its size")[axis - 1];
    if (input < 1 || output < 1)
      fail("it cannot resize an axis from {0} to {1}", input, output);
    shape = Shape(images.shape());
    shape[axis] = output;
    requireValid(shape);
    const int64_t border = alignsCorners && output > 1 ? 1 : 0;
    scale = static_cast<float>(input - border) / static_cast<float>(output - border);
    fixedScale = (fixedOne * (input - border) + (output - border) / 2) / (output - border);
  }

  float scaled(int64_t position) const { return (static_cast<float>(position) + centre) * scale; }
  int64_t inside(float position) const {
    return std::clamp<int64_t>(static_cast<int64_t>(position), 0, input - 1);
  }

  /// Before the first position, the weight is negative and both ends are the same.
  simd::Blend blendAt(int64_t position) const {
    const float source = std::fma(static_cast<float>(position) + centre, scale, -centre);
    const int64_t low = inside(source);
    return {low, inside(std::ceil(source)), source - static_cast<float>(low)};
  }

  /// For int8 and int16 the runtime rounds the scale, so positions drift along the axis.
  simd::Blend fixedBlendAt(int64_t position) const {
    const int64_t shift = centre == 0 ? 0 : fixedScale / 2 - fixedOne / 2;
    const int64_t source =
        std::clamp<int64_t>(position * fixedScale + shift, 0, (input - 1) * fixedOne);
    return {source / fixedOne, (source + fixedOne - 1) / fixedOne,
            static_cast<float>(source % fixedOne) / fixedOne};
  }

  static constexpr int64_t fixedOne = 1024;

  bool alignsCorners;
  float centre;
  int64_t input;
  int64_t output;
  float scale;
  int64_t fixedScale;
  /// Of the images once this axis is resized.
  Shape shape;
};

Tensor nearestAlong(Call &call, const Tensor &images, size_t axis) {
  const Sampling sampling(call, images, axis);
  Shape nearest;
  for (int64_t position = 0; position < sampling.output; ++position) {
    const float source = sampling.scaled(position);
    nearest.push_back(sampling.inside(sampling.alignsCorners ? std::round(source) : source));
  }
  return takeAlongAxis(call, images, axis, nearest);
}

Tensor interpolateAlong(Call &call, const Tensor &images, size_t axis) {
  const Sampling sampling(call, images, axis);
  const AxisSplit split(images.shape(), axis);
  Tensor resized = call.scratch(ElementType::Float32, sampling.shape);
  for (int64_t outer = 0; outer < split.outer; ++outer) {
    const float *line = images.data() + outer * split.size * split.inner;
    for (int64_t position = 0; position < sampling.output; ++position) {
      const simd::Blend blend = sampling.blendAt(position);
      const float weight = std::max(0.0F, blend.weight);
      const float *low = line + blend.low * split.inner;
      const float *high = line + blend.high * split.inner;
      float *target = resized.writable() + (outer * sampling.output + position) * split.inner;
      for (int64_t i = 0; i < split.inner; ++i)
        target[i] = low[i] * (1 - weight) + high[i] * weight;
    }
  }
  return resized;
}

std::vector<simd::Blend> blendsAlong(const Call &call, size_t axis) {
  const Sampling sampling(call, call.input(), axis);
  const bool isFixed = call.input().type() != ElementType::UInt8;
  std::vector<simd::Blend> blends(sampling.output);
  for (int64_t position = 0; position < sampling.output; ++position)
    blends[position] = isFixed ? sampling.fixedBlendAt(position) : sampling.blendAt(position);
  return blends;
}

void interpolateStored(Call &call) {
  const Tensor &images = call.input();
  const std::vector<simd::Blend> rows = blendsAlong(call, 1);
  const std::vector<simd::Blend> columns = blendsAlong(call, 2);
  Tensor &output =
      call.allocate({images.dim(0), std::ssize(rows), std::ssize(columns), images.dim(3)});
  for (int64_t index = 0; index < images.dim(0); ++index)
    simd::resizeBilinear({rows, columns, images.dim(2), images.dim(3)},
                         simd::sourceAt(images, index * (images.count() / images.dim(0))),
                         simd::targetAt(output, index * (output.count() / images.dim(0))));
}

/// Columns first, so that the pass over the full-size image handles whole rows at a time.
template <Tensor (*ResizeAlong)(Call &, const Tensor &, size_t)>
void resize(Call &call) {
  call.setOutput(ResizeAlong(call, ResizeAlong(call, call.input(), 2), 1));
}

} // namespace

std::span<const Kernel> resizeKernels() {
  static constexpr Kernel kernels[] = {
      {"RESIZE_BILINEAR", "f i -> f", resize<interpolateAlong>},
      {"RESIZE_BILINEAR", "A i -> A", interpolateStored},
      {"RESIZE_NEAREST_NEIGHBOR", "Q i -> Q", resize<nearestAlong>},
  };
  return kernels;
}

} // namespace quantlens::exec
