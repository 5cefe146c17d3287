#include "core/exec/kernels/Weights.h"

#include "core/exec/kernels/Common.h"

namespace quantlens::exec {

const float *biasOf(const Tensor &bias, int64_t channels) {
  if (!bias)
    return nullptr;
  requireCount(bias, channels, "its bias");
  return bias.data();
}

void fillWithBias(Tensor &output, const float *bias) {
  if (!bias)
    return output.fillWithZeros();
  const int64_t channels = output.shape().back();
  for (int64_t first = 0; first < output.count(); first += channels)
    std::copy_n(bias, channels, output.writable() + first);
}

void applyWeights(Call &call, const dnn::ConvolutionShape &shape, const Tensor &weights,
                  Tensor &output) {
  const Tensor &input = call.input(0);
  const float *bias = biasOf(call.input(2), shape.outputChannels);
  const Clamp bounds = activationOf(call.options());
  if (output.count() == 0)
    return;

  // A few pixels read each weight once, so packing them would only cost time and memory.
  const bool isOneMatrix =
      shape.groups == 1 && weights.count() == shape.outputChannels * shape.inputChannels;
  const int64_t pixels = output.count() / shape.outputChannels;
  if (isOneMatrix && pixels <= simd::mostVectors && input.count() == pixels * shape.inputChannels) {
    fillWithBias(output, bias);
    simd::addProduct(weights.data(), input.data(), output.writable(), shape.outputChannels,
                     shape.inputChannels, pixels);
    simd::clamp(bounds, output.data(), output.writable(), output.count());
    return;
  }
  call.shared<dnn::Convolution>().run(
      shape, {input.data(), weights.data(), bias, output.writable(), bounds, call.isConstant(1)},
      call);
}

} // namespace quantlens::exec
