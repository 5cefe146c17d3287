#include "core/formats/tensorflow/ShapeInference.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Steps.h"
#include "core/ir/Types.h"
#include "core/passes/lowering/LoweringPasses.h"
#include "core/passes/lowering/Rules.h"
#include "core/support/Elements.h"

namespace quantlens::passes {
using namespace mlir;
using namespace lowering;
using ir::tf::opNameOf;
using tensorflow::Knowledge;

#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#define GEN_PASS_DEF_INFERSHAPESPASS
#include "core/passes/lowering/LoweringPasses.h.inc"

namespace {

/// A constant under the name of `result`, and for an op's first result under its id.
Value constantInPlaceOf(OpBuilder &builder, OpResult result, ElementsAttr data, bool keepsId) {
  const Location location = result.getLoc();
  builder.setInsertionPoint(result.getOwner());
  const Value constant =
      ir::tf::createOp(builder, keepsId ? location : ir::derivedFrom(location), "Const",
                       data.getType(), {}, NamedAttribute("value", data))
          ->getResult(0);
  handOnName(result, constant);
  return constant;
}

/// Null unless all of the value's elements are known, and a constant may stand for it.
ElementsAttr knownContentsOf(OpResult result, const Knowledge &known) {
  // Whatever passes through TensorFlow 1 control flow must go on depending on it.
  if (!known.values || llvm::is_contained(*known.values, tensorflow::Size()) ||
      result.use_empty() ||
      llvm::is_contained<StringRef>({"Const", "Enter", "Exit", "Merge", "Switch"},
                                    opNameOf(result.getOwner())))
    return nullptr;
  const auto type = cast<ShapedType>(known.appliedTo(result.getType()));
  return DenseElementsAttr::get(
      type, llvm::map_to_vector(*known.values, [&](tensorflow::Size size) {
        return APInt(64, size.value()).trunc(type.getElementTypeBitWidth());
      }));
}

/// The base of the patterns for `tf` ops of many kinds.
struct TfPattern : RewritePattern {
  explicit TfPattern(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {}
};

/// Before: use(Identity %x), also for a Merge that has one input left
/// After:  use(%x)
struct ForwardIdentity : TfPattern {
  using TfPattern::TfPattern;

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    const StringRef kind = opNameOf(op);
    const bool forwards = tensorflow::isIdentity(kind) || kind == "IdentityN" ||
                          (kind == "Merge" && op->getNumOperands() == 1) ||
                          (kind == "Cast" && op->getOperandTypes() == op->getResultTypes());
    const auto isUnused = [](Value result) { return result.use_empty(); };
    if (!forwards ||
        !llvm::all_of(
            llvm::drop_begin(op->getResults(), std::min(op->getNumOperands(), op->getNumResults())),
            isUnused))
      return failure();
    // What an EnsureShape states must outlive it.
    for (const auto [operand, result] : llvm::zip(op->getOperands(), op->getResults())) {
      Knowledge known = Knowledge::of(operand);
      known.reconcileWith(result.getType());
      if (isa<OpResult>(operand) && !opNameOf(operand.getDefiningOp()).empty())
        tensorflow::refineType(operand, known);
    }
    replaceOp(rewriter, op, llvm::to_vector(op->getOperands()));
    return success();
  }
};

/// Before: Assert, NoOp, or random numbers that nothing reads
/// After:  nothing
struct DropIdleOp : TfPattern {
  using TfPattern::TfPattern;

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    const StringRef kind = opNameOf(op);
    const bool isIdle = kind.starts_with("Random") ||
                        llvm::is_contained<StringRef>(
                            {"Assert", "NoOp", "PrintV2", "ReadVariableOp", "Switch"}, kind);
    if (!isIdle || !op->use_empty())
      return failure();
    rewriter.eraseOp(op);
    return success();
  }
};

/// Before: %no, %yes = Switch(%x, true) ; Merge(f(%no), g(%yes))
/// After:  Merge(g(%x))
/// This is how TensorFlow 1 graphs turn off dropout and the training of batch norm.
struct TakeConstantBranch : RewritePattern {
  explicit TakeConstantBranch(MLIRContext *context)
      : RewritePattern("tf.Switch", /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    const std::optional<Bytes> flag = op->getNumOperands() == 2 && op->getNumResults() == 2
                                          ? ir::denseBytesOf(op->getOperand(1))
                                          : std::nullopt;
    if (!flag || flag->size() != 1)
      return rewriter.notifyMatchFailure(op, "its condition is not a constant");
    const bool isTrue = flag->data()[0] != 0;
    const Value untaken = op->getResult(isTrue ? 0 : 1);
    const std::optional<DenseSet<Operation *>> dead = opsThatNeed(untaken);
    if (!dead)
      return rewriter.notifyMatchFailure(op, "an output lies in the branch that it rules out");
    eraseUsers(rewriter, untaken, *dead);
    Values taken(2);
    taken[isTrue] = op->getOperand(0);
    replaceOp(rewriter, op, taken);
    return success();
  }

  /// A Merge runs as long as one of its inputs does. Nothing if the function's return is reached.
  static std::optional<DenseSet<Operation *>> opsThatNeed(Value untaken) {
    DenseSet<Operation *> dead;
    DenseMap<Operation *, unsigned> deadInputs;
    for (SmallVector<Value> pending = {untaken}; !pending.empty();) {
      for (Operation *user : pending.pop_back_val().getUsers()) {
        if (user->hasTrait<OpTrait::IsTerminator>())
          return std::nullopt;
        if (opNameOf(user) == "Merge" && ++deadInputs[user] < user->getNumOperands())
          continue;
        if (dead.insert(user).second)
          llvm::append_range(pending, user->getResults());
      }
    }
    return dead;
  }

