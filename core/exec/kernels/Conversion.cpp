#include "core/exec/Quantization.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/simd/Integers.h"

#include <cmath>

namespace quantlens::exec {
namespace {

void cast(Call &call) {
  const Tensor &input = call.input();
  Tensor &output = call.allocate(input.shape());
  if (input.type() == ElementType::Resource || output.type() == ElementType::Resource)
    fail("a resource cannot be converted");
  convertElements(input.type(), input.data<uint8_t>(), output.type(), output.writable<uint8_t>(),
                  input.count());
}

/// A narrower type adds a last axis, and a wider one takes it away.
void bitcast(Call &call) {
  const Tensor &input = call.input();
  const ElementType type = call.outputInfo().type;
  if (type == ElementType::Bool)
    fail("not every bit pattern is a bool");
  const size_t width = Tensor::widthOf(type);
  Shape shape(input.shape());
  if (width < input.width())
    shape.push_back(static_cast<int64_t>(input.width() / width));
  else if (width > input.width() && !shape.empty())
    shape.pop_back();
  call.setOutput({type, shape, Bytes::copyOf(input.bytes().span())});
}

/// Float32 for a quantized or a float operand.
Tensor realValuesOf(Call &call) {
  const Tensor &input = call.input();
  if (input.type() == ElementType::Float32)
    return input;
  if (input.type() == ElementType::Resource)
    fail("a resource cannot be converted");
  Tensor real = call.scratch(ElementType::Float32, input.shape());
  if (isFloat(input.type()))
    convertElements(input.type(), input.data<uint8_t>(), real.type(), real.writable(),
                    real.count());
  else
    dequantize(input, call.inputInfo(), real);
  return real;
}

bool canRequantize(const TensorInfo &info) {
  return (isStored(info.type) || info.type == ElementType::Int32) && info.params &&
         info.params->scales.size() == 1;
}

void requantize(Call &call) {
  const Affine from = affineOf(call.inputInfo());
  const Affine to = affineOf(call.outputInfo());
  Tensor &output = call.allocate(call.input().shape());
  simd::requantize(simd::sourceAt(call.input()), from.zeroPoint,
                   {toRuntimeFixedPoint(double{from.scale} / to.scale), to.zeroPoint,
                    boundsOf(call.outputInfo())},
                   simd::targetAt(output), output.count());
}

void quantizeOp(Call &call) {
  if (canRequantize(call.inputInfo()) && canRequantize(call.outputInfo()))
    return requantize(call);
  quantize(realValuesOf(call), call.outputInfo(), call.allocate(call.input().shape()));
}

/// Rounds to a grid that is moved until zero lies on it.
void fakeQuant(Call &call) {
  const Options &options = call.options();
  const int64_t bits = options.integer("num_bits");
  const float min = options.real("min");
  const float max = options.real("max");
  if (bits < 2 || bits > 16 || !(min < max))
    fail("it cannot round the range {0} to {1} to {2} bits", min, max, bits);
  const auto steps = static_cast<float>((1 << bits) - 1);
  const float scale = (max - min) / steps;
  const float zeroPoint = std::round(std::clamp(-min / scale, 0.0F, steps));
  const float low = -zeroPoint * scale;
  const float high = (steps - zeroPoint) * scale;
  const float perStep = 1 / scale;
  std::ranges::transform(
      call.input().values(), call.allocate(call.input().shape()).writable(), [&](float x) {
        return std::round((std::clamp(x, low, high) - low) * perStep) * scale + low;
      });
}

void passOn(Call &call) {
  call.setOutput(call.input());
}

} // namespace

std::span<const Kernel> conversionKernels() {
  static constexpr Kernel kernels[] = {
      {"BITCAST", "q -> q", bitcast},
      {"CAST", "q -> q", cast},
      // Sparse constants are expanded when they are loaded.
      {"DENSIFY", "q -> q", passOn},
      {"DEQUANTIZE", "q -> f", [](Call &call) { call.setOutput(realValuesOf(call)); }},
      {"FAKE_QUANT", "f -> f", fakeQuant},
      {"QUANTIZE", "q -> i", quantizeOp},
      {"QUANTIZE", "q -> t", cast},
      {"quantfork.scast", "i -> i", bitcast},
      {rangeOpName, "q -> q", passOn},
  };
  return kernels;
}

} // namespace quantlens::exec
