#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/OpVersion.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/NumericVerify.h"
#include "core/passes/PassSupport.h"
#include "core/passes/Quantizable.h"
#include "core/passes/QuantizeLstm.h"
#include "core/passes/Reencode.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_QUANTIZEPASS
#include "core/passes/Passes.h.inc"

namespace {

constexpr llvm::StringLiteral lacksType = "one of its inputs or outputs has no range";

struct Blocklist {
  ArrayRef<std::string> ops;
  ArrayRef<std::string> tensors;

  bool holds(Operation *op) const {
    const ir::OpFacts *facts = ir::factsOf(op);
    return llvm::any_of(ops, [&](StringRef name) { return facts && names(name, *facts); }) ||
           llvm::any_of(op->getResults(), [&](Value result) {
             return llvm::is_contained(tensors, ir::sourceNameOf(result));
           });
  }

  static bool names(StringRef name, const ir::OpFacts &facts) {
    name.consume_front("tfl.");
    return name.equals_insensitive(facts.builtin);
  }
};

/// The quantized values and types that stand around a float op.
struct Surroundings {
  SmallVector<Value> operands;
  SmallVector<Type> results;
  int activationBits = 8;
};

std::optional<Surroundings> surroundingsOf(Operation *op, const ir::OpFacts &facts) {
  Surroundings found;
  Type sharedElement;
  for (const auto [index, operand] : llvm::enumerate(op->getOperands())) {
    const bool isFloat = ir::isFloat32(operand.getType());
    const Value quantized = isFloat ? ir::dequantizedFrom(operand) : operand;
    if (!quantized)
      return std::nullopt;
    found.operands.push_back(quantized);
    if (isFloat && ir::contains(facts.sameScale.operands, index))
      sharedElement = ir::quantizedTypeOf(quantized.getType());
  }
  for (const Value result : op->getResults()) {
    if (!ir::isFloat32(result.getType()))
      found.results.push_back(result.getType());
    else if (ir::QuantizeLike quantize = ir::soleQuantizerOf(result))
      found.results.push_back(quantize.output().getType());
    else if (result.use_empty() && sharedElement)
      found.results.push_back(cast<TensorType>(result.getType()).clone(sharedElement));
    else
      return std::nullopt;
  }
  for (const Type type : llvm::concat<Type>(TypeRange(found.operands), TypeRange(found.results)))
    if (ir::quantizedTypeOf(type) && ir::elementTypeOf(type) == ElementType::Int16)
      found.activationBits = 16;
  return found;
}

/// Before: %y = op(dequantize %a, dequantize %b) ; %q = quantize %y ; use(%q)
/// After:  %q = op(%a, %b) ; use(%q)
struct AbsorbCasts : RewritePattern {
  AbsorbCasts(MLIRContext *context, Blocklist blocklist, NumericVerifier *verifier,
              DenseSet<Operation *> &wideOps)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context), blocklist(blocklist),
        verifier(verifier), wideOps(wideOps) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    const ir::OpFacts *facts = ir::factsOf(op);
    if (!facts || !isFloatOperator(op))
      return rewriter.notifyMatchFailure(op, "it is not a float builtin");
    if (blocklist.holds(op))
      return rewriter.notifyMatchFailure(op, "it is on a blocklist");
    const std::optional<Surroundings> quantized = surroundingsOf(op, *facts);
    if (const std::string reason = whyNotQuantizable(op, quantized ? quantized->activationBits : 8);
        !reason.empty())
      return rewriter.notifyMatchFailure(op, reason);
    if (!quantized)
      return rewriter.notifyMatchFailure(op, lacksType);
    if (const std::string reason =
            whyKernelRefuses(*facts, ValueRange(quantized->operands), quantized->results);
        !reason.empty()) {
      rewriter.modifyOpInPlace(op, [&] { keepFloat(op, reason); });
      return success();
    }

