#include "core/checks/Families.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

namespace quantlens::checks {
using namespace mlir;
using enum Severity;

namespace {

constexpr const char *dynamicShape = "dynamic-shape";

bool hasUnknownSize(Value value) {
  const auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && !type.hasStaticShape();
}

std::string shapeText(Value value) {
  return formatShape(*ir::shapeOf(value.getType()));
}

void offerPinning(Draft &draft) {
  if (!draft.offer(fixes::pinShapes))
    draft.advise("Convert the model again with fixed input shapes, if its sizes do not depend on "
                 "the values.");
}

void checkInputShapes(func::FuncOp function, Report &report) {
  for (const Value input : function.getArguments()) {
    if (!hasUnknownSize(input))
      continue;
    const bool isOnlyBatch = !ShapedType::isDynamicShape(
        cast<RankedTensorType>(input.getType()).getShape().drop_front());
    offerPinning(report.add(
        dynamicShape, isOnlyBatch ? "batch" : "input", isOnlyBatch ? Note : Warning, nullptr, input,
        formatted("The input {0} has the shape {1}. {2}", report.quoted(input), shapeText(input),
                  isOnlyBatch ? "Its batch is 1 until the program resizes it."
                              : "Accelerators and TensorFlow Lite Micro need fixed sizes.")));
  }
}

void checkBindings(ir::Signature &signature, ArrayRef<ir::Signature::Binding> bindings,
                   const char *side, Report &report) {
  bool isWhole = true;
  for (const ir::Signature::Binding &binding : bindings) {
    if (binding.position >= 0)
      continue;
    isWhole = false;
    Draft &draft = report.add(
        "broken-signature", "binding", Error, nullptr, nullptr,
        formatted("The signature '{0}' binds '{1}' to tensor {2}, which is no {3} of its graph. A "
                  "call by signature is refused or silently uses the wrong tensor.",
                  printable(signature.key), printable(binding.name), binding.tensor, side));
    draft.finding.tensor = draft.finding.places.front().tensor = printable(binding.name);
    draft.offer(fixes::rebindSignatures);
    draft.offer(fixes::dropBrokenSignatures);
  }
  if (isWhole && !std::ranges::is_sorted(bindings, {}, &ir::Signature::Binding::position))
    report
        .add("broken-signature", "order", Note, nullptr, nullptr,
             formatted("The signature '{0}' lists its {1}s in another order than the graph does.",
                       printable(signature.key), side))
        .advise("Address them by name, not by position.");
}

} // namespace

void checkShapes(func::FuncOp function, Report &report) {
  if (function.isPublic())
    checkInputShapes(function, report);
  // For each computed integer, the first op of the arithmetic that gives it.
  DenseMap<Operation *, Operation *> starts;
  llvm::MapVector<Operation *, SmallVector<Operation *>> readersByStart;
  for (Operation &op : function.getOps()) {
    const ir::OpFacts *facts = ir::factsOf(&op);
    if (!facts || op.getNumResults() == 0)
      continue;
    const ir::PortSet shapeOperands = ir::runtimeFactsOf(*facts).shapeOperands;
    Operation *start = nullptr;
    bool isDynamic = false;
    for (const auto [index, operand] : llvm::enumerate(op.getOperands())) {
      Operation *earlier = starts.lookup(operand.getDefiningOp());
      start = start ? start : earlier;
      const bool isComputed =
          isa<BlockArgument>(operand) || ir::isOperator(operand.getDefiningOp());
      if (ir::contains(shapeOperands, index) && isComputed && !std::exchange(isDynamic, true))
        readersByStart[earlier ? earlier : &op].push_back(&op);
    }
    const Value result = op.getResult(0);
    if (getElementTypeOrSelf(result).isInteger())
      starts[&op] = start && facts->builtin != "SHAPE" ? start : &op;
    if (!isDynamic && !facts->hasEffects && hasUnknownSize(result) &&
        llvm::all_of(op.getOperandTypes(), [](Type type) {
          return !isa<TensorType>(type) || cast<TensorType>(type).hasStaticShape();
        }))
      offerPinning(report.add(
          dynamicShape, "result", Warning, &op, result,
          formatted("{0} gives {1} the shape {2}, although its inputs' are fixed. Accelerators and "
                    "TensorFlow Lite Micro need fixed sizes.",
                    facts->builtin, report.quoted(result), shapeText(result))));
  }
  for (const auto &[start, readers] : readersByStart) {
    const std::string reader = ir::displayName(readers.front());
    Draft &draft = report.add(
        dynamicShape, "operand", Warning, start, start->getResult(0),
        formatted("The shape of {0}'s result{1} is computed at run time{2}. Delegates leave such "
                  "ops to the CPU.",
                  reader, readers.size() > 1 ? formatted(" and {0} more", readers.size() - 1) : "",
                  start == readers.front() ? ""
                                           : formatted(", from {0} {1} on", ir::displayName(start),
                                                       report.quoted(start->getResult(0)))));
    for (Operation *op : readers)
      if (op != start)
        draft.finding.nodes.push_back(ir::idOf(op->getLoc()).self);
    offerPinning(draft);
  }
}

void checkSignatures(ModuleOp module, Report &report) {
  for (ir::Signature &signature : ir::signaturesOf(module)) {
    if (signature.function) {
      checkBindings(signature, signature.inputs, "input", report);
      checkBindings(signature, signature.outputs, "output", report);
      continue;
    }
    Draft &draft =
        report.add("broken-signature", "subgraph", Error, nullptr, nullptr,
                   formatted("The signature '{0}' names subgraph {1}, which the model does not "
                             "have. The runtime refuses or aborts on a call to it.",
                             printable(signature.key), signature.subgraph));
    draft.offer(fixes::rebindSignatures);
    draft.offer(fixes::dropBrokenSignatures);
  }
}

} // namespace quantlens::checks
