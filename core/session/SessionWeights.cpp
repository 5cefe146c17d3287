#include "core/analysis/StreamingHistogram.h"
#include "core/exec/Lowering.h"
#include "core/ir/Constants.h"
#include "core/ir/ContextState.h"
#include "core/ir/TensorInfo.h"
#include "core/quant/Runs.h"
#include "core/session/SessionImpl.h"
#include "core/session/TakeSnapshot.h"
#include "core/snapshot/Weights.h"
#include "core/support/Parallel.h"

#include <llvm/Support/Endian.h>

namespace quantlens::session {
using snapshot::Weights;

namespace {

using Elements = decltype(Weights::Values::elements);

Weights::Values summarised(ElementType type, Elements elements, size_t count, const Job &job) {
  constexpr size_t binCount = 64;
  constexpr size_t blockSize = 1 << 14;
  std::vector<analysis::StreamingHistogram> parts(workerCount());
  const CancelScope cancellable(job);
  inPieces(count, [&](size_t worker, size_t begin, size_t end) {
    for (size_t first = begin; first < end; first += blockSize) {
      Bytes block = elements(first, std::min(blockSize, end - first));
      if (type != ElementType::Float32)
        block = convertElements(type, block, ElementType::Float32);
      parts[worker].add(block.as<float>());
    }
  });
  analysis::StreamingHistogram histogram;
  for (analysis::StreamingHistogram &part : parts)
    histogram.merge(std::move(part));
  return {type,
          std::move(elements),
          {histogram.range(), histogram.sharesOver(histogram.range(), binCount)},
          histogram.zeroCount(),
          count - histogram.total()};
}

Elements asFloats(ElementType type, Elements stored) {
  return [type, stored = std::move(stored)](size_t first, size_t count) {
    return convertElements(type, stored(first, count), ElementType::Float32);
  };
}

Elements dequantized(Elements floats, std::span<const int64_t> shape, quant::Params params) {
  const quant::Runs runs(shape, params.axis);
  return
      [runs, floats = std::move(floats), params = std::move(params)](size_t first, size_t count) {
        Bytes block = floats(first, count);
        runs.forEach(first, first + count, [&](size_t channel, size_t start, size_t length) {
          const auto scale = static_cast<float>(params.scales[channel]);
          const auto zeroPoint = static_cast<float>(params.zeroPoints[channel]);
          for (float &value : block.writable<float>().subspan(start - first, length))
            value = (value - zeroPoint) * scale;
        });
        return block;
      };
}

/// The module's own data goes when its step is dropped.
Elements lasting(const exec::Tensor &tensor, mlir::MLIRContext *context) {
  std::optional<Bytes> data = ir::ContextState::of(context).share(tensor.bytes().span());
  if (!data)
    data = Bytes::copyOf(tensor.bytes().span());
  return [data = std::move(*data), width = tensor.width()](size_t first, size_t count) {
    return data.slice(first * width, count * width);
  };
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
  const Elements elements = lasting(stored, constant.getContext());
  const Elements floats = asFloats(stored.type(), elements);
  const auto asReal = [&](Elements values) {
    return summarised(ElementType::Float32, std::move(values), weights.count, job);
  };
  weights.stored = stored.type() == ElementType::BFloat16
                       ? asReal(floats)
                       : summarised(stored.type(), elements, weights.count, job);
  if (weights.count == 0)
    return weights;
  if (stored.type() == ElementType::Float16)
    weights.real = asReal(floats);
  else if (!isFloat(stored.type()) && isFloat(info.type))
    weights.real = asReal(lasting(info.value, constant.getContext()));
  else if (!isFloat(stored.type()) && info.params &&
           quant::faultIn(*info.params, weights.shape).empty())
    weights.real = asReal(dequantized(floats, weights.shape, *info.params));
  return weights;
}

} // namespace quantlens::session
