#include "core/session/CutOut.h"

#include "core/ir/Constants.h"
#include "core/ir/FunctionType.h"
#include "core/ir/LastingNames.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/TensorNames.h"
#include "core/support/NearestNames.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/IRMapping.h>

namespace quantlens::session {
using namespace mlir;
using ir::quantfork::StatsOp;
namespace extra = ir::extra;

namespace {

/// The handle of a variable or a table, which no app can feed or read.
bool isHandle(Value value) {
  return ir::elementTypeOf(value.getType()) == ElementType::Resource;
}

Value withItsRange(Value value) {
  auto range = llvm::find_if(value.getUsers(), llvm::IsaPred<StatsOp>);
  return range == value.user_end() ? value : range->getResult(0);
}

/// Its operands, and what its regions read from around it.
SmallVector<Value> valuesReadBy(Operation *op) {
  SmallVector<Value> values;
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      if (operand.getParentBlock() == op->getBlock())
        values.push_back(operand);
  });
  return values;
}

/// The tensors, by their index in the file, that an op or its results name without reading them.
SmallVector<int64_t> tensorsNamedBy(Operation *op) {
  SmallVector<int64_t> indices;
  const NamedAttrList fields(op->getAttrOfType<DictionaryAttr>(ir::attr::operatorFields));
  if (const auto inner = dyn_cast_if_present<DenseI32ArrayAttr>(fields.get("intermediates")))
    llvm::append_range(indices, inner.asArrayRef());
  for (const Value result : op->getResults()) {
    const NamedAttrList quantization(ir::extraOf<DictionaryAttr>(result, extra::quantization));
    const NamedAttrList details(dyn_cast_if_present<DictionaryAttr>(quantization.get("details")));
    for (const StringRef name : {"scales", "zero_points"})
      if (const auto index = dyn_cast_if_present<IntegerAttr>(details.get(name)))
        indices.push_back(index.getValue().getSExtValue());
  }
  return indices;
}

func::FuncOp graphOf(func::FuncOp entry, const Part &part) {
  if (part.nodes.empty())
    return entry;
  DenseSet<snapshot::NodeId> ids(llvm::from_range, part.nodes);
  func::FuncOp home;
  for (func::FuncOp function : ir::subgraphsOf(entry->getParentOfType<ModuleOp>())) {
    for (Operation &op : function.getOps()) {
      if (!ir::isOperator(&op) || !ids.contains(ir::idOf(op.getLoc()).self))
        continue;
      if (home && home != function)
        fail("the ops lie in the graphs '{0}' and '{1}', but must lie in one",
             printable(home.getName()), printable(function.getName()));
      home = function;
    }
  }
  if (!home)
    fail("no op is chosen; inputs and outputs alone make no model");
  return home;
}

/// The ops that make up a part, and the tensors at its border.
class Cut {
public:
  Cut(func::FuncOp entry, const Part &part) : function_(graphOf(entry, part)), names_(function_) {
    for (const std::string &name : part.inputs)
      inputs_.insert(tensorNamed(name));
    findStandingOps();
    if (part.nodes.empty())
      takeOpsBetween(part.outputs);
    else
      takeOps(part.nodes);
  }

  OwningOpRef<ModuleOp> toModule();
  func::FuncOp exposeInputs();

private:
  Value tensorNamed(const std::string &wanted) const {
    std::vector<std::string> known;
    SmallVector<Value> fused;
    for (const ir::TensorTable::Entry &entry : names_.table().entries()) {
      if (known.emplace_back(printable(names_[entry.value])) == wanted)
        return entry.value;
      if (llvm::is_contained(llvm::split(known.back(), ';'), wanted) &&
          !ir::constantAttrOf(entry.value))
        fused.push_back(entry.value);
    }
    // The converter joins the names of the ops that it fuses.
    if (fused.size() == 1)
      return fused.front();
    fail("there is no tensor '{0}'{1}", printable(wanted),
         offerNearest(wanted, SmallVector<StringRef>(known.begin(), known.end())));
  }

