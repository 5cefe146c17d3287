#include "core/analysis/NeedlessCasts.h"
#include "core/ir/FunctionType.h"
#include "core/ir/OpVersion.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/fixes/Edits.h"
#include "core/quant/Ranges.h"
#include "core/support/Error.h"

#include <llvm/ADT/SetVector.h>

// The repairs that remove casts or take a concatenation apart.
namespace quantlens::passes::fixes {
using namespace mlir;
using analysis::NeedlessCast;

namespace {

void mergeCast(Operation *cast, const NeedlessCast &needless) {
  if (needless.kind == NeedlessCast::Kind::Idle || needless.kind == NeedlessCast::Kind::Duplicate) {
    replaceValue(cast->getResult(0), needless.source);
    cast->erase();
    return;
  }
  const Value bypassed =
      (needless.between.empty() ? cast : needless.between.front())->getOperand(0);
  Value source = needless.source;
  for (Operation *op : needless.between) {
    op->setOperand(0, source);
    if (OpView(op).is("CAST")) {
      op->getResult(0).replaceAllUsesWith(source);
      op->erase();
      continue;
    }
    setEncoding(op->getResult(0), ir::paramsOf(source));
    ir::updateVersion(op);
    source = op->getResult(0);
  }
  cast->setOperand(0, source);
  ir::updateVersion(cast);
  eraseIfUnread(bypassed);
  if (const std::optional<NeedlessCast> left = analysis::needlessCastAt(OpView(cast));
      left && left->isExact)
    mergeCast(cast, *left);
}

Edit planMerge(const OpView &op) {
  std::optional<NeedlessCast> needless = analysis::needlessCastAt(op);
  if (!needless)
    return {};
  return [cast = op.op, needless = std::move(*needless)] { mergeCast(cast, needless); };
}

/// Makes the operand read its value as it was before it was widened to the shared scale.
void readNarrowest(OpOperand &operand) {
  const analysis::NarrowSource source = analysis::narrowestSourceOf(TensorView(operand.get()));
  Value value = source.tensor.value;
  SmallVector<Value> bypassed;
  for (const OpResult step : source.path) {
    bypassed.push_back(step);
    if (isa<ir::QuantizeLike>(step.getOwner()))
      continue;
    Operation *copy = OpBuilder(operand.getOwner()).clone(*step.getOwner());
    copy->setOperand(std::countr_zero(ir::factsOf(copy)->sameScale.operands), value);
    const OpView view(copy);
    for (const TensorView *port : view.dataPorts())
      if (view.isResult(*port))
        setEncoding(port->value, ir::paramsOf(value));
    value = copy->getResult(step.getResultNumber());
  }
  operand.set(value);
  for (const Value old : llvm::reverse(bypassed))
    if (old.getDefiningOp()->use_empty())
      old.getDefiningOp()->erase();
}

bool isQuantizedConcatenation(const OpView &op) {
  return (op.is("CONCATENATION") || op.is("PACK")) && op.result().isPerTensor() &&
         llvm::all_of(op.operands, isConvertible);
}

void readAsFloat(OpOperand &operand) {
  if (ir::isFloat32(operand.get().getType()))
    return;
  if (!ir::constantAttrOf(operand.get()))
    readNarrowest(operand);
  readAs(operand, std::nullopt);
}

Edit planFloatTail(const OpView &op) {
  SmallVector<Operation *> tail;
  if (isQuantizedConcatenation(op))
    tail = tailOf(op.op);
  if (tail.empty())
    return {};
  return [tail] {
    for (Operation *member : tail) {
      if (isa<ir::QuantizeLike, ir::DequantizeLike>(member)) {
        replaceValue(member->getResult(0), member->getOperand(0));
        member->erase();
        continue;
      }
      const OpView view(member);
      for (const TensorView *port : view.dataPorts()) {
        if (view.isResult(*port))
          setEncoding(port->value, std::nullopt);
        else
          readAsFloat(member->getOpOperand(port - view.operands.data()));
      }
      ir::updateVersion(member);
    }
  };
}

/// The output that the value is, casts aside, if nothing else reads it.
OpOperand *soleOutputOf(Value value) {
  while (value.hasOneUse() && isa<ir::QuantizeLike, ir::DequantizeLike>(*value.user_begin()))
    value = value.user_begin()->getResult(0);
  return value.hasOneUse() && isa<func::ReturnOp>(*value.user_begin()) ? &*value.use_begin()
                                                                       : nullptr;
}

void splitBindings(std::vector<ir::Signature> &signatures, func::FuncOp function, int position,
                   int count) {
  for (ir::Signature &signature : signatures) {
    if (signature.function != function)
      continue;
    std::vector<ir::Signature::Binding> bindings;
    for (ir::Signature::Binding binding : signature.outputs) {
      for (int part = 0; binding.position == position && part < count; ++part)
        bindings.push_back({formatted("{0}_{1}", binding.name, part), position + part});
      if (binding.position == position)
        continue;
      binding.position += binding.position > position ? count - 1 : 0;
      bindings.push_back(std::move(binding));
    }
    signature.outputs = std::move(bindings);
  }
}

void split(Operation *concatenation) {
  auto function = concatenation->getParentOfType<func::FuncOp>();
  const auto module = function->getParentOfType<ModuleOp>();
  std::vector<ir::Signature> signatures = ir::signaturesOf(module);
  Operation *terminator = function.front().getTerminator();
  const unsigned position = soleOutputOf(concatenation->getResult(0))->getOperandNumber();
  const TensorView whole(terminator->getOperand(position));
  const unsigned count = concatenation->getNumOperands();

  Builder builder(function);
  SmallVector<DictionaryAttr> attributes;
  function.getAllResultAttrs(attributes);
  const auto name = function.getResultAttrOfType<StringAttr>(position, ir::attr::name);
  attributes.erase(attributes.begin() + position);
  for (unsigned part = 0; part < count; ++part)
    attributes.insert(
        attributes.begin() + position + part,
        builder.getDictionaryAttr(NamedAttribute(
            ir::attr::name,
            builder.getStringAttr(formatted("{0}_{1}", name ? name.getValue() : "output", part)))));

  terminator->setOperands(position, 1, concatenation->getOperands());
  for (Operation *op = whole.value.getDefiningOp(); op;) {
    Operation *before = op == concatenation ? nullptr : op->getOperand(0).getDefiningOp();
    std::exchange(op, before)->erase();
  }
  for (OpOperand &output : terminator->getOpOperands().slice(position, count)) {
    readNarrowest(output);
    const Encoding own = ir::paramsOf(output.get());
    readAs(output, whole.params && own
                       ? Encoding(quant::withSignedness(*own, whole.params->storage.isSigned))
                       : std::nullopt);
  }
  // It owns an id for each output, so it needs new ones.
  terminator->setLoc(builder.getUnknownLoc());
  ir::updateFunctionType(function);
  function.setAllResultAttrs(attributes);
  splitBindings(signatures, function, static_cast<int>(position), static_cast<int>(count));
  ir::setSignatures(module, signatures);
}

Edit planSplit(const OpView &op) {
  const auto activation = op.op->getAttrOfType<StringAttr>("fused_activation_function");
  if (!op.is("CONCATENATION") || !isQuantizedConcatenation(op) ||
      (activation && activation != "NONE") || !soleOutputOf(op.result().value) ||
      !op.op->getParentOfType<func::FuncOp>().isPublic())
    return {};
  return [concatenation = op.op] { split(concatenation); };
}

} // namespace

SmallVector<Operation *> tailOf(Operation *concatenation) {
  llvm::SetVector<Operation *> tail;
  tail.insert(concatenation);
  for (size_t next = 0; next < tail.size(); ++next) {
    if (isa<ir::DequantizeLike>(tail[next]))
      continue;
    const OpView member(tail[next]);
    for (const TensorView *port : member.dataPorts()) {
      if (!isConvertible(*port))
        return {};
      if (!member.isResult(*port))
        continue;
      for (Operation *user : port->value.getUsers()) {
        if (isa<func::ReturnOp>(user) && user->getParentOfType<func::FuncOp>().isPublic())
          continue;
        if (const OpView reader(user); !reader.isCast() && !reader.facts->sameScale)
          return {};
        tail.insert(user);
      }
    }
  }
  SmallVector<Operation *> ordered(tail.begin(), tail.end());
  llvm::sort(ordered, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return ordered;
}

const Repair mergeCasts{"tfl-merge-casts", "Merge the conversions", planMerge,
                        /*changesResults=*/true};
const Repair concatenateInFloat{"tfl-concatenate-in-float", "Concatenate in float", planFloatTail,
                                /*changesResults=*/true, /*needsChoice=*/true};
const Repair splitOutput{"tfl-split-output",      "Split into separate outputs", planSplit,
                         /*changesResults=*/true,
                         /*needsChoice=*/true,    /*changesInterface=*/true};

} // namespace quantlens::passes::fixes
