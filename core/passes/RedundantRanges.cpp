#include "core/passes/RedundantRanges.h"

#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/passes/Quantizable.h"
#include "core/quant/Ranges.h"

namespace quantlens::passes {
using namespace mlir;
using ir::quantfork::StatsOp;

namespace {

struct Producer {
  bool hasFixedOutput = false;
  /// The float operands that share the result's type.
  SmallVector<Value> sameScaleInputs;
};

Producer producerOf(StatsOp stats, int activationBits) {
  Operation *op = stats.getInput().getDefiningOp();
  const ir::OpFacts *facts = op ? constraintsIfQuantizable(op, activationBits) : nullptr;
  Producer producer;
  if (!facts)
    return producer;
  producer.hasFixedOutput = static_cast<bool>(facts->fixedInt8);
  for (const auto [index, operand] : llvm::enumerate(op->getOperands()))
    if (ir::contains(facts->sameScale.operands, index) && ir::isFloat32(operand.getType()))
      producer.sameScaleInputs.push_back(operand);
  return producer;
}

/// Samples pick only some rows of a lookup table, but the type must hold them all.
void widenToConstant(StatsOp stats, Value input) {
  if (const std::optional<ir::FloatConstant> table = ir::floatConstantOf(input))
    stats.setRange(quant::rangesOf(table->tensor(), std::nullopt).front());
}

bool holds(quant::Range outer, quant::Range inner) {
  outer = quant::stretchedToZero(outer);
  return outer.min <= inner.min && inner.max <= outer.max;
}

/// The range that same-scale users would give to a tensor that has none of its own.
struct Offer {
  quant::Range range;
  /// It comes straight from an op that picks among its inputs, such as MAXIMUM.
  bool isDirect = false;
};

} // namespace

void dropRedundantRanges(func::FuncOp function, int activationBits) {
  const auto all = llvm::to_vector(function.getOps<StatsOp>());
  DenseSet<Operation *> redundant;
  for (StatsOp stats : all) {
    const Producer producer = producerOf(stats, activationBits);
    const Value input =
        producer.sameScaleInputs.size() == 1 ? producer.sameScaleInputs[0] : nullptr;
    if (producer.hasFixedOutput || ir::soleQuantizerOf(stats) ||
        ir::dequantizedFrom(stats.getInput()) ||
        (input && (input.getDefiningOp<StatsOp>() || ir::dequantizedFrom(input))))
      redundant.insert(stats);
    else if (input)
      widenToConstant(stats, input);
  }

  // Backwards, inputs take the range of a same-scale result. That may clip them, which does no harm
  // only if nothing else reads them and the op would have discarded those values anyway.
  DenseMap<Operation *, Offer> offers;
  for (StatsOp stats : llvm::reverse(all)) {
    const Producer producer = producerOf(stats, activationBits);
    Offer passedOn{stats.range(), producer.sameScaleInputs.size() > 1};
    if (const auto found = offers.find(stats); found != offers.end()) {
      const Offer offer = found->second;
      if (holds(offer.range, stats.range()) || (offer.isDirect && stats->hasOneUse())) {
        redundant.insert(stats);
        passedOn = {offer.range, false};
      } else {
        redundant.erase(stats);
      }
    } else if (redundant.contains(stats)) {
      continue;
    }
    for (const Value input : producer.sameScaleInputs) {
      if (const auto inputStats = input.getDefiningOp<StatsOp>()) {
        quant::Range &range = offers.try_emplace(inputStats, passedOn).first->second.range;
        range = {std::max(range.min, passedOn.range.min), std::min(range.max, passedOn.range.max)};
      }
    }
  }

  for (StatsOp stats : all) {
    if (redundant.contains(stats)) {
      stats.replaceAllUsesWith(stats.getInput());
      stats.erase();
    }
  }
}

} // namespace quantlens::passes
