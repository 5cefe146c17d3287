#include "core/formats/ReadBack.h"

#include "core/formats/tflite/Import.h"
#include "core/ir/Constants.h"
#include "core/ir/DeferredData.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/TensorTable.h"
#include "core/support/Error.h"
#include "core/support/Parallel.h"
#include "core/support/Text.h"

#include <llvm/ADT/bit.h>

namespace quantlens::formats {
using namespace mlir;

namespace {

/// Null if it has none.
ElementsAttr dataOf(Value tensor) {
  const ElementsAttr data = ir::constantAttrOf(tensor);
  return data ? data : ir::extraOf<ElementsAttr>(tensor, ir::extra::initialData);
}

Bytes bytesOrNone(ElementsAttr data) {
  return (data ? ir::bytesOf(data) : std::nullopt).value_or(Bytes());
}

bool haveSameParams(Value meant, Value found) {
  const quant::Params first = ir::paramsOf(meant).value_or(quant::Params());
  const quant::Params second = ir::paramsOf(found).value_or(quant::Params());
  // A broken model may have NaN for a scale.
  const auto bitsOf = [](double scale) {
    return llvm::bit_cast<uint32_t>(static_cast<float>(scale));
  };
  return std::ranges::equal(first.scales, second.scales, {}, bitsOf, bitsOf) &&
         first.zeroPoints == second.zeroPoints &&
         (first.scales.size() < 2 || first.axis == second.axis);
}

class Comparer {
public:
  Comparer(const WrittenFile &file, const Job &job) : file_(file), job_(job) {}

  void compare(func::FuncOp meant, func::FuncOp found) {
    const ir::TensorTable meantTensors(meant);
    const ir::TensorTable foundTensors(found);
    if (meantTensors.entries().size() != foundTensors.entries().size())
      fail("it has {0} tensors in place of {1}", foundTensors.entries().size(),
           meantTensors.entries().size());
    for (const auto &[first, second] : llvm::zip(meantTensors.entries(), foundTensors.entries()))
      if (const char *part = differenceBetween(first, second))
        fail("tensor '{0}' differs in its {1}", printable(first.name), part);

    const auto areSame = [&](ValueRange first, ValueRange second) {
      return llvm::equal(first, second, [&](Value one, Value other) {
        return meantTensors.indexOf(one) == foundTensors.indexOf(other);
      });
    };
    if (!areSame(meant.getArguments(), found.getArguments()) ||
        !areSame(meant.front().getTerminator()->getOperands(),
                 found.front().getTerminator()->getOperands()))
      fail("it has other inputs or outputs");
    const std::vector<Operation *> meantOps = operatorsOf(meant);
    const std::vector<Operation *> foundOps = operatorsOf(found);
    if (meantOps.size() != foundOps.size())
      fail("it has {0} ops in place of {1}", foundOps.size(), meantOps.size());
    for (const auto [first, second] : llvm::zip(meantOps, foundOps)) {
      const ir::OpFacts *meantFacts = ir::factsOf(first);
      const ir::OpFacts *foundFacts = ir::factsOf(second);
      if ((meantFacts && foundFacts && meantFacts != foundFacts) ||
          !areSame(first->getOperands(), second->getOperands()) ||
          !areSame(first->getResults(), second->getResults()))
        fail("{0} differs", ir::describe(first));
    }
  }

private:
  static std::vector<Operation *> operatorsOf(func::FuncOp function) {
    std::vector<Operation *> ops;
    for (Operation &op : function.getOps())
      if (ir::isOperator(&op))
        ops.push_back(&op);
    return ops;
  }

  /// Null if there is none.
  const char *differenceBetween(const ir::TensorTable::Entry &meant,
                                const ir::TensorTable::Entry &found) {
    if (meant.name != found.name)
      return "name";
    if (ir::elementTypeOf(meant.value.getType()) != ir::elementTypeOf(found.value.getType()))
      return "type";
    if (ir::initialShapeOf(meant.value) != ir::initialShapeOf(found.value))
      return "shape";
    if (!haveSameParams(meant.value, found.value))
      return "quantization";
    return isSameData(dataOf(meant.value), bytesOrNone(dataOf(found.value))) ? nullptr : "data";
  }

  bool isSameData(ElementsAttr data, const Bytes &found) {
    const ir::Deferred *deferred = data ? ir::deferredOf(data) : nullptr;
    const Bytes held = deferred ? Bytes() : bytesOrNone(data);
    if ((deferred ? deferred->size : held.size()) != found.size())
      return false;
    // Any number of tensors may share a buffer.
    const auto blob = dyn_cast_if_present<DenseResourceElementsAttr>(data);
    if (blob && !compared_.insert({blob.getRawHandle().getResource(), found.data()}).second)
      return true;
    for (size_t start = 0; start < found.size(); start += pieceSize) {
      const size_t size = std::min(pieceSize, found.size() - start);
      if (deferred)
        deferred->produce(start, produced_.writable<uint8_t>().first(size));
      const uint8_t *meant = deferred ? produced_.data() : held.data() + start;
      if (std::memcmp(meant, found.data() + start, size) != 0)
        return false;
      residentBytes_ += size;
      if (residentBytes_ >= pieceSize) {
        job_.report("Reading the file back");
        file_.dropPages();
        residentBytes_ = 0;
      }
    }
    return true;
  }

  const WrittenFile &file_;
  const Job &job_;
  DenseSet<std::pair<const void *, const void *>> compared_;
  Bytes produced_ = Bytes::allocate(pieceSize);
  size_t residentBytes_ = 0;
};

} // namespace

void readBack(ModuleOp module, const WrittenFile &file, const Job &job, UseReadBack use) {
  job.report("Reading the file back");
  // Attributes last as long as their context, and these point into the file.
  const std::unique_ptr<MLIRContext> context = ir::makeContext();
  const OwningOpRef<ModuleOp> found =
      tflite::importModel(file.bytes, context.get(), job, tflite::Weights::Unread);
  const std::vector<func::FuncOp> meantGraphs = ir::subgraphsOf(module);
  const std::vector<func::FuncOp> foundGraphs = ir::subgraphsOf(*found);
  if (meantGraphs.size() != foundGraphs.size())
    fail("it has {0} graphs in place of {1}", foundGraphs.size(), meantGraphs.size());
  Comparer comparer(file, job);
  for (const auto [first, second] : llvm::zip(meantGraphs, foundGraphs))
    comparer.compare(first, second);
  if (use)
    use(*found, file.bytes.size());
}

} // namespace quantlens::formats