  /// Those that need no input: constants, what is computed from them alone, and state.
  void findStandingOps() {
    const auto stands = [&](Value value) {
      return standing_.contains(value.getDefiningOp()) && !inputs_.contains(value);
    };
    for (Operation &op : function_.front().without_terminator())
      if ((!ir::isOperator(&op) || isMemoryEffectFree(&op) ||
           llvm::any_of(op.getResults(), isHandle)) &&
          llvm::all_of(valuesReadBy(&op), stands))
        standing_.insert(&op);
  }

  /// Adds the ops that `pending` need, as far as `isWanted`. Where that ends, there is an input.
  void takeSources(SmallVector<Value> pending, function_ref<bool(Operation *)> isWanted) {
    while (!pending.empty()) {
      const Value value = pending.pop_back_val();
      Operation *op = value.getDefiningOp();
      if (!op || inputs_.contains(value) ||
          !(isWanted(op) || standing_.contains(op) || isa<StatsOp>(op))) {
        border_.insert(value);
      } else if (ops_.insert(op).second) {
        pending.append(valuesReadBy(op));
        for (const int64_t index : tensorsNamedBy(op))
          if (const Value named = names_.original(index))
            pending.push_back(named);
      }
    }
  }

  void takeOps(ArrayRef<snapshot::NodeId> nodes) {
    const DenseSet<snapshot::NodeId> ids(llvm::from_range, nodes);
    SetVector<Operation *> chosen;
    for (Operation &op : function_.getOps())
      if (ir::isOperator(&op) && ids.contains(ir::idOf(op.getLoc()).self))
        chosen.insert(&op);
    const auto isChosen = [&](Operation *op) { return chosen.contains(op); };
    for (Operation *op : chosen)
      takeOp(op, isChosen);
    for (Operation *op : chosen) {
      for (const Value result : op->getResults()) {
        const Value last = withItsRange(result);
        const bool leaves = llvm::any_of(last.getUsers(), [&](Operation *user) {
          return !ops_.contains(function_.front().findAncestorOpInBlock(*user));
        });
        const bool isUnread = llvm::all_of(
            op->getResults(), [](Value each) { return withItsRange(each).use_empty(); });
        if ((leaves || isUnread) && isa<TensorType>(result.getType()) && !isHandle(result))
          outputs_.insert(last);
      }
    }
    finish();
  }

  void takeOp(Operation *op, function_ref<bool(Operation *)> isWanted) {
    if (op->getNumResults() > 0)
      return takeSources({withItsRange(op->getResult(0))}, isWanted);
    ops_.insert(op);
    takeSources(valuesReadBy(op), isWanted);
  }

  void takeOpsBetween(ArrayRef<std::string> outputNames) {
    for (const std::string &name : outputNames)
      outputs_.insert(withItsRange(tensorNamed(name)));
    if (outputs_.empty())
      takeOutputsAfterInputs();
    const auto isAny = [](Operation *) { return true; };
    takeSources(llvm::to_vector(outputs_), isAny);
    // A variable that the part reads must also be written as it was.
    for (size_t count = 0; std::exchange(count, ops_.size()) != ops_.size();)
      for (Operation &op : function_.front().without_terminator())
        if (op.getNumResults() == 0 && llvm::any_of(op.getOperands(), [&](Value operand) {
              return isHandle(operand) && ops_.contains(operand.getDefiningOp());
            }))
          takeOp(&op, isAny);
    for (const Value input : inputs_)
      if (!border_.contains(input))
        fail("none of the outputs depends on '{0}'", printable(names_[input]));
    finish();
  }

  void takeOutputsAfterInputs() {
    DenseSet<Value> reached(llvm::from_range, inputs_);
    for (Operation &op : function_.front().without_terminator())
      if (llvm::any_of(valuesReadBy(&op), [&](Value read) { return reached.contains(read); }))
        reached.insert_range(op.getResults());
    for (const Value output : function_.front().getTerminator()->getOperands())
      if (inputs_.empty() || reached.contains(output))
        outputs_.insert(output);
  }

