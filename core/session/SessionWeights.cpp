#include "core/analysis/StreamingHistogram.h"
#include "core/analysis/compare/RealValues.h"
#include "core/exec/Lowering.h"
#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/session/SessionImpl.h"
#include "core/session/TakeSnapshot.h"
#include "core/snapshot/Weights.h"

#include <llvm/Support/Endian.h>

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

/// A .tflite buffer of strings holds their count, where each starts, where the last ends, and then
/// the letters.
std::vector<std::string> textsOf(mlir::ElementsAttr data) {
  std::vector<std::string> texts;
  if (const auto strings = mlir::dyn_cast<mlir::DenseStringElementsAttr>(data)) {
    for (const llvm::StringRef text : strings.getValues<llvm::StringRef>())
      texts.push_back(printable(text));
    return texts;
  }
  const Bytes bytes = ir::bytesOf(data).value_or(Bytes());
  const auto numberAt = [&](size_t index) -> size_t {
    if ((index + 1) * sizeof(uint32_t) > bytes.size())
      fail("its list of strings is cut short");
    return llvm::support::endian::read32le(bytes.data() + index * sizeof(uint32_t));
  };
  for (size_t index = 0; index < numberAt(0); ++index) {
    const size_t start = numberAt(index + 1);
    const size_t end = numberAt(index + 2);
    if (start > end || end > bytes.size())
      fail("its string {0} lies outside its data", index);
    texts.push_back(printable({bytes.as<char>().data() + start, end - start}));
  }
  return texts;
}

Weights stringsOf(mlir::Value constant) {
  Weights weights{.stored = {ElementType::String}, .texts = textsOf(ir::constantAttrOf(constant))};
  weights.count = std::ssize(weights.texts);
  weights.shape = ir::shapeOf(constant.getType()).value_or(std::vector{weights.count});
  if (checkedElementCount(weights.shape) != weights.count)
    weights.shape = {weights.count};
  return weights;
}

} // namespace

Weights Session::weights(snapshot::Index graph, snapshot::Index tensor, const Job &job) {
  const mlir::Value constant = valueOfTensor(impl_->history.module(), graph, tensor);
  if (!constant || !ir::constantAttrOf(constant))
    fail("this tensor is no constant");
  if (ir::elementTypeOf(constant.getType()) == ElementType::String)
    return stringsOf(constant);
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
