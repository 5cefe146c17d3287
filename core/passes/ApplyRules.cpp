#include "core/ir/Casts.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/EditQuantized.h"
#include "core/passes/Marks.h"
#include "core/passes/PassSupport.h"
#include "core/passes/Quantizable.h"
#include "core/passes/SameScale.h"
#include "core/quant/Ranges.h"
#include "core/recipe/RecipeFile.h"
#include "core/support/Error.h"

namespace quantlens::passes {
using namespace mlir;
using ir::quantfork::StatsOp;

#define GEN_PASS_DEF_APPLYRULESPASS
#include "core/passes/Passes.h.inc"

namespace {

void markOps(const Choices &choices) {
  for (const auto &[op, choice] : choices.ops) {
    Builder builder(op);
    if (choice.precision)
      marks::setPrecision(op, *choice.precision);
    if (choice.perAxis)
      op->setDiscardableAttr(marks::perAxis, builder.getBoolAttr(*choice.perAxis));
    std::string text = choice.precisionRule;
    if (choice.perAxis && choice.perAxisRule != text)
      text += (text.empty() ? "" : "; ") + choice.perAxisRule;
    op->setDiscardableAttr(marks::rule, builder.getStringAttr(text));
    ir::recordStep(op->getContext(), "mark op", op->getLoc());
  }
}

StatsOp rangeOpOf(Value value) {
  if (auto stats = value.getDefiningOp<StatsOp>())
    return stats;
  const auto found = llvm::find_if(value.getUsers(), llvm::IsaPred<StatsOp>);
  return found == value.user_end() ? nullptr : cast<StatsOp>(*found);
}

/// As `dropRedundantRanges` will find: MAXIMUM does not clip an input that others read too.
bool willShareType(Operation *op, Value input) {
  if (sameScaleInputsOf(op).size() == 1 || input.hasOneUse())
    return true;
  StatsOp inner = rangeOpOf(input);
  StatsOp outer = rangeOpOf(op->getResult(0));
  return inner && outer && quant::holds(outer.range(), inner.range());
}

void setRange(Value value, const Choices::OfTensor &choice) {
  Value trained = ir::quantizedTypeOf(value.getType()) ? value : ir::dequantizedFrom(value);
  if (ir::QuantizeLike quantize = ir::soleQuantizerOf(value))
    trained = quantize.output();
  Location touched = value.getLoc();
  if (trained && trained.getDefiningOp<ir::QuantizeLike>()) {
    const quant::Storage storage = ir::paramsOf(trained)->storage;
    ir::retype(trained, ir::quantizedTypeOf(quant::paramsForCalibratedRange(
                                                choice.range, storage.bits, storage.isSigned),
                                            value.getContext()));
    touched = trained.getLoc();
  } else if (StatsOp stats = rangeOpOf(value)) {
    stats.setRange(choice.range);
    touched = stats.getLoc();
  } else if (!trained) {
    OpBuilder builder(value.getContext());
    builder.setInsertionPointAfterValue(value);
    stats = StatsOp::create(builder, ir::derivedFrom(value.getLoc()), value, choice.range);
    value.replaceAllUsesExcept(stats, stats);
    touched = stats.getLoc();
  }
  marks::setRangeRule(originOf(value), choice.rule);
  ir::recordStep(value.getContext(), "set range", {touched, value.getLoc()});
}

void setRanges(const Choices &choices) {
  // All groups first: they depend on the calibrated ranges.
  llvm::MapVector<Value, const Choices::OfTensor *> chosen;
  for (const Choices::OfTensor &choice : llvm::reverse(choices.ranges))
    if (!chosen.contains(choice.value))
      for (const Value member : sameScaleGroupOf(choice.value, willShareType))
        chosen.try_emplace(member, &choice);
  for (const auto &[value, choice] : chosen)
    setRange(value, *choice);
}

struct ApplyRules : impl::ApplyRulesPassBase<ApplyRules> {
  using ApplyRulesPassBase::ApplyRulesPassBase;

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { apply(getOperation()); })))
      signalPassFailure();
  }

  void apply(ModuleOp module) {
    std::vector<recipe::Rule> all;
    if (!recipeFile.empty())
      all = recipe::readRecipe(recipeFile.getValue()).rules;
    if (!rules.empty())
      llvm::append_range(all,
                         concerning("rules", [&] { return recipe::parseRules(rules.getValue()); }));
    const Choices choices = matchRules(module, all);
    markOps(choices);
    if (hasQuantizedOps(module))
      editQuantized(module, choices);
    else
      setRanges(choices);
  }
};

} // namespace
} // namespace quantlens::passes
