#include "core/ir/TensorInfo.h"
#include "core/passes/SameScale.h"
#include "core/passes/fixes/Edits.h"
#include "core/quant/Ranges.h"

namespace quantlens::passes::fixes {
using namespace mlir;

namespace {

/// This far below all scores, a masked one gets less than 2^-16 of a softmax.
constexpr double margin = 12;

bool isMask(const TensorView &tensor) {
  // The range of an int16 tensor is symmetric, whatever it holds.
  return tensor.isPerTensor() && tensor.params->range().min <= -1e3 &&
         (tensor.params->range().max <= tensor.scale() || tensor.is(ElementType::Int16));
}

bool onlyFeedsSoftmax(Value value) {
  return !value.use_empty() && llvm::all_of(value.getUsers(), [](Operation *user) {
    const OpView op(user);
    const auto beta = user->getAttrOfType<FloatAttr>("beta");
    return op.is("SOFTMAX") ? beta && beta.getValueAsDouble() >= 1
                            : op.is("RESHAPE") && onlyFeedsSoftmax(op.result().value);
  });
}

/// softmax(scores + mask).
struct MaskedSum {
  Operation *add = nullptr;
  OpOperand *mask = nullptr;
  quant::Range scores;

  double depth() const { return scores.max - scores.min + margin; }
};

std::optional<MaskedSum> maskedSumAt(const OpView &op) {
  if (!op.is("ADD") || op.operands.size() != 2 || !op.result().isPerTensor() ||
      isMask(op.operand(0)) == isMask(op.operand(1)) || !onlyFeedsSoftmax(op.result().value))
    return std::nullopt;
  const unsigned index = isMask(op.operand(0)) ? 0 : 1;
  const TensorView &scores = op.operand(1 - index);
  if (!scores.isPerTensor() || 4 * (scores.width() + margin) > op.operand(index).width())
    return std::nullopt;
  return MaskedSum{op.op, &op.op->getOpOperand(index), scores.params->range()};
}

void narrow(const MaskedSum &sum, double depth) {
  const TensorView result(sum.add->getResult(0));
  const quant::Storage &storage = result.params->storage;
  retypeGroup(result.value,
              quant::paramsForCalibratedRange({sum.scores.min - depth, sum.scores.max},
                                              storage.bits, storage.isSigned));
}

quant::Params shrunk(Value tensor, double factor) {
  quant::Params params = *ir::paramsOf(tensor);
  params.scales.front() *= factor;
  return params;
}

/// Its integers stay, and stand for values that are so many times smaller.
void shrinkConstant(OpOperand &operand, double factor) {
  const quant::Params params = shrunk(operand.get(), factor);
  decodeConstant(operand, params);
  reencodeConstant(operand, params);
}

/// For `flags * -10000`, which the sums of all layers may share.
Edit planComputedMask(Value mask) {
  const SmallVector<Value> group =
      sameScaleGroupOf(mask, [](Operation *, Value input) { return isMask(TensorView(input)); });
  OpOperand *constant = nullptr;
  std::vector<MaskedSum> sums;
  for (const Value member : group) {
    if (!member.getDefiningOp())
      return {};
    const OpView producer(member.getDefiningOp());
    const auto *factor = llvm::find_if(producer.operands, [](const TensorView &operand) {
      return operand.isConstant() && operand.isPerTensor() && isConvertible(operand);
    });
    if (producer.is("MUL") && factor != producer.operands.end() && !constant)
      constant = &producer.op->getOpOperand(factor - producer.operands.begin());
    else if (!std::has_single_bit(producer.facts->sameScale.operands))
      return {};
    for (Operation *user : member.getUsers()) {
      const OpView reader(user);
      if (const std::optional<MaskedSum> sum = maskedSumAt(reader))
        sums.push_back(*sum);
      else if (!reader.facts->sameScale)
        return {};
    }
  }
  if (!constant)
    return {};
  return [mask, constant, sums] {
    const double depth = std::ranges::max(sums, {}, &MaskedSum::depth).depth();
    const double factor = -depth / ir::paramsOf(mask)->range().min;
    shrinkConstant(*constant, factor);
    retypeGroup(mask, shrunk(mask, factor));
    for (const MaskedSum &sum : sums)
      narrow(sum, depth);
  };
}

Edit planMask(const OpView &op) {
  const std::optional<MaskedSum> sum = maskedSumAt(op);
  if (!sum)
    return {};
  const TensorView mask(sum->mask->get());
  if (!mask.isConstant())
    return planComputedMask(mask.value);
  if (!isConvertible(mask))
    return {};
  return [sum = *sum, storage = mask.params->storage] {
    reencodeConstant(*sum.mask, quant::paramsForCalibratedRange({-sum.depth(), 0}, storage.bits,
                                                                storage.isSigned));
    narrow(sum, sum.depth());
  };
}

} // namespace

const Repair clampMask{"tfl-clamp-mask", "Clamp the mask to what the softmax needs", planMask,
                       /*changesResults=*/true, /*needsChoice=*/true};

} // namespace quantlens::passes::fixes