  static void eraseUsers(PatternRewriter &rewriter, Value untaken,
                         const DenseSet<Operation *> &dead) {
    for (SmallVector<Operation *> path; !path.empty() || !untaken.use_empty();) {
      if (!path.empty() && path.back()->use_empty()) {
        rewriter.eraseOp(path.pop_back_val());
        continue;
      }
      OpOperand &use = path.empty() ? *untaken.use_begin() : *path.back()->use_begin();
      Operation *user = use.getOwner();
      if (dead.contains(user))
        path.push_back(user);
      else
        rewriter.modifyOpInPlace(user, [&] { user->eraseOperand(use.getOperandNumber()); });
    }
  }
};

/// Before: %y = op(%x, an operand that just became a constant) : tensor<?x?xf32>
/// After:  the same, with the shape that now follows
struct RefineShape : TfPattern {
  using TfPattern::TfPattern;

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    const auto isFixed = [](Type type) {
      return !isa<TensorType>(type) || cast<TensorType>(type).hasStaticShape();
    };
    if (opNameOf(op).empty() ||
        (!opNameOf(op).starts_with("Shape") && llvm::all_of(op->getResultTypes(), isFixed)))
      return failure();
    const tensorflow::Results results =
        tensorflow::inferResults(op, llvm::map_to_vector(op->getOperands(), Knowledge::of));
    if (const ElementsAttr data =
            results.size() == 1 ? knownContentsOf(op->getOpResult(0), results[0]) : nullptr) {
      replaceOp(rewriter, op, constantInPlaceOf(rewriter, op->getOpResult(0), data, true));
      return success();
    }
    bool hasLearnt = false;
    for (auto [result, known] : llvm::zip_equal(op->getResults(), results)) {
      // Sizes are only ever filled in, so that this comes to an end.
      Knowledge declared = Knowledge::of(result);
      if (const auto type = known.appliedTo(result.getType()); declared.shape)
        declared.reconcileWith(type);
      else
        declared = known;
      if (declared.appliedTo(result.getType()) == result.getType())
        continue;
      rewriter.modifyOpInPlace(op, [&] { tensorflow::refineType(result, declared); });
      for (Operation *user : result.getUsers())
        rewriter.modifyOpInPlace(user, [] {});
      hasLearnt = true;
    }
    return success(hasLearnt);
  }
};

/// Before: use(op(%constant, %constant))
/// After:  use(%constant)
struct ComputeConstantOp : TfPattern {
  using TfPattern::TfPattern;

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    const Rule *rule = op->getNumOperands() == 0 ? nullptr : findRule(opNameOf(op));
    if (!rule || op->getNumResults() == 0 || !llvm::all_of(op->getOperands(), ir::constantAttrOf))
      return failure();
    SmallVector<ElementsAttr> contents;
    try {
      Draft draft(op);
      for (const Value value : applyRule(*rule, op, draft))
        if (!contents.emplace_back(value ? ir::constantAttrOf(value) : nullptr) && value)
          return rewriter.notifyMatchFailure(op, "its result is quantized, random or too large");
    } catch (const std::exception &reason) {
      return rewriter.notifyMatchFailure(op, reason.what());
    }
    Values constants;
    for (const auto [result, data] : llvm::zip_equal(op->getResults(), contents))
      constants.push_back(data ? constantInPlaceOf(rewriter, result, data, constants.empty())
                               : nullptr);
    replaceOp(rewriter, op, constants);
    return success();
  }
};

/// A `func.call` must have exactly its function's types, so they cannot be refined one by one.
bool holdsTypedCalls(Operation *root) {
  return root->walk([](func::CallOp) { return WalkResult::interrupt(); }).wasInterrupted();
}

void applyKnowledge(func::FuncOp function, const DenseMap<Value, Knowledge> &knowledge) {
  MLIRContext *context = function.getContext();
  OpBuilder builder(context);
  const auto refine = [&](Value value) {
    const auto found = knowledge.find(value);
    if (found == knowledge.end())
      return;
    if (tensorflow::refineType(value, found->second))
      ir::recordStep(context, "infer shape", value.getLoc());
    const auto result = dyn_cast<OpResult>(value);
    if (const ElementsAttr data = result ? knownContentsOf(result, found->second) : nullptr) {
      const Value constant = constantInPlaceOf(builder, result, data, false);
      value.replaceAllUsesWith(constant);
      ir::recordStep(context, "infer contents", {value.getLoc(), constant.getLoc()});
    }
  };
  llvm::for_each(function.getArguments(), refine);
  for (Operation &op : function.getOps())
    llvm::for_each(op.getResults(), refine);
}

struct InferShapes : impl::InferShapesPassBase<InferShapes> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(runGuarded(module, [&] {
          if (holdsTypedCalls(module) ||
              llvm::none_of(module.getOps<func::FuncOp>(), holdsTensorFlowOps))
            return;
          const DenseMap<Value, Knowledge> knowledge = tensorflow::inferShapes(module);
          for (const func::FuncOp function : module.getOps<func::FuncOp>())
            applyKnowledge(function, knowledge);
        })))
      signalPassFailure();
  }
};

struct FoldConstants : impl::FoldConstantsPassBase<FoldConstants> {
  void runOnOperation() override {
    if (!holdsTensorFlowOps(getOperation()))
      return;
    RewritePatternSet patterns(&getContext());
    patterns.add<DropIdleOp, TakeConstantBranch, RefineShape, ForwardIdentity, ComputeConstantOp>(
        &getContext());
    if (failed(runGuarded(getOperation(),
                          [&] { applyPatterns(getOperation(), std::move(patterns)); })))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
