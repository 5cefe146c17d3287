#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/lowering/LoweringPasses.h"
#include "core/passes/lowering/Rules.h"
#include "core/passes/tensorflow/Flex.h"
#include "core/support/Error.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/TypeUtilities.h>

namespace quantlens::passes {
using namespace mlir;
using namespace lowering;

#define GEN_PASS_DEF_LOWERTOTFLPASS
#define GEN_PASS_DEF_LOWERTOFLEXPASS
#include "core/passes/lowering/LoweringPasses.h.inc"

namespace {

/// Before: a `tf` op
/// After:  what its rule makes of it
struct LowerByRule : RewritePattern {
  LowerByRule(MLIRContext *context, StringRef kind, const Rule &rule, TensorNamer &namer)
      : RewritePattern(("tf." + kind).str(), /*benefit=*/1, context), rule(rule), namer(namer) {
    setDebugName(rule.name);
  }

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    Draft draft(op);
    Values results;
    try {
      results = applyRule(rule, op, draft);
    } catch (const std::exception &reason) {
      return rewriter.notifyMatchFailure(op, reason.what());
    }
    draft.replace(rewriter, results, namer);
    return success();
  }

  const Rule &rule;
  TensorNamer &namer;
};

/// Before: quantfork.qcast or quantfork.dcast
/// After:  tfl.quantize or tfl.dequantize
struct RespellCast : RewritePattern {
  RespellCast(MLIRContext *context, StringRef name)
      : RewritePattern(name, /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    const Type type = op->getResult(0).getType();
    Operation *cast =
        isa<ir::QuantizeLike>(op)
            ? ir::tfl::QuantizeOp::create(rewriter, op->getLoc(), type, op->getOperand(0), type)
            : ir::tfl::DequantizeOp::create(rewriter, op->getLoc(), type, op->getOperand(0));
    cast->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    rewriter.replaceOp(op, cast);
    return success();
  }
};

/// Before: quantfork.scast %integers
/// After:  a quantized constant
struct FoldStorageCast : OpRewritePattern<ir::quantfork::StorageCastOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ir::quantfork::StorageCastOp op,
                                PatternRewriter &rewriter) const override {
    const ElementsAttr data = ir::constantAttrOf(op->getOperand(0));
    const auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
    if (!data || !type || ir::storageTypeOf(type) != data.getType())
      return rewriter.notifyMatchFailure(op, "its input is not a constant of its storage type");
    rewriter.replaceOp(op, ir::createConstant(rewriter, op->getLoc(), type, data));
    return success();
  }
};