    Operation *integer = op->clone();
    integer->setOperands(quantized->operands);
    for (const auto [result, type] : llvm::zip_equal(integer->getResults(), quantized->results))
      if (result.getType() != type)
        ir::retype(result, ir::quantizedTypeOf(type));
    fitOptionsToTypes(integer);
    if (facts->bias && quantized->activationBits == 16)
      wideOps.insert(integer);
    rewriter.insert(integer);
    if (verifier)
      verifier->addTwin(rewriter, op, integer);
    for (const auto [before, after] : llvm::zip_equal(op->getResults(), integer->getResults())) {
      if (before.getType() == after.getType())
        rewriter.replaceAllUsesWith(before, after);
      else if (ir::QuantizeLike quantize = ir::soleQuantizerOf(before))
        rewriter.replaceOp(quantize, after);
    }
    rewriter.eraseOp(op);
    return success();
  }

  Blocklist blocklist;
  NumericVerifier *verifier;
  /// Receives the ops whose bias is to have 64 bits.
  DenseSet<Operation *> &wideOps;
};

/// Before: op(%x, dequantize %weights)
/// After:  op(%x, %weights), whose kernel quantizes %x as it runs
struct UseHybridKernel : RewritePattern {
  UseHybridKernel(MLIRContext *context, Blocklist blocklist)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context), blocklist(blocklist) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    const ir::OpFacts *facts = ir::factsOf(op);
    if (!facts || facts->versions.hybrid == 0 || facts->sameScale || !isFloatOperator(op))
      return rewriter.notifyMatchFailure(op, "it has no hybrid kernel");
    if (blocklist.holds(op) || isMarkedToStayFloat(op))
      return rewriter.notifyMatchFailure(op, "it is on a blocklist, or marked to stay float");
    if (const std::string reason = facts->hasEffects ? "" : whyOptionsNeedFloat(op);
        !reason.empty())
      return rewriter.notifyMatchFailure(op, reason);
    const SmallVector<OpOperand *> weights = weightsOf(op);
    if (weights.empty() ||
        !llvm::all_of(weights, [&](OpOperand *use) { return isUsable(use->get(), *facts); }))
      return rewriter.notifyMatchFailure(op,
                                         "its weights are no constants of a type that it takes");
    rewriter.modifyOpInPlace(op, [&] {
      for (OpOperand *use : weights)
        use->set(ir::dequantizedFrom(use->get()));
      if (facts->hasEffects || facts->builtin == "FULLY_CONNECTED" ||
          facts->builtin == "BATCH_MATMUL")
        op->setAttr("asymmetric_quantize_inputs", rewriter.getBoolAttr(true));
      ir::updateVersion(op);
    });
    return success();
  }

  static bool isUsable(Value weights, const ir::OpFacts &facts) {
    const Value stored = ir::dequantizedFrom(weights);
    if (!stored || !ir::constantAttrOf(stored))
      return false;
    const quant::Params params = *ir::paramsOf(stored);
    return params.storage.isSigned &&
           (params.storage.bits == 8 ||
            (params.storage.bits == 4 && takesInt4Weights(facts, 32))) &&
           params.axis.value_or(facts.weightAxis) == facts.weightAxis &&
           llvm::count(params.zeroPoints, 0) == std::ssize(params.zeroPoints);
  }

  Blocklist blocklist;
};

/// Before: %r = quantize (dequantize %q)
/// After:  %q itself if the types match, else a requantize of %q
struct SkipDequantize : OpInterfaceRewritePattern<ir::QuantizeLike> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ir::QuantizeLike quantize,
                                PatternRewriter &rewriter) const override {
    const Value source = ir::dequantizedFrom(quantize.input());
    if (!source)
      return rewriter.notifyMatchFailure(quantize, "its input does not come from a dequantize");
    if (source.getType() == quantize.output().getType()) {
      rewriter.replaceOp(quantize, source);
      return success();
    }
    if (!ir::quantizedTypeOf(quantize.output().getType()) ||
        !canRequantize(*ir::paramsOf(source), *ir::paramsOf(quantize.output())))
      return rewriter.notifyMatchFailure(quantize, "the runtime has no such requantize");
    rewriter.modifyOpInPlace(quantize, [&] { quantize->setOperand(0, source); });
    return success();
  }
};

/// Before: %q = quantize %constant ; integer_op(%q) ; float_op(dequantize %q)
/// After:  integer_op(%qconst) ; float_op(%constant)
/// A trained pair is part of the model's meaning, so its float users keep their dequantize.
struct StoreQuantizedConstant : OpInterfaceRewritePattern<ir::QuantizeLike> {
  StoreQuantizedConstant(MLIRContext *context, quant::Arithmetic arithmetic)
      : OpInterfaceRewritePattern(context), arithmetic(arithmetic) {}