  void finish() {
    if (llvm::none_of(ops_, ir::isOperator))
      fail("there is no op between those tensors");
    if (outputs_.empty())
      fail("those ops give no output");
    for (const Value output : outputs_)
      if (auto range = output.getDefiningOp<StatsOp>())
        ops_.insert(range);
    ir::forEachValue(function_, [&](Value value) {
      if (border_.contains(value))
        inputs_.insert(value);
    });
    const bool keepsState =
        llvm::any_of(ops_, [](Operation *op) { return llvm::any_of(op->getResults(), isHandle); });
    for (Operation &op : function_.getOps())
      if (keepsState && ir::displayName(&op) == "CALL_ONCE")
        ops_.insert(&op);
  }

  /// What gives a tensor the name and the shape that it has in the whole.
  ir::tfl::TensorInfoAttr infoFor(Value value, bool isAtBorder) const;
  /// Null unless the tensor's own info would give it another name.
  ir::tfl::TensorInfoAttr correctedInfoFor(Value value) const;
  void nameOutputs(func::FuncOp function, ArrayRef<Value> outputs) const;

  func::FuncOp function_;
  ir::TensorNames names_;
  DenseSet<Operation *> standing_;
  DenseSet<Operation *> ops_;
  /// What is read but not computed.
  DenseSet<Value> border_;
  SetVector<Value> inputs_;
  SetVector<Value> outputs_;
};

ir::tfl::TensorInfoAttr Cut::infoFor(Value value, bool isAtBorder) const {
  constexpr uint32_t beyondFileIndices = 1 << 30;
  const ir::TensorTable &table = names_.table();
  const ir::tfl::TensorInfoAttr own = ir::infoOf(value);
  Builder builder(value.getContext());
  NamedAttrList extras(own ? own.getExtras() : nullptr);
  if (inputs_.contains(value))
    for (const StringRef key : {extra::initialData, extra::isRewritten, extra::isVariable})
      extras.erase(key);
  if (const auto type = dyn_cast<RankedTensorType>(value.getType());
      !own && type && !type.hasStaticShape())
    extras.set(extra::shape, builder.getDenseI32ArrayAttr(
                                 llvm::to_vector_of<int32_t>(ir::initialShapeOf(value))));
  const bool keepsIndex = own && table.indexOfOriginal(own.getIndex()) == table.indexOf(value);
  return ir::tfl::TensorInfoAttr::get(
      builder.getContext(), keepsIndex ? own.getIndex() : beyondFileIndices + table.indexOf(value),
      isAtBorder ? names_[value] : table.nameOf(value),
      extras.empty() ? nullptr : extras.getDictionary(builder.getContext()));
}

ir::tfl::TensorInfoAttr Cut::correctedInfoFor(Value value) const {
  if (names_.table().indexOf(value) < 0 || value.getDefiningOp<StatsOp>())
    return nullptr;
  const bool isAtBorder = inputs_.contains(value) || outputs_.contains(withItsRange(value));
  const ir::tfl::TensorInfoAttr own = ir::infoOf(value);
  return isAtBorder || (own && own.getName() != names_.table().nameOf(value))
             ? infoFor(value, isAtBorder)
             : nullptr;
}

void Cut::nameOutputs(func::FuncOp function, ArrayRef<Value> outputs) const {
  Builder builder(function);
  function.removeResAttrsAttr();
  ir::updateFunctionType(function);
  function.setAllResultAttrs(llvm::map_to_vector(outputs, [&](Value output) {
    return builder.getDictionaryAttr(
        NamedAttribute(ir::attr::name, builder.getStringAttr(names_[output])));
  }));
}

