#include "core/analysis/StreamingHistogram.h"
#include "core/analysis/compare/RealValues.h"
#include "core/exec/Lowering.h"
#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/session/SessionImpl.h"
#include "core/session/TakeSnapshot.h"
#include "core/snapshot/Weights.h"

namespace quantlens::session {
using snapshot::Weights;

namespace {

Weights::Values summarised(ElementType type, Bytes data, const Job &job) {
  constexpr size_t binCount = 64;
  constexpr size_t blockSize = 1 << 16;
  const size_t width = byteWidthOf(type);
  const size_t count = data.size() / width;
  analysis::StreamingHistogram histogram;
  std::vector<float> block;
  for (size_t first = 0; first < count; first += blockSize) {
    job.throwIfCancelled();
    block.resize(std::min(blockSize, count - first));
    convertElements(type, data.data() + first * width, ElementType::Float32, block.data(),
                    block.size());
    histogram.add(block);
  }
  return {type,
          std::move(data),
          {histogram.range(), histogram.sharesOver(histogram.range(), binCount)},
          histogram.zeroCount(),
          count - histogram.total()};
}

} // namespace

Weights Session::weights(snapshot::Index graph, snapshot::Index tensor, const Job &job) {
  const mlir::Value constant = valueOfTensor(impl_->history.module(), graph, tensor);
  if (!constant || !ir::constantAttrOf(constant))
    fail("this tensor is no constant");
  // Of weights in blocks, these are the real values already.
  const exec::TensorInfo info = exec::describeConstant(constant);
  const exec::Tensor stored = exec::contentsOf(constant);
  if (!stored)
    fail("values of type {0} cannot be shown", nameOf(*ir::elementTypeOf(constant.getType())));

  Weights weights{stored.shape().vec(), stored.count()};
  // The module's own data goes when its step is dropped, so even unchanged values are copied.
  weights.stored =
      stored.type() == ElementType::BFloat16
          ? summarised(ElementType::Float32,
                       convertElements(stored.type(), stored.bytes(), ElementType::Float32), job)
          : summarised(stored.type(), Bytes::copyOf(stored.bytes().span()), job);
  const bool isScaled =
      !isFloat(stored.type()) &&
      (isFloat(info.type) || (info.params && quant::faultIn(*info.params, weights.shape).empty()));
  if (stored.count() > 0 && (isScaled || stored.type() == ElementType::Float16)) {
    exec::BufferPool pool;
    weights.real = summarised(ElementType::Float32,
                              analysis::realValuesOf(info.value, info, pool).bytes(), job);
  }
  return weights;
}

} // namespace quantlens::session
