#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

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
  }

  float scaled(int64_t position) const { return (static_cast<float>(position) + centre) * scale; }
  int64_t inside(float position) const {
    return std::clamp<int64_t>(static_cast<int64_t>(position), 0, input - 1);
  }

  bool alignsCorners;
  float centre;
  int64_t input;
  int64_t output;
  float scale;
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
      const float source = sampling.scaled(position) - sampling.centre;
      const int64_t below = sampling.inside(source);
      const float weight = std::max(0.0F, source - static_cast<float>(below));
      const float *low = line + below * split.inner;
      const float *high = below + 1 < split.size ? low + split.inner : low;
      float *target = resized.writable() + (outer * sampling.output + position) * split.inner;
      for (int64_t i = 0; i < split.inner; ++i)
        target[i] = low[i] * (1 - weight) + high[i] * weight;
    }
  }
  return resized;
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
      {"RESIZE_NEAREST_NEIGHBOR", "T i -> T", resize<nearestAlong>},
  };
  return kernels;
}

} // namespace quantlens::exec