void addCallees(func::FuncOp main, ModuleOp whole, ModuleOp piece) {
  const SymbolTable symbols(whole);
  SetVector<Operation *> callers;
  callers.insert(main);
  const auto note = [&](FlatSymbolRefAttr callee) {
    if (callee.getValue() == main.getName())
      fail("those ops call the model's main graph, which cannot come along");
    if (Operation *function = symbols.lookup(callee.getValue()))
      callers.insert(function);
  };
  for (size_t next = 0; next < callers.size(); ++next) {
    SmallVector<FlatSymbolRefAttr> callees;
    callers[next]->walk([&](Operation *op) {
      for (Attribute holder :
           {op->getPropertiesAsAttribute(), Attribute(op->getDiscardableAttrDictionary())})
        if (holder)
          holder.walk([&](FlatSymbolRefAttr callee) { callees.push_back(callee); });
    });
    llvm::for_each(callees, note);
  }
  for (func::FuncOp function : whole.getOps<func::FuncOp>()) {
    if (!callers.contains(function))
      continue;
    func::FuncOp copy = function.clone();
    copy.setPrivate();
    piece.push_back(copy);
  }
}

OwningOpRef<ModuleOp> Cut::toModule() {
  const auto whole = function_->getParentOfType<ModuleOp>();
  OwningOpRef<ModuleOp> piece = ModuleOp::create(whole->getLoc());
  // Signatures and metadata describe the whole.
  for (const StringRef name : {ir::attr::schemaVersion, ir::attr::externalBuffers,
                               ir::attr::externalBufferGroups, ir::attr::losses})
    if (const Attribute kept = whole->getAttr(name))
      (*piece)->setAttr(name, kept);

  auto builder = OpBuilder::atBlockEnd(piece->getBody());
  auto main = func::FuncOp::create(builder, function_.getLoc(), "main",
                                   builder.getFunctionType(ValueRange(inputs_.getArrayRef()), {}));
  builder.setInsertionPointToEnd(main.addEntryBlock());
  IRMapping copies;
  copies.map(inputs_.getArrayRef(), main.getArguments());
  for (Operation &op : function_.getOps()) {
    if (!ops_.contains(&op))
      continue;
    Operation *copied = builder.clone(op, copies);
    for (const auto [result, copy] : llvm::zip(op.getResults(), copied->getResults())) {
      // One result of an op may be named as an input while another is computed.
      if (inputs_.contains(result))
        copies.map(result, main.getArgument(llvm::find(inputs_, result) - inputs_.begin()));
      else if (const auto info = correctedInfoFor(result))
        ir::setInfo(copy, info);
    }
  }
  main.setAllArgAttrs(llvm::map_to_vector(inputs_, [&](Value input) {
    return builder.getDictionaryAttr(NamedAttribute(ir::attr::tensors, infoFor(input, true)));
  }));
  func::ReturnOp::create(
      builder, builder.getUnknownLoc(),
      llvm::map_to_vector(outputs_, [&](Value output) { return copies.lookup(output); }));
  nameOutputs(main, outputs_.getArrayRef());
  addCallees(main, whole, *piece);
  return piece;
}

func::FuncOp Cut::exposeInputs() {
  if (!function_.isPublic())
    fail("the ops lie in the called graph '{0}', which the samples do not feed",
         printable(function_.getName()));
  if (inputs_.empty())
    fail("those ops read only constants, so they have no inputs to save");
  const auto module = function_->getParentOfType<ModuleOp>();
  std::vector<ir::Signature> signatures = ir::signaturesOf(module);
  for (ir::Signature &signature : signatures)
    signature.outputs.clear();
  ir::setSignatures(module, signatures);

  SmallVector<std::pair<Value, ir::tfl::TensorInfoAttr>> infos;
  ir::forEachValue(function_, [&](Value value) {
    if (const auto info = correctedInfoFor(value))
      infos.emplace_back(value, info);
  });
  for (const auto &[value, info] : infos)
    ir::setInfo(value, info);
  function_.front().getTerminator()->setOperands(inputs_.getArrayRef());
  nameOutputs(function_, inputs_.getArrayRef());
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(function_.front())))
    if ((ir::isOperator(&op) || isa<StatsOp>(op)) && isOpTriviallyDead(&op))
      op.erase();
  return function_;
}

} // namespace

OwningOpRef<ModuleOp> cutOut(func::FuncOp entry, const Part &part) {
  return Cut(entry, part).toModule();
}

func::FuncOp exposeInputs(func::FuncOp entry, const Part &part) {
  return Cut(entry, part).exposeInputs();
}

} // namespace quantlens::session
