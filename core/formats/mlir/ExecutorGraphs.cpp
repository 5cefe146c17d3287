#include "core/formats/mlir/TensorFlowText.h"
#include "core/ir/FunctionType.h"
#include "core/ir/tf/TfDialect.h"
#include "core/support/Error.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/DialectImplementation.h>

namespace quantlens::mlir_text {
using namespace mlir;

namespace {

using Operands = SmallVector<OpAsmParser::UnresolvedOperand>;

Type executorType(MLIRContext *context, StringRef keyword) {
  return OpaqueType::get(StringAttr::get(context, "tf_executor"), keyword);
}

/// False for a control edge or a loop's token.
bool isData(Type type) {
  auto opaque = dyn_cast<OpaqueType>(type);
  return !opaque || opaque.getDialectNamespace() != "tf_executor";
}

SmallVector<Value> dataIn(ValueRange values) {
  return llvm::filter_to_vector(values, [](Value value) { return isData(value.getType()); });
}

/// Operands beyond `types` are control edges.
ParseResult resolve(OpAsmParser &parser, const Operands &operands, SmallVector<Type> types,
                    OperationState &state) {
  types.resize(operands.size(), executorType(parser.getContext(), "control"));
  return parser.resolveOperands(operands, types, parser.getNameLoc(), state.operands);
}

/// `graph {...}`, `island(%controls) {...}` or `island(%controls) wraps "tf.Op"...`.
ParseResult parseContainer(OpAsmParser &parser, OperationState &state) {
  Operands controls;
  if (parser.parseOperandList(controls, OpAsmParser::Delimiter::OptionalParen) ||
      resolve(parser, controls, {}, state))
    return failure();
  Region &body = *state.addRegion();
  if (succeeded(parser.parseOptionalKeyword("wraps"))) {
    Block &block = body.emplaceBlock();
    Operation *wrapped = parser.parseGenericOperation(&block, block.begin());
    if (!wrapped)
      return failure();
    block.push_back(Operation::create(
        OperationState(state.location, "tf_executor.yield", wrapped->getResults(), {})));
  } else if (parser.parseRegion(body) || parser.parseOptionalAttrDict(state.attributes)) {
    return failure();
  }
  if (!body.empty() && !body.back().empty())
    llvm::append_range(state.types,
                       ValueRange(dataIn(body.back().back().getOperands())).getTypes());
  if (state.name.stripDialect() == "island")
    state.addTypes(executorType(parser.getContext(), "control"));
  return success();
}

ParseResult parseTerminator(OpAsmParser &parser, OperationState &state) {
  Operands operands;
  SmallVector<Type> types;
  return failure(parser.parseOperandList(operands) || parser.parseOptionalColonTypeList(types) ||
                 resolve(parser, operands, types, state) ||
                 parser.parseOptionalAttrDict(state.attributes));
}

/// `frame "name" parallel_iterations 32 constant`.
ParseResult parseFrame(OpAsmParser &parser, OperationState &state) {
  StringAttr name;
  IntegerAttr iterations;
  Builder &builder = parser.getBuilder();
  if (parser.parseAttribute(name, builder.getNoneType(), "frame_name", state.attributes) ||
      (succeeded(parser.parseOptionalKeyword("parallel_iterations")) &&
       parser.parseAttribute(iterations, builder.getI64Type(), "parallel_iterations",
                             state.attributes)))
    return failure();
  state.addAttribute("is_constant",
                     builder.getBoolAttr(succeeded(parser.parseOptionalKeyword("constant"))));
  return success();
}

/// TensorFlow 1's control flow. A single type stands for the usual ports of that op.
ParseResult parseControlFlow(OpAsmParser &parser, OperationState &state) {
  const StringRef name = state.name.getStringRef().split('.').second;
  Builder &builder = parser.getBuilder();
  Operands token;
  Operands operands;
  constexpr unsigned mostBranches = 1 << 16;
  unsigned branches = 2;
  Type type;
  if (parser.parseOperandList(token, OpAsmParser::Delimiter::OptionalSquare) ||
      parser.parseOperandList(operands) ||
      (succeeded(parser.parseOptionalKeyword("frame")) && parseFrame(parser, state)) ||
      (succeeded(parser.parseOptionalKeyword("of")) &&
       (parser.parseInteger(branches) ||
        parser.parseOperandList(operands, OpAsmParser::Delimiter::OptionalParen))) ||
      (name != "ControlTrigger" && parser.parseColonType(type)) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      resolve(parser, token, {executorType(parser.getContext(), "token")}, state))
    return failure();
  if (const auto signature = dyn_cast_if_present<FunctionType>(type)) {
    state.addTypes(signature.getResults());
    return resolve(parser, operands, llvm::to_vector(signature.getInputs()), state);
  }

  const Type index = RankedTensorType::get({}, builder.getI32Type());
  SmallVector<Type> inputs(type ? 1 : 0, type);
  state.addTypes(inputs);
  if (name == "Switch" || name == "_SwitchN") {
    inputs.push_back(name == "Switch" ? RankedTensorType::get({}, builder.getI1Type()) : index);
    state.types.assign(std::min(branches, mostBranches), type);
  } else if (name == "Merge") {
    const auto count = dyn_cast_if_present<IntegerAttr>(state.attributes.get("N"));
    inputs.assign(count ? count.getValue().getLimitedValue(operands.size()) : operands.size(),
                  type);
    state.addTypes(index);
  } else if (name == "NextIteration.Source") {
    state.addTypes(executorType(parser.getContext(), "token"));
  }
  if (name == "NextIteration.Sink")
    state.types.clear();
  else
    state.addTypes(executorType(parser.getContext(), "control"));
  return resolve(parser, operands, inputs, state);
}

struct ExecutorDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExecutorDialect)
  explicit ExecutorDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ExecutorDialect>()) {
    allowUnknownTypes();
  }
  static constexpr StringLiteral getDialectNamespace() { return "tf_executor"; }

  std::optional<ParseOpHook> getParseOperationHook(StringRef opName) const override {
    const StringRef name = opName.split('.').second;
    if (name == "graph" || name == "island")
      return ParseOpHook(parseContainer);
    return name == "fetch" || name == "yield" ? ParseOpHook(parseTerminator)
                                              : ParseOpHook(parseControlFlow);
  }
};

