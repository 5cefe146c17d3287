#include "core/passes/RedundantRanges.h"

#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/Steps.h"
#include "core/passes/Marks.h"
#include "core/passes/Quantizable.h"
#include "core/passes/SameScale.h"
#include "core/quant/Ranges.h"

#include <llvm/ADT/MapVector.h>

namespace quantlens::passes {
using namespace mlir;
using ir::quantfork::StatsOp;

namespace {

struct Candidate {
  StatsOp stats;
  quant::Range range;
  /// Of the op that gives the tensor.
  SmallVector<Value> sameScaleInputs;
  bool isRedundant = false;
  /// The range that same-scale users would give the tensor if it had none of its own.
  std::optional<quant::Range> offer;
  /// The offer comes straight from an op that picks among its inputs, such as MAXIMUM.
  bool isOfferDirect = false;
};

class RangeDropper {
public:
  RangeDropper(func::FuncOp function, int activationBits) {
    for (const StatsOp stats : function.getOps<StatsOp>())
      candidates_[stats] = lookForwards(stats, activationBits);
  }

  void run() {
    for (Candidate &candidate : llvm::make_second_range(llvm::reverse(candidates_)))
      lookBackwards(candidate);
    for (Candidate &candidate : llvm::make_second_range(candidates_))
      keepIfAnInputWouldWin(candidate);
    for (Candidate &candidate : llvm::make_second_range(candidates_)) {
      if (candidate.isRedundant) {
        dropRange(candidate.stats, "drop redundant range");
      } else if (candidate.range != candidate.stats.range()) {
        candidate.stats.setRange(candidate.range);
        ir::recordStep(candidate.stats.getContext(), "adjust range", candidate.stats.getLoc());
      }
    }
  }

private:
  Candidate *candidateFor(Value value) {
    auto *const found = candidates_.find(value.getDefiningOp());
    return found == candidates_.end() ? nullptr : &found->second;
  }

  /// Redundant if its type is given by a cast beside it, by the op, or by the op's one input.
  static Candidate lookForwards(StatsOp stats, int activationBits) {
    Candidate candidate{stats, stats.range()};
    candidate.isRedundant = ir::soleQuantizerOf(stats) || ir::dequantizedFrom(stats.getInput());
    Operation *op = stats.getInput().getDefiningOp();
    const ir::OpFacts *facts = op ? constraintsIfQuantizable(op, activationBits) : nullptr;
    if (!facts)
      return candidate;
    if (const ir::OpFacts::FixedOutput fixed = facts->fixedInt8) {
      candidate.isRedundant = true;
      // Should it have to stay after all, it then gives the fixed type and needs no requantize.
      if (marks::activationBitsOf(op, activationBits) == 8)
        candidate.range = quant::Params{{}, {fixed.scale}, {fixed.zeroPoint}}.range();
    }
    candidate.sameScaleInputs = sameScaleInputsOf(op);
    if (candidate.sameScaleInputs.size() != 1)
      return candidate;
    const Value input = candidate.sameScaleInputs.front();
    candidate.isRedundant |= input.getDefiningOp<StatsOp>() || ir::dequantizedFrom(input);
    // Samples pick only some rows of a lookup table, but the type must hold them all.
    if (const std::optional<ir::FloatConstant> table = ir::floatConstantOf(input);
        table && marks::rangeRuleOf(stats.getInput()).empty())
      candidate.range = quant::rangesOf(table->tensor(), std::nullopt).front();
    return candidate;
  }

  /// Inputs take the range of a same-scale result. That may clip them, which does no harm only if
  /// nothing else reads them and the op would have discarded those values anyway.
  void lookBackwards(Candidate &candidate) {
    if (candidate.offer)
      candidate.isRedundant = quant::holds(*candidate.offer, candidate.range) ||
                              (candidate.isOfferDirect && candidate.stats->hasOneUse());
    else if (candidate.isRedundant)
      return;
    // The range after a range is that of another width, so it must stay.
    if (candidate.isRedundant && candidate.stats.getInput().getDefiningOp<StatsOp>()) {
      candidate.isRedundant = false;
      candidate.range = *candidate.offer;
    }
    const quant::Range range = candidate.isRedundant ? *candidate.offer : candidate.range;
    for (const Value value : candidate.sameScaleInputs) {
      if (Candidate *input = candidateFor(value)) {
        const quant::Range earlier = input->offer.value_or(range);
        input->offer = {std::max(earlier.min, range.min), std::min(earlier.max, range.max)};
        input->isOfferDirect = !candidate.isRedundant && candidate.sameScaleInputs.size() > 1;
      }
    }
  }

  /// Propagation prefers a typed input to an untyped result, which would clip the other inputs.
  void keepIfAnInputWouldWin(Candidate &candidate) {
    auto isTyped = [&](Value value) {
      const Candidate *input = candidateFor(value);
      return input ? !input->isRedundant : ir::dequantizedFrom(value) != nullptr;
    };
    if (candidate.isRedundant && candidate.offer && candidate.sameScaleInputs.size() > 1 &&
        llvm::any_of(candidate.sameScaleInputs, isTyped)) {
      candidate.isRedundant = false;
      candidate.range = *candidate.offer;
    }
  }

  llvm::MapVector<Operation *, Candidate> candidates_;
};

} // namespace

void dropRange(StatsOp stats, StringRef rule) {
  const std::array touched = {stats.getLoc(), stats.getInput().getLoc()};
  stats.replaceAllUsesWith(stats.getInput());
  stats.erase();
  ir::recordStep(touched.front().getContext(), rule, touched);
}

void dropRedundantRanges(func::FuncOp function, int activationBits) {
  RangeDropper(function, activationBits).run();
}

} // namespace quantlens::passes
