#include "core/passes/MixedPrecision.h"

#include "core/ir/OpId.h"
#include "core/ir/Steps.h"
#include "core/passes/Marks.h"
#include "core/passes/Quantizable.h"
#include "core/passes/SameScale.h"

namespace quantlens::passes {
using namespace mlir;
using ir::quantfork::StatsOp;

bool hasChosenPrecisions(func::FuncOp function) {
  return llvm::any_of(function.getOps(),
                      [](Operation &op) { return marks::precisionOf(&op).has_value(); });
}

void drawPrecisionBorders(func::FuncOp function, int usualBits, bool integerIo) {
  MLIRContext *context = function.getContext();
  auto usual = [&](Operation *op) {
    return constraintsIfQuantizable(op, usualBits)
               ? std::optional(marks::precisionForBits(usualBits))
               : std::nullopt;
  };
  for (const auto &[op, precision] : followersIn(function, marks::precisionOf, usual)) {
    marks::setPrecision(op, precision);
    ir::recordStep(context, "follow neighbours", op->getLoc());
  }

  // 0 for what takes or gives floats.
  const int portBits = integerIo && function.isPublic() ? usualBits : 0;
  auto bitsOf = [&](Operation *op) {
    if (!op || isa<func::ReturnOp>(op))
      return portBits;
    return constraintsIfQuantizable(op, usualBits) ? marks::activationBitsOf(op, usualBits) : 0;
  };
  for (StatsOp stats : llvm::to_vector(function.getOps<StatsOp>())) {
    int bits = bitsOf(stats.getInput().getDefiningOp());
    if (bits == 0)
      for (Operation *reader : stats->getUsers())
        bits = std::max(bits, bitsOf(reader));
    if (bits == 0)
      continue;
    if (bits != usualBits) {
      marks::setPrecision(stats, marks::precisionForBits(bits));
      ir::recordStep(context, "width of range", stats.getLoc());
    }
    const int otherBits = bits == 8 ? 16 : 8;
    auto isAcross = [&](OpOperand &use) { return bitsOf(use.getOwner()) == otherBits; };
    if (llvm::none_of(stats->getUses(), isAcross))
      continue;
    OpBuilder builder(context);
    builder.setInsertionPointAfter(stats);
    auto border = StatsOp::create(builder, ir::derivedFrom(stats.getLoc()), stats, stats.range());
    marks::setPrecision(border, marks::precisionForBits(otherBits));
    stats.getOutput().replaceUsesWithIf(border, isAcross);
    ir::recordStep(context, "range at a border", border.getLoc());
  }
}

} // namespace quantlens::passes
