#include "core/exec/Quantization.h"
#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

#include <cmath>

namespace quantlens::exec {
namespace {

using Row = std::span<const float>;

/// Makes the result by `normalize(rows, length, output)`, for the rows along the last axis.
/// Integers go through floats.
void normalizeRows(Call &call, llvm::function_ref<void(Row, int64_t, float *)> normalize) {
  Tensor input = call.input();
  requireRankAtLeast(input.shape(), 1, "its input");
  const bool isQuantized = input.type() != ElementType::Float32;
  if (isQuantized) {
    input = call.scratch(ElementType::Float32, input.shape());
    dequantize(call.input(), call.inputInfo(), input);
  }
  Tensor output = call.scratch(ElementType::Float32, input.shape());
  normalize(input.values(), input.shape().back(), output.writable());
  if (isQuantized)
    return quantize(output, call.outputInfo(), call.allocate(output.shape()));
  call.setOutput(output);
}

void forEachRow(Call &call, llvm::function_ref<void(Row, float *)> normalize) {
  normalizeRows(call, [&](Row rows, int64_t length, float *output) {
    for (int64_t first = 0; first < std::ssize(rows); first += length)
      normalize(rows.subspan(first, length), output + first);
  });
}

float sumOfSquares(Row row) {
  float sum = 0;
  simd::addProduct(row.data(), row.data(), &sum, 1, std::ssize(row));
  return sum;
}

void softmax(Call &call) {
  const float beta = call.options().real("beta");
  normalizeRows(call, [&](Row rows, int64_t length, float *output) {
    simd::softmax(rows, length, beta, output);
  });
}

void logSoftmax(Call &call) {
  forEachRow(call, [](Row row, float *output) {
    const float peak = simd::extentOf(row).max;
    std::ranges::transform(row, output, [&](float x) { return x - peak; });
    simd::map(simd::Unary::Exp, output, output, std::ssize(row));
    const float logSum = std::log(simd::sumOf({output, row.size()}));
    std::ranges::transform(row, output, [&](float x) { return x - peak - logSum; });
  });
}

void l2Normalization(Call &call) {
  forEachRow(call, [](Row row, float *output) {
    constexpr float smallestNorm = 1e-6F;
    const float norm = std::max(std::sqrt(sumOfSquares(row)), smallestNorm);
    std::ranges::transform(row, output, [&](float x) { return x / norm; });
  });
}

void localResponseNormalization(Call &call) {
  const Options &options = call.options();
  const int64_t radius = std::clamp<int64_t>(options.integer("radius"), 0, maxElementCount);
  const float bias = options.real("bias");
  const float alpha = options.real("alpha");
  const float beta = options.real("beta");
  forEachRow(call, [&](Row row, float *output) {
    for (int64_t channel = 0; channel < std::ssize(row); ++channel) {
      const int64_t first = std::max<int64_t>(0, channel - radius);
      const int64_t end = std::min<int64_t>(std::ssize(row), channel + radius + 1);
      const float energy = sumOfSquares(row.subspan(first, end - first));
      output[channel] = row[channel] * std::pow(bias + alpha * energy, -beta);
    }
  });
}

} // namespace

std::span<const Kernel> normalizationKernels() {
  static constexpr Kernel kernels[] = {
      {"L2_NORMALIZATION", "f -> f", l2Normalization},
      {"L2_NORMALIZATION", "s -> s", l2Normalization},
      {"LOCAL_RESPONSE_NORMALIZATION", "f -> f", localResponseNormalization},
      {"LOG_SOFTMAX", "f -> f", logSoftmax},
      {"LOG_SOFTMAX", "s -> s", logSoftmax},
      {"SOFTMAX", "f -> f", softmax},
  };
  return kernels;
}

} // namespace quantlens::exec
