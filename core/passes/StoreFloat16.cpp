#include "core/ir/Constants.h"
#include "core/ir/DeferredData.h"
#include "core/ir/OpId.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/PrepareFloatOps.h"
#include "core/passes/Quantizable.h"
#include "core/passes/Reencode.h"
#include "core/quant/Loops.h"
#include "core/support/Parallel.h"
#include "core/support/Text.h"

#include <atomic>

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_STOREFLOAT16PASS
#include "core/passes/Passes.h.inc"

namespace {

/// Below this, a DEQUANTIZE takes more room than it saves. That also spares a lone epsilon, which
/// float16 would turn into zero.
constexpr size_t fewestElements = 64;
constexpr float largestHalf = 65504;

bool overflows(const ir::FloatConstant &constant) {
  const std::span<const float> values = constant.tensor().values;
  std::atomic<bool> found = false;
  inPieces(values.size(), [&](size_t, size_t begin, size_t end) {
    if (quant::loops::hasFiniteBeyond(values.subspan(begin, end - begin), largestHalf))
      found = true;
  });
  return found;
}

ElementsAttr halvesOf(Value constant, ShapedType type) {
  const Bytes borrowed = ir::floatConstantOf(constant)->data;
  const std::optional<Bytes> shared =
      ir::ContextState::of(type.getContext()).share(borrowed.span());
  const auto narrow = [floats = shared.value_or(borrowed)](size_t offset,
                                                           std::span<uint8_t> piece) {
    quant::loops::narrowToHalves(floats.as<float>().subspan(offset / 2, piece.size() / 2),
                                 piece.data());
  };
  ir::Deferred halves{borrowed.size() / 2, narrow};
  // Held beside the floats, they would take half as much memory again.
  return shared ? ir::deferData(type, std::move(halves))
                : ir::makeConstantAttr(type, halves.whole());
}

/// All of an op's constants or none: XNNPACK refuses weights and a bias that differ in this.
SmallVector<OpOperand *> operandsToStore(Operation *op) {
  const ir::OpFacts *facts = ir::factsOf(op);
  if (!facts || facts->builtin == "CUSTOM" || isa<ir::QuantizeLike>(op) || isMarkedToStayFloat(op))
    return {};
  SmallVector<OpOperand *> operands;
  size_t count = 0;
  for (OpOperand &operand : op->getOpOperands()) {
    const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(operand.get());
    // Weights that are computed or quantized leave the bias as it is.
    if (!constant && facts->bias && facts->bias.weights == operand.getOperandNumber())
      return {};
    if (!constant || ir::extraOf(operand.get(), ir::extra::isVariable))
      continue;
    if (overflows(*constant)) {
      emitWarning(op->getLoc()) << ir::describe(op) << " keeps float32 constants: '"
                                << printable(ir::sourceNameOf(operand.get()))
                                << "' has values beyond float16's " << formatNumber(largestHalf);
      return {};
    }
    operands.push_back(&operand);
    count += constant->tensor().values.size();
  }
  return count < fewestElements ? SmallVector<OpOperand *>() : operands;
}

class Narrower {
public:
  void storeConstantsOf(Operation *op) {
    SmallVector<Location> touched = {op->getLoc()};
    for (OpOperand *operand : operandsToStore(op)) {
      const Value constant = operand->get();
      Value widened = widened_.lookup(constant);
      if (!widened)
        widened = widened_[constant] = narrowAndWiden(constant);
      operand->set(widened);
      touched.push_back(widened.getLoc());
      if (constant.use_empty())
        widened_.erase(constant);
      eraseIfUnread(constant);
    }
    if (touched.size() > 1)
      ir::recordStep(op->getContext(), "store as float16", touched);
  }

private:
  Value narrowAndWiden(Value constant) {
    OpBuilder builder(constant.getContext());
    const ShapedType type = cast<ShapedType>(constant.getType()).clone(builder.getF16Type());
    ElementsAttr &data = stored_[ir::constantAttrOf(constant)];
    if (!data)
      data = halvesOf(constant, type);
    const Value halves = deriveConstant(builder, constant, type, data);
    builder.setInsertionPointAfterValue(halves);
    return ir::tfl::DequantizeOp::create(builder, ir::derivedFrom(constant.getLoc()),
                                         constant.getType(), halves);
  }

  DenseMap<Value, Value> widened_;
  /// Tensors that shared a buffer go on sharing one.
  DenseMap<Attribute, ElementsAttr> stored_;
};

struct StoreFloat16 : impl::StoreFloat16PassBase<StoreFloat16> {
  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] {
          expandStoredConstants(getOperation());
          Narrower narrower;
          for (Operation &op : getOperation().getOps()) {
            Environment::of(&getContext()).job.throwIfCancelled();
            narrower.storeConstantsOf(&op);
          }
        })))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
