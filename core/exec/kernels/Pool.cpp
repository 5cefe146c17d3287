#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

namespace quantlens::exec {
namespace {

Tensor &pool(Call &call, simd::Windowed function, const Tensor &images, Clamp bounds) {
  requireRank(images.shape(), 4, "its input");
  const Options &options = call.options();
  return slideOverImages(call, function, images,
                         {.rows = slide(options, images.dim(1), options.integer("filter_height"),
                                        options.integer("stride_h")),
                          .columns = slide(options, images.dim(2), options.integer("filter_width"),
                                           options.integer("stride_w")),
                          .bounds = bounds});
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
      {"L2_POOL_2D", "f -> f", l2Pool},
      {"MAX_POOL_2D", "f -> f", maxPool},
  };
  return kernels;
}

} // namespace quantlens::exec
