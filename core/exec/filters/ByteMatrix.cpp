#include "core/exec/filters/ByteMatrix.h"

#include "core/exec/simd/Products.h"

namespace quantlens::exec {
namespace {

Tensor inPanelsOfPairs(const Tensor &weights) {
  constexpr int64_t width = simd::panelWidth;
  const int64_t pairs = weights.dim(1) / 2;
  Tensor panels = Tensor::zeros(ElementType::Int32, {simd::wholePanels(weights.dim(0)), pairs});
  const auto *source = weights.data<int8_t>();
  for (int64_t column = 0; column < weights.dim(0); ++column) {
    auto *target = panels.writable<simd::Pair>() + column / width * width * pairs + column % width;
    for (int64_t pair = 0; pair < pairs; ++pair, source += 2)
      target[pair * width] = simd::pairOf(source[0], source[1]);
  }
  return panels;
}

} // namespace

ByteMatrix::ByteMatrix(const Tensor &weights, bool isLasting) : weights_(weights) {
  if (!dnn::multipliesBytesExactly())
    pairs_ = inPanelsOfPairs(weights);
  else if (isLasting)
    packed_ = std::make_unique<dnn::PackedBytes>(weights);
}

dnn::ByteProduct ByteMatrix::bind(Call &call, int64_t rows, int32_t *sums) const {
  // A single row reads each weight once, so packing them would only cost time and memory.
  if (packed_ && rows > 1)
    return packed_->bind(call, rows, sums);
  if (!pairs_)
    return [=, this](const uint8_t *left) { dnn::multiplyBytes(left, rows, weights_, sums); };
  return [=, this, widened = call.scratch(ElementType::Int16, {rows, weights_.dim(1)})](
             const uint8_t *left) mutable {
    simd::multiplyPairs({rows, weights_.dim(0), weights_.dim(1) / 2, left,
                         widened.writable<int16_t>(), pairs_.data<simd::Pair>(), sums});
  };
}

} // namespace quantlens::exec
