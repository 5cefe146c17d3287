#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/simd/Integers.h"

namespace quantlens::exec {
namespace {

/// The rows' and the columns'.
std::pair<WindowAxis, WindowAxis> windowOver(const Tensor &images, const Options &options) {
  requireRank(images.shape(), 4, "its input");
  return {
      slide(options, images.dim(1), options.integer("filter_height"), options.integer("stride_h")),
      slide(options, images.dim(2), options.integer("filter_width"), options.integer("stride_w"))};
}

Tensor &pool(Call &call, simd::Windowed function, const Tensor &images, Clamp bounds) {
  const auto [rows, columns] = windowOver(images, call.options());
  return slideOverImages(call, function, images,
                         {.rows = rows, .columns = columns, .bounds = bounds});
}

/// Like the runtime, this takes the result's scale for the input's.
template <bool IsAverage>
void poolStored(Call &call) {
  const Tensor &images = call.input();
  const auto [rows, columns] = windowOver(images, call.options());
  const simd::PooledImage image{rows, columns, images.dim(3),
                                storedBounds(activationOf(call.options()), call.outputInfo()),
                                IsAverage};
  Tensor &output = call.allocate({images.dim(0), rows.output, columns.output, image.channels});
  for (int64_t index = 0; index < images.dim(0) && output.count() > 0; ++index)
    simd::pool(image, simd::sourceAt(images, index * (images.count() / images.dim(0))),
               simd::targetAt(output, index * (output.count() / images.dim(0))));
}

void averagePool(Call &call) {
  pool(call, simd::Windowed::Average, call.input(), activationOf(call.options()));
}

void maxPool(Call &call) {
  pool(call, simd::Windowed::Maximum, call.input(), activationOf(call.options()));
}

void l2Pool(Call &call) {
  Tensor squares = call.scratch(ElementType::Float32, call.input().shape());
  combineFloats(simd::Binary::Multiply, call.input(), call.input(), squares);
  Tensor &output = pool(call, simd::Windowed::Average, squares, {});
  simd::map(simd::Unary::Sqrt, output.data(), output.writable(), output.count());
  simd::clamp(activationOf(call.options()), output.data(), output.writable(), output.count());
}

} // namespace

std::span<const Kernel> poolKernels() {
  static constexpr Kernel kernels[] = {
      {"AVERAGE_POOL_2D", "f -> f", averagePool},
      {"AVERAGE_POOL_2D", "A -> A", poolStored<true>},
      {"L2_POOL_2D", "f -> f", l2Pool},
      {"MAX_POOL_2D", "f -> f", maxPool},
      {"MAX_POOL_2D", "A -> A", poolStored<false>},
  };
  return kernels;
}

} // namespace quantlens::exec