/// Adds the graph that gives each written variable its first value, and has `entry` call it once.
void initializeVariables(ModuleOp module) {
  llvm::MapVector<Attribute, Operation *> handles;
  module.walk([&](Operation *op) {
    if (ir::tf::opNameOf(op) == "VarHandleOp" && op->getNumResults() == 1 &&
        op->hasAttrOfType<ElementsAttr>(tensorflow::initialValueAttr))
      handles.try_emplace(op->getAttr("shared_name"), op);
  });
  if (handles.empty())
    return;
  func::FuncOp entry = ir::entryFunction(module, "");
  const Location origin = handles.front().second->getLoc();
  OpBuilder builder(module.getContext());
  auto function = func::FuncOp::create(ir::derivedFrom(origin), "initialize_variables",
                                       builder.getFunctionType({}, {}));
  function.setPrivate();
  SymbolTable(module).insert(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  for (Operation *original : llvm::make_second_range(handles)) {
    const auto nextLocation = [&] { return ir::derivedFrom(original->getLoc()); };
    const auto data = original->getAttrOfType<ElementsAttr>(tensorflow::initialValueAttr);
    Operation *handle = builder.clone(*original);
    handle->setLoc(nextLocation());
    Operation *value = ir::tf::createOp(builder, nextLocation(), "Const", data.getType(), {},
                                        NamedAttribute("value", data));
    ir::tf::createOp(builder, nextLocation(), "AssignVariableOp", {},
                     {handle->getResult(0), value->getResult(0)});
  }
  func::ReturnOp::create(builder, ir::derivedFrom(origin));

  builder.setInsertionPointToStart(&entry.front());
  Operation *call = builder.create(
      OperationState(ir::derivedFrom(origin), "tfl.call_once", {}, {},
                     NamedAttribute("init_subgraph_index", SymbolRefAttr::get(function))));
  ir::recordStep(module.getContext(), "initialize variables", call->getLoc());
}

void lowerToTfl(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  const auto isQuantforkCast = [](Operation &op) {
    return isa<ir::quantfork::QCastOp, ir::quantfork::DCastOp, ir::quantfork::StorageCastOp>(op);
  };
  if (holdsTensorFlowOps(function))
    function->setAttr(loweredMark, UnitAttr::get(context));
  else if (llvm::none_of(function.getOps(), isQuantforkCast))
    return;

  TensorNamer namer(function);
  RewritePatternSet patterns(context);
  llvm::SetVector<StringRef> kinds;
  for (Operation &op : function.getOps())
    kinds.insert(ir::tf::opNameOf(&op));
  for (const StringRef kind : kinds)
    if (const Rule *rule = findRule(kind))
      patterns.add<LowerByRule>(context, kind, *rule, namer);
  patterns.add<RespellCast>(context, ir::quantfork::QCastOp::getOperationName());
  patterns.add<RespellCast>(context, ir::quantfork::DCastOp::getOperationName());
  patterns.add<FoldStorageCast>(context);
  applyPatterns(function, std::move(patterns));
}

/// Empty if the Flex delegate can run the op.
StringRef whyNotFlex(Operation *op) {
  const StringRef kind = ir::tf::opNameOf(op);
  StringRef stem = kind;
  stem.consume_front("Ref");
  if (llvm::is_contained<StringRef>(
          {"Enter", "Exit", "LoopCond", "Merge", "NextIteration", "NextIterationSource", "Switch"},
          stem) ||
      kind.starts_with("TensorArray"))
    return "it belongs to TensorFlow 1 control flow, which a .tflite cannot hold";
  if (kind == "VarHandleOp" || kind == "VariableV2" || kind == "Variable")
    return "the file holds no value for this variable; freeze the graph, or open its SavedModel";
  if (kind == "Const" || kind.starts_with("Placeholder"))
    return "a .tflite cannot hold this tensor";
  const ir::tf::OpDef *def = ir::tf::defOf(op);
  if (!def)
    return "TensorFlow does not define this op";
  if (op->getNumRegions() != 0 || kind == "XlaCallModule" ||
      op->getAttrDictionary()
          .walk([](SymbolRefAttr) { return WalkResult::interrupt(); })
          .wasInterrupted())
    return "it calls a function, which the Flex delegate cannot do";
  const auto isResource = [](Type type) {
    return ir::elementTypeOf(type) == ElementType::Resource;
  };
  if (std::ranges::any_of(def->inputs, &ir::tf::PortDef::isRef) ||
      llvm::any_of(op->getOperandTypes(), isResource) ||
      llvm::any_of(op->getResultTypes(), isResource))
    return "it works on a table, queue or variable that only TensorFlow's session sets up";
  return {};
}

/// Rewrites may have left an output under the name of the tensor that it was a copy of.
void nameOutputs(func::FuncOp function) {
  DenseSet<Value> named;
  for (OpOperand &output : function.front().getTerminator()->getOpOperands()) {
    const Value value = output.get();
    const auto name =
        function.getResultAttrOfType<StringAttr>(output.getOperandNumber(), ir::attr::name);
    const ir::tfl::TensorInfoAttr info = ir::infoOf(value);
    if (name && info && isa<OpResult>(value) && named.insert(value).second)
      ir::setInfo(value, ir::tfl::TensorInfoAttr::get(function.getContext(), info.getIndex(), name,
                                                      info.getExtras()));
  }
  ir::recordStep(function.getContext(), "name outputs", function.front().getTerminator()->getLoc());
}

void lowerToFlex(func::FuncOp function) {
  SmallVector<Operation *> remaining;
  for (Operation &op : function.getOps()) {
    if (ir::tf::opNameOf(&op).empty())
      continue;
    if (const StringRef reason = whyNotFlex(&op); !reason.empty())
      fail("{0} cannot be exported: {1}", ir::describe(&op), reason);
    remaining.push_back(&op);
  }
  if (function->removeAttr(loweredMark))
    nameOutputs(function);
  IRRewriter rewriter(function.getContext());
  for (Operation *op : remaining)
    ir::recordStep(function.getContext(), "convert to Flex", convertToFlex(rewriter, op)->getLoc());
}

struct LowerToTfl : impl::LowerToTflPassBase<LowerToTfl> {
  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] {
          initializeVariables(getOperation());
          llvm::for_each(ir::subgraphsOf(getOperation()), lowerToTfl);
        })))
      signalPassFailure();
  }
};

struct LowerToFlex : impl::LowerToFlexPassBase<LowerToFlex> {
  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { lowerToFlex(getOperation()); })))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
