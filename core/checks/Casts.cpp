#include "core/ir/Casts.h"
#include "core/analysis/NeedlessCasts.h"
#include "core/checks/Families.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Marks.h"
#include "core/passes/Quantizable.h"
#include "core/passes/SameScale.h"
#include "core/quant/Ranges.h"
#include "core/support/Elements.h"
#include "core/support/Text.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace quantlens::checks {
using namespace mlir;
using analysis::NeedlessCast;
using analysis::originOf;
using enum Severity;

namespace {

/// Nothing but DQs reads it, so no op runs on these integers.
bool isOnlySimulated(Value quantized) {
  return llvm::all_of(quantized.getUsers(), [](Operation *user) {
    return isa<ir::DequantizeLike>(user) ||
           (isa<ir::QuantizeLike>(user) && isOnlySimulated(user->getResult(0)));
  });
}

std::string wordsFor(const NeedlessCast &cast, const OpView &op, Report &report) {
  const std::string result = report.quoted(op.result().value);
  const std::string source = report.quoted(cast.source);
  switch (cast.kind) {
  case NeedlessCast::Kind::Idle:
    return formatted("QUANTIZE gives {0} the type that {1} already has.", result, source);
  case NeedlessCast::Kind::Duplicate:
    return formatted("{0} makes {1}, which equals {2}.", op.facts->builtin, result, source);
  case NeedlessCast::Kind::ThroughFloat:
    return formatted("{0} is dequantized{1} and quantized again as {2}.", source,
                     cast.between.empty() ? "" : ", rearranged", result);
  case NeedlessCast::Kind::SecondRounding:
    return formatted("{0} is quantized twice in a row to give {1}.", source, result);
  }
  return {};
}

/// Float ops that hand float values to one another.
struct FloatGroup {
  SmallVector<Operation *> ops;
  /// The DQs of integer activations that feed it, and the Qs that feed integer ops from it.
  llvm::SetVector<Operation *> entries;
  llvm::SetVector<Operation *> exits;
};

void noteCasts(Operation *op, FloatGroup &group) {
  for (const Value operand : op->getOperands()) {
    const Value source = originOf(operand);
    const Value quantized = ir::dequantizedFrom(operand);
    if (quantized && !ir::constantAttrOf(source) &&
        (ir::paramsOf(source) || !isOnlySimulated(quantized)))
      group.entries.insert(operand.getDefiningOp());
  }
  for (Operation *user : op->getUsers())
    if (isa<ir::QuantizeLike>(user) && !isOnlySimulated(user->getResult(0)))
      group.exits.insert(user);
}

std::vector<FloatGroup> floatGroupsOf(func::FuncOp function) {
  llvm::EquivalenceClasses<Operation *> classes;
  SmallVector<Operation *> ops;
  for (Operation &op : function.getOps()) {
    if (!passes::isFloatOperator(&op))
      continue;
    ops.push_back(&op);
    classes.insert(&op);
    for (const Value operand : op.getOperands())
      if (ir::isFloat32(operand.getType()) && classes.contains(operand.getDefiningOp()))
        classes.unionSets(operand.getDefiningOp(), &op);
  }
  llvm::MapVector<Operation *, FloatGroup> groups;
  for (Operation *op : ops) {
    FloatGroup &group = groups[classes.getLeaderValue(op)];
    group.ops.push_back(op);
    noteCasts(op, group);
  }
  std::vector<FloatGroup> result;
  for (FloatGroup &group : llvm::make_second_range(groups))
    result.push_back(std::move(group));
  return result;
}

std::string typesOf(ArrayRef<Operation *> ops) {
  constexpr size_t mostListed = 5;
  SmallVector<std::string> types;
  for (Operation *op : ops)
    if (std::string type = printable(ir::displayName(op));
        types.size() <= mostListed && !llvm::is_contained(types, type))
      types.push_back(std::move(type));
  if (types.size() > mostListed)
    types.back() = "…";
  return llvm::join(types, ", ");
}

Value resultOf(Operation *op) {
  return op->getNumResults() ? op->getResult(0) : nullptr;
}

bool isExcluded(Operation *op) {
  return passes::marks::precisionOf(op) == recipe::Precision::Float;
}

/// How many times the widest input of a concatenation is as wide as the narrowest; else 1.
double spreadOf(const OpView &op) {
  SmallVector<double> widths;
  if (op.is("CONCATENATION") || op.is("PACK"))
    for (const TensorView &operand : op.operands)
      if (const TensorView stored(ir::dequantizedFrom(operand.value));
          stored.isPerTensor() && !stored.isConstant() &&
          stored.width() > 4 * quant::collapsedWidth)
        widths.push_back(stored.width());
  return widths.empty() ? 1 : std::ranges::max(widths) / std::ranges::min(widths);
}

std::optional<quant::Range> sampledRangeOf(Value tensor, Report &report) {
  if (const snapshot::LayerError *layer = report.layerOf(tensor))
    return layer->range;
  if (const samples::Survey *survey = report.circumstances().survey;
      survey && isa<BlockArgument>(tensor))
    for (const samples::InputSurvey &input : survey->inputs)
      if (printable(input.name) == report.nameOf(tensor))
        return input.span;
  return std::nullopt;
}

/// The samples' ranges for the tensors that a file has none for; nothing if one is not known.
std::optional<std::vector<recipe::Rule>> missingRangesOf(const FloatGroup &group, Report &report) {
  llvm::SetVector<Value> tensors;
  for (Operation *op : group.ops) {
    tensors.insert_range(llvm::make_filter_range(op->getOperands(), llvm::IsaPred<BlockArgument>));
    if (!OpView(op).facts->fixedInt8 && passes::sameScaleInputsOf(op).size() != 1)
      tensors.insert_range(op->getResults());
  }
  std::vector<recipe::Rule> rules;
  for (const Value tensor : tensors) {
    if (!ir::isFloat32(tensor.getType()) || ir::recordedRangeOf(tensor) ||
        llvm::any_of(tensor.getUsers(), llvm::IsaPred<ir::QuantizeLike>))
      continue;
    const std::optional<quant::Range> seen = sampledRangeOf(tensor, report);
    const quant::Range range = quant::stretchedToZero(seen.value_or(quant::Range()));
    if (range.min == range.max || !std::isfinite(range.max - range.min))
      return std::nullopt;
    rules.emplace_back(report.ruleFor(tensor)).range = range;
  }
  return rules;
}

/// Names the op that keeps the group float, or offers to quantize it.
void explain(Draft &draft, const FloatGroup &group, Report &report) {
  for (Operation *op : group.ops)
    if (op != draft.op)
      draft.finding.nodes.push_back(ir::idOf(op->getLoc()).self);
  const bool isWide = llvm::any_of(group.entries, [](Operation *dequantize) {
    return ir::elementTypeOf(dequantize->getOperand(0).getType()) == ElementType::Int16;
  });
  const int bits = isWide ? 16 : 8;
  for (Operation *op : group.ops) {
    if (isExcluded(op)) {
      draft.advise(formatted("A rule keeps {0} float.", ir::describe(op)));
      return;
    }
    if (const std::string reason = passes::whyNotQuantizable(op, bits); !reason.empty()) {
      draft.advise(formatted("{0}{1} stays float: {2}.", printable(ir::displayName(op)),
                             op->getNumResults() > 0 ? " " + report.quoted(op->getResult(0)) : "",
                             reason));
      return;
    }
    if (const double spread = spreadOf(OpView(op)); spread >= mostSpreadFor(bits)) {
      draft.advise(formatted("{0} is better left float: one input is {1} times as wide as another, "
                             "which one scale would lose. Make them separate outputs, or scale "
                             "them alike in the source model.",
                             ir::describe(op), number(spread)));
      return;
    }
  }
  std::optional<std::vector<recipe::Rule>> rules = std::vector<recipe::Rule>();
  if (!report.circumstances().hasFloatSource)
    rules = missingRangesOf(group, report);
  if (!rules) {
    draft.advise(formatted("Its ops have integer kernels, but the file has no ranges for them. {0}",
                           report.circumstances().survey ? "The samples have not given any yet."
                                                         : "That needs samples."));
    return;
  }
  llvm::append_range(*rules, report.rulesFor(group.ops, passes::marks::precisionForBits(bits)));
  draft.offer(formatted("Run it in int{0}", bits), std::move(*rules));
  draft.advise("Its ops have integer kernels.");
}

void reportIsland(const FloatGroup &group, Report &report) {
  const std::optional<NeedlessCast> needless =
      analysis::needlessCastAt(OpView(group.exits.front()));
  if (needless && needless->between.size() == group.ops.size())
    return;
  uint64_t bytes = 0;
  for (Operation *cast : llvm::concat<Operation *const>(group.entries, group.exits))
    bytes +=
        sizeof(float) * checkedElementCount(ir::initialShapeOf(cast->getResult(0))).value_or(0);
  const bool isChosen = llvm::any_of(group.ops, isExcluded);
  Operation *first = group.ops.front();
  explain(
      report.add("float-island", isChosen ? "excluded" : "island", isChosen ? Note : Warning, first,
                 resultOf(first),
                 formatted("Between integer ops, the model runs {0} in float ({1}) and converts "
                           "{2} each time.",
                           formatCount(group.ops.size(), "op"), typesOf(group.ops),
                           formatByteCount(bytes))),
      group, report);
}

} // namespace