  LogicalResult matchAndRewrite(ir::QuantizeLike quantize,
                                PatternRewriter &rewriter) const override {
    const Value source = quantize.input();
    const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(source);
    const ir::QuantizedType element = ir::quantizedTypeOf(quantize.output().getType());
    if (!constant || !element)
      return rewriter.notifyMatchFailure(quantize, "its input is not a float constant");
    const quant::Params params = ir::paramsOf(element);
    if (const std::string fault = quant::faultIn(params, constant->shape.vec()); !fault.empty())
      return rewriter.notifyMatchFailure(quantize, fault);

    if (ir::isVolatile(quantize))
      for (Operation *user : llvm::to_vector(quantize->getUsers()))
        if (isa<ir::DequantizeLike>(user))
          rewriter.replaceOp(user, source);
    if (quantize->use_empty()) {
      rewriter.eraseOp(quantize);
      return success();
    }
    const auto type = cast<ShapedType>(source.getType()).clone(element);
    ElementsAttr &data = stored[{ir::constantAttrOf(source), type}];
    if (!data)
      data =
          ir::makeConstantAttr(type, quant::quantizeValues(constant->tensor(), params, arithmetic));
    rewriter.replaceOp(quantize, deriveConstant(rewriter, source, type, data));
    return success();
  }

  quant::Arithmetic arithmetic;
  /// Tensors that shared a buffer go on sharing one.
  mutable DenseMap<std::pair<Attribute, Type>, ElementsAttr> stored;
};

struct Quantize : impl::QuantizePassBase<Quantize> {
  using QuantizePassBase::QuantizePassBase;

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { quantize(getOperation()); })))
      signalPassFailure();
  }

  void quantize(func::FuncOp function) {
    for (const std::string &name : opsBlocklist)
      if (llvm::none_of(ir::opTable(), [&](const auto &op) { return Blocklist::names(name, op); }))
        fail("ops-blocklist: there is no op '{0}'", printable(name));
    const Blocklist blocklist{*opsBlocklist, *locsBlocklist};
    DenseSet<Operation *> wideOps;
    if (!weightOnly)
      absorbCasts(function, blocklist, wideOps);
    // Only now is it known which constants an integer op reads.
    RewritePatternSet constants(&getContext());
    constants.add<StoreQuantizedConstant>(
        &getContext(), legacyQuantize ? quant::Arithmetic::Float32 : quant::Arithmetic::Double);
    if (dynamicRange && !weightOnly)
      constants.add<UseHybridKernel>(&getContext(), blocklist);
    applyPatterns(function, std::move(constants));
    // No `!quant` type has 64 bits, so until now such a bias had 32.
    for (Operation *op :
         llvm::filter_to_vector(llvm::make_pointer_range(function.getOps()),
                                [&](Operation *op) { return wideOps.contains(op); })) {
      refitBias(op);
      ir::recordStep(&getContext(), "widen bias", op->getLoc());
    }
  }

  void absorbCasts(func::FuncOp function, const Blocklist &blocklist,
                   DenseSet<Operation *> &wideOps) {
    const bool quantizesActivations =
        llvm::any_of(function.getOps<ir::QuantizeLike>(), [](ir::QuantizeLike quantize) {
          return !ir::constantAttrOf(quantize.input());
        });
    for (Operation *op :
         llvm::filter_to_vector(llvm::make_pointer_range(function.getOps()), isPlainLstm))
      if (quantizesActivations && !blocklist.holds(op))
        quantizeLstm(op);
    NumericVerifier verifier(errorTolerance, wholeModelVerify);
    RewritePatternSet ops(&getContext());
    ops.add<AbsorbCasts>(&getContext(), blocklist, numericVerify ? &verifier : nullptr, wideOps);
    ops.add<SkipDequantize>(&getContext());
    applyPatterns(function, std::move(ops));
    if (quantizesActivations)
      warnAboutFloatOps(function, [&](Operation *op) -> std::string {
        return constraintsIfQuantizable(op, 8) && !blocklist.holds(op) ? lacksType.str() : "";
      });
  }
};

} // namespace
} // namespace quantlens::passes