/// Its ops are printed in the generic form, so it needs only its name.
struct SavedModelDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SavedModelDialect)
  explicit SavedModelDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<SavedModelDialect>()) {}
  static constexpr StringLiteral getDialectNamespace() { return "tf_saved_model"; }
};

/// `stablehlo.composite "name" %operands {attributes} : (types) -> types`.
ParseResult parseComposite(OpAsmParser &parser, OperationState &state) {
  StringAttr name;
  Operands operands;
  FunctionType type;
  if (parser.parseAttribute(name, parser.getBuilder().getNoneType(), "name", state.attributes) ||
      parser.parseOperandList(operands) || parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type))
    return failure();
  state.addTypes(type.getResults());
  return parser.resolveOperands(operands, type.getInputs(), parser.getNameLoc(), state.operands);
}

struct StablehloDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StablehloDialect)
  explicit StablehloDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<StablehloDialect>()) {}
  static constexpr StringLiteral getDialectNamespace() { return "stablehlo"; }

  std::optional<ParseOpHook> getParseOperationHook(StringRef opName) const override {
    return opName == "stablehlo.composite" ? std::optional(ParseOpHook(parseComposite))
                                           : std::nullopt;
  }
};

/// What stands for the op's data results once it is gone.
SmallVector<Value> dissolve(Operation *op) {
  const StringRef name = op->getName().getStringRef().split('.').second;
  if (name == "fetch" || name == "yield")
    return {};
  if (name == "graph" || name == "island") {
    if (op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock() ||
        op->getRegion(0).front().empty() || op->getRegion(0).getNumArguments() != 0)
      fail("a tf_executor.{0} must hold one block of ops", name);
    Block &body = op->getRegion(0).front();
    SmallVector<Value> results = dataIn(body.back().getOperands());
    op->getBlock()->getOperations().splice(op->getIterator(), body.getOperations());
    return results;
  }
  OpBuilder builder(op);
  const StringRef plainName =
      name == "NextIteration.Source" ? "NextIterationSource" : name.split('.').first;
  const SmallVector<Value> results = dataIn(op->getResults());
  return ir::tf::createOp(builder, op->getLoc(), plainName, ValueRange(results).getTypes(),
                          dataIn(op->getOperands()), op->getAttrs())
      ->getResults();
}

/// `convert_graph_def` is not told a graph's inputs and outputs, so its function has none.
bool lacksEnds(func::FuncOp function) {
  return function.getFunctionTypeAttr() && function.isPublic() && function.getNumArguments() == 0 &&
         function.getNumResults() == 0 && !function->hasAttr("tf_saved_model.exported_names") &&
         !function.front().empty() && isa<func::ReturnOp>(function.front().back());
}

void exposeEnds(func::FuncOp function) {
  Block &body = function.front();
  SmallVector<Value> outputs;
  for (Operation &op : llvm::make_early_inc_range(body)) {
    const StringRef name = ir::tf::opNameOf(&op);
    const ir::tf::OpDef *def = ir::tf::defOf(&op);
    if (name == "Placeholder" && op.getNumResults() == 1) {
      op.getResult(0).replaceAllUsesWith(body.addArgument(op.getResult(0).getType(), op.getLoc()));
      op.erase();
    } else if (op.use_empty() && op.getNumOperands() != 0 && op.getNumResults() != 0 && def &&
               name != "NextIteration" && !def->isStateful) {
      outputs.push_back(op.getResult(0));
    }
  }
  body.back().setOperands(outputs);
  ir::updateFunctionType(function);
}

} // namespace

void loadForeignDialects(MLIRContext *context) {
  context->loadDialect<ExecutorDialect, SavedModelDialect, StablehloDialect>();
}

void flattenExecutorGraphs(ModuleOp module) {
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    SmallVector<Operation *> ops;
    function.walk([&](Operation *op) {
      if (isa_and_present<ExecutorDialect>(op->getDialect()))
        ops.push_back(op);
    });
    for (Operation *op : ops) {
      const SmallVector<Value> results = dataIn(op->getResults());
      const SmallVector<Value> replacements = dissolve(op);
      if (results.size() != replacements.size())
        fail("a {0} does not give as many values as it has results", op->getName().getStringRef());
      for (auto [result, replacement] : llvm::zip(results, replacements))
        Value(result).replaceAllUsesWith(replacement);
    }
    for (Operation *op : ops)
      op->dropAllReferences();
    for (Operation *op : ops) {
      if (!op->use_empty())
        fail("an op outside tf_executor reads a control edge");
      op->erase();
    }
    if (!ops.empty() && lacksEnds(function))
      exposeEnds(function);
  }
}

} // namespace quantlens::mlir_text