void checkCast(const OpView &op, Report &report) {
  constexpr const char *id = "redundant-requantize";
  if (!op.isCast() || !op.operand(0) || !op.result())
    return;
  // The pairs that a pass inserted wait for a later one.
  const Value quantized = op.is("QUANTIZE") ? op.result().value : op.operand(0).value;
  Operation *quantize = quantized.getDefiningOp();
  const bool isPair = isa_and_present<ir::QuantizeLike>(quantize) && isOnlySimulated(quantized) &&
                      ir::isFloat32(originOf(quantized).getType());
  if (isPair && ir::isVolatile(quantize))
    return;
  if (const std::optional<NeedlessCast> cast = analysis::needlessCastAt(op)) {
    constexpr std::array reasons = {"idle", "duplicate", "through-float", "twice"};
    Draft &draft = report.add(
        id, reasons[static_cast<size_t>(cast->kind)], Warning, op.op, op.result().value,
        wordsFor(*cast, op, report) +
            (cast->isExact ? " Merging is bit-exact." : " Merging can change the rounding."));
    if (snapshot::Fix *fix = draft.offer(fixes::mergeCasts)) {
      fix->changesResults = !cast->isExact;
      fix->needsChoice = cast->dropsClamp;
    }
  } else if (isPair && quantize == op.op && !op.op->use_empty() &&
             !ir::constantAttrOf(originOf(quantized))) {
    report.add(
        id, "pair", Note, op.op, quantized,
        formatted("{0} is quantized and dequantized again. That rounds and clamps it, so the "
                  "pair is kept.",
                  report.quoted(op.operand(0).value)));
  }
}

void checkFloatOps(func::FuncOp function, Report &report) {
  const bool isForAccelerator = report.isFor(snapshot::Target::Kind::IntegerAccelerator);
  if (!isForAccelerator && function.getOps<ir::QuantizeLike>().empty() &&
      function.getOps<ir::DequantizeLike>().empty())
    return;
  for (const FloatGroup &group : floatGroupsOf(function)) {
    const bool isIsland = !group.entries.empty() && !group.exits.empty();
    if (isIsland)
      reportIsland(group, report);
    const bool isHeadOrTail = !isIsland && (!group.entries.empty() || !group.exits.empty());
    if (!isForAccelerator && !isHeadOrTail)
      continue;
    Operation *first = group.ops.front();
    Draft *draft =
        addUnsupported(report, "float-ops", {.onAccelerator = Error}, first, resultOf(first), [&] {
          return formatted("The model runs {0} in float ({1}), which an integer-only accelerator "
                           "cannot do.",
                           formatCount(group.ops.size(), "op"), typesOf(group.ops));
        });
    if (draft && (isHeadOrTail || isIsland))
      explain(*draft, group, report);
    else if (draft)
      draft->advise("Quantize the model to int8, with samples.");
  }
}

} // namespace quantlens::checks
