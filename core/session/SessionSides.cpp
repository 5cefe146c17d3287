// A step with sketches of its constants, to be held against another.

#include "core/exec/Lowering.h"
#include "core/ir/Constants.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/session/SessionImpl.h"
#include "core/snapshot/Side.h"

#include <llvm/Support/xxhash.h>

namespace quantlens::session {
using namespace snapshot;

namespace {

std::vector<float> samplesOf(const exec::Tensor &stored, const Tensor &tensor,
                             const Sketch &sketch) {
  const quant::Params *params =
      isFloat(stored.type()) || !tensor.params ? nullptr : &*tensor.params;
  if (params && !quant::faultIn(*params, stored.shape().vec()).empty())
    return {};
  const std::optional<exec::AxisSplit> channels =
      params && params->axis ? std::optional(exec::AxisSplit(stored.shape(), *params->axis))
                             : std::nullopt;
  std::vector<float> samples(std::min<uint64_t>(sketch.count, Sketch::mostSamples));
  for (const auto [index, value] : llvm::enumerate(samples)) {
    const uint64_t position = sketch.positionOf(index);
    convertElements(stored.type(), stored.data<uint8_t>() + position * stored.width(),
                    ElementType::Float32, &value, 1);
    if (!params)
      continue;
    const size_t channel = channels ? position / channels->inner % channels->size : 0;
    value = static_cast<float>(params->scales[channel] *
                               (value - static_cast<double>(params->zeroPoints[channel])));
  }
  return samples;
}

std::optional<Sketch> sketchOf(mlir::Value constant, const Tensor &tensor) {
  const std::optional<Bytes> bytes = ir::constantBytesOf(constant);
  if (!bytes)
    return std::nullopt;
  const auto digestOf = [](const Bytes &data) {
    return llvm::xxh3_64bits(llvm::ArrayRef(data.data(), data.size()));
  };
  try {
    if (const exec::Tensor stored =
            ir::elementTypeOf(constant.getType()) ? exec::contentsOf(constant) : exec::Tensor()) {
      Sketch sketch{digestOf(stored.bytes()), static_cast<uint64_t>(stored.count())};
      // Weights in blocks have their scales in another tensor.
      const mlir::NamedAttrList quantization(
          ir::extraOf<mlir::DictionaryAttr>(constant, ir::extra::quantization));
      if (!quantization.get("details"))
        sketch.samples = samplesOf(stored, tensor, sketch);
      return sketch;
    }
  } catch (const Error &) {
    // A broken constant has no values, but can still be told from another.
    return Sketch{digestOf(*bytes)};
  }
  return Sketch{digestOf(*bytes)};
}

Side sideOf(mlir::ModuleOp module, std::shared_ptr<const Snapshot> snapshot, const Job &job) {
  Side side{std::move(snapshot)};
  for (auto [function, graph] : llvm::zip_equal(ir::subgraphsOf(module), side.snapshot->graphs)) {
    std::unordered_map<Index, Sketch> &sketches = side.sketches.emplace_back();
    // A graph has its constants in the order of their ops.
    Index tensor = 0;
    for (mlir::Operation &op : function.front()) {
      if (op.getNumResults() != 1 || !ir::constantAttrOf(op.getResult(0)))
        continue;
      job.throwIfCancelled();
      while (graph.tensors[tensor].constant != tensor)
        ++tensor;
      if (std::optional<Sketch> sketch = sketchOf(op.getResult(0), graph.tensors[tensor]))
        sketches[tensor] = std::move(*sketch);
      ++tensor;
    }
  }
  return side;
}

} // namespace

std::shared_ptr<const Side> Session::side(std::optional<size_t> step, const Job &job) {
  History &history = impl_->history;
  std::shared_ptr<const Snapshot> snapshot = history.snapshot();
  if (step >= history.entries().size())
    fail("{0}: its step {1} has not run", impl_->model.string(), *step);
  if (step)
    snapshot = history.entries()[*step].end.snapshot;
  std::erase_if(impl_->sides, [](const auto &known) { return known.expired(); });
  for (const std::weak_ptr<const Side> &known : impl_->sides)
    if (auto side = known.lock(); side && side->snapshot == snapshot)
      return side;
  job.report("Reading the weights");
  auto side = std::make_shared<const Side>(
      sideOf(step ? *history.entries()[*step].end.module : history.module(), snapshot, job));
  impl_->sides.push_back(side);
  return side;
}

} // namespace quantlens::session
