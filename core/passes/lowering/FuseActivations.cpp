#include "core/ir/Constants.h"
#include "core/ir/Types.h"
#include "core/passes/Clamps.h"
#include "core/passes/lowering/Fusion.h"

#include <numbers>

namespace quantlens::passes {
using namespace mlir;
using namespace lowering;

#define GEN_PASS_DEF_FUSEACTIVATIONSPASS
#include "core/passes/lowering/LoweringPasses.h.inc"

namespace {

/// The operands of an op between a tensor and a scalar constant, in either order.
std::optional<std::pair<Value, float>> splitOffScalar(Operation *op) {
  for (unsigned index = 0; op && op->getNumOperands() == 2 && index < 2; ++index)
    if (const std::optional<float> scalar = scalarOf(op->getOperand(1 - index)))
      return std::pair(op->getOperand(index), *scalar);
  return std::nullopt;
}

struct Clamp {
  Value input;
  Limits limits;
};

std::optional<Clamp> clampOf(Operation *op) {
  const StringRef builtin = builtinOf(op);
  if (const std::optional<Limits> limits = limitsNamed(builtin);
      limits && op->getNumOperands() == 1)
    return Clamp{op->getOperand(0), *limits};
  const auto split =
      builtin == "MAXIMUM" || builtin == "MINIMUM" ? splitOffScalar(op) : std::nullopt;
  if (!split)
    return std::nullopt;
  return Clamp{split->first,
               builtin == "MAXIMUM" ? Limits{.low = split->second} : Limits{.high = split->second}};
}

/// Before: relu6(conv(%x))
/// After:  conv(%x) {RELU6}
struct FuseActivation : BuiltinPattern {
  using BuiltinPattern::BuiltinPattern;

  LogicalResult rewrite(Operation *op, PatternRewriter &rewriter) const override {
    const std::optional<Clamp> clamp = clampOf(op);
    if (!clamp || !ir::isFloat32(clamp->input.getType()))
      return rewriter.notifyMatchFailure(op, "it does not clamp floats to a constant");
    Operation *producer = soleProducerOf(clamp->input);
    if (!canClamp(producer))
      return rewriter.notifyMatchFailure(op, "it is not the only user of an op that can clamp");
    const StringRef name = activationWithin(producer, clamp->limits);
    if (name.empty())
      return rewriter.notifyMatchFailure(op, "no fused activation has these limits");
    rewriter.modifyOpInPlace(
        producer, [&] { producer->setAttr(fusedActivation, rewriter.getStringAttr(name)); });
    absorb(rewriter, op, clamp->input);
    return success();
  }
};

/// Before: minimum(maximum(%x, -1), 1)
/// After:  relu_n1_to_1(%x)
struct NameClamp : BuiltinPattern {
  using BuiltinPattern::BuiltinPattern;

  LogicalResult rewrite(Operation *op, PatternRewriter &rewriter) const override {
    std::optional<Clamp> clamp = clampOf(op);
    if (!clamp || !ir::isFloat32(clamp->input.getType()))
      return rewriter.notifyMatchFailure(op, "it does not clamp floats to a constant");
    if (const std::optional<Clamp> inner = clampOf(clamp->input.getDefiningOp()))
      clamp = {inner->input, inner->limits.within(clamp->limits)};
    else if (limitsNamed(builtinOf(op)))
      return rewriter.notifyMatchFailure(op, "no other clamp comes before it");
    const StringRef name = nameOf(clamp->limits);
    if (name.empty())
      return rewriter.notifyMatchFailure(op, "no builtin has these limits");
    Draft draft(op);
    draft.replace(rewriter, draft.unary(name, clamp->input), namer);
    return success();
  }
};

/// Frameworks write these constants with four digits or more.
bool isAbout(double value, double wanted) {
  return std::abs(value - wanted) <= 1e-4 * std::abs(wanted);
}

/// A value as a number times other values, however the multiplications are nested.
struct Product {
  explicit Product(Value value) { take(value, 0); }

  bool isMultipleOf(Value value, double wanted) const {
    return factors.size() == 1 && factors[0] == value && isAbout(coefficient, wanted);
  }

  double coefficient = 1;
  SmallVector<Value> factors;

private:
  void take(Value value, int depth) {
    constexpr int deepest = 4;
    Operation *op = value.getDefiningOp();
    const bool isInner = op && depth < deepest && (depth == 0 || value.hasOneUse()) &&
                         fusedActivationOf(op) == "NONE";
    if (const std::optional<float> scalar = scalarOf(value)) {
      coefficient *= *scalar;
    } else if (isInner && definedBy(value, "MUL", 2)) {
      take(op->getOperand(0), depth + 1);
      take(op->getOperand(1), depth + 1);
    } else if (isInner && definedBy(value, "DIV", 2) && scalarOf(op->getOperand(1))) {
      coefficient /= *scalarOf(op->getOperand(1));
      take(op->getOperand(0), depth + 1);
    } else if (isInner && definedBy(value, "NEG")) {
      coefficient = -coefficient;
      take(op->getOperand(0), depth + 1);
    } else {
      factors.push_back(value);
    }
  }
};

/// The x of `activation(x + addend)`; else null.
Value withoutAddend(Value sum, float addend, StringRef activation = "NONE") {
  Operation *op = definedBy(sum, "ADD");
  const auto split = splitOffScalar(op);
  return split && split->second == addend && fusedActivationOf(op) == activation ? split->first
                                                                                 : nullptr;
}

/// Whether `value` is the `tf` op `kind` of `factor` times `x`.
bool isFunctionOfMultiple(Value value, StringRef kind, Value x, double factor) {
  Operation *op = value ? value.getDefiningOp() : nullptr;
  return ir::tf::opNameOf(op) == kind && op->getNumOperands() == 1 &&
         Product(op->getOperand(0)).isMultipleOf(x, factor);
}

/// 1 + erf(x / sqrt 2), or erfc(-x / sqrt 2).
bool isExactGeluGate(Value gate, Value x) {
  constexpr double factor = 1 / std::numbers::sqrt2;
  return isFunctionOfMultiple(withoutAddend(gate, 1), "Erf", x, factor) ||
         isFunctionOfMultiple(gate, "Erfc", x, -factor);
}

bool isCubicTerm(Value term, Value x) {
  const Product product(term);
  Operation *power =
      product.factors.size() == 1 ? definedBy(product.factors[0], "POW", 2) : nullptr;
  const bool isCube = power ? power->getOperand(0) == x && scalarOf(power->getOperand(1)) == 3.0F
                            : product.factors == SmallVector<Value>(3, x);
  return isCube && isAbout(product.coefficient, 0.044715);
}

/// 1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3)).
bool isApproximateGeluGate(Value gate, Value x) {
  const Value curve = withoutAddend(gate, 1);
  Operation *tanh = curve ? definedBy(curve, "TANH") : nullptr;
  if (!tanh)
    return false;
  const Product argument(tanh->getOperand(0));
  Operation *sum =
      argument.factors.size() == 1 ? definedBy(argument.factors[0], "ADD", 2) : nullptr;
  return sum && fusedActivationOf(sum) == "NONE" &&
         isAbout(argument.coefficient, std::sqrt(2 / std::numbers::pi)) &&
         llvm::is_contained(sum->getOperands(), x) &&
         isCubicTerm(sum->getOperand(sum->getOperand(0) == x), x);
}

/// Before: 0.5 * %x * (1 + erf(%x / sqrt 2)), or %x * relu6(%x + 3) / 6
/// After:  gelu(%x), or hard_swish(%x)
struct RecogniseGatedActivation : BuiltinPattern {
  using BuiltinPattern::BuiltinPattern;

  LogicalResult rewrite(Operation *op, PatternRewriter &rewriter) const override {
    const Product product(op->getResult(0));
    for (size_t index = 0; product.factors.size() == 2 && index < 2; ++index) {
      const Value x = product.factors[index];
      const Value gate = product.factors[1 - index];
      const bool isExact = isExactGeluGate(gate, x);
      Draft draft(op);
      Value result;
      if (isAbout(product.coefficient, 0.5) && (isExact || isApproximateGeluGate(gate, x)))
        result = draft.create("GELU", x.getType(), x, {{"approximate", !isExact}});
      else if (isAbout(product.coefficient, 1.0 / 6) && withoutAddend(gate, 3, "RELU6") == x)
        result = draft.unary("HARD_SWISH", x);
      else
        continue;
      draft.replace(rewriter, result, namer);
      return success();
    }
    return rewriter.notifyMatchFailure(op, "it does not end a GELU or a hard swish");
  }
};

/// Before: relu(%x) + %slopes * relu(-%x)
/// After:  prelu(%x, -%slopes)
struct RecognisePrelu : BuiltinPattern {
  using BuiltinPattern::BuiltinPattern;

  LogicalResult rewrite(Operation *op, PatternRewriter &rewriter) const override {
    const bool isPlainSum = op->getNumOperands() == 2 && fusedActivationOf(op) == "NONE";
    Operation *positive = isPlainSum ? definedBy(op->getOperand(0), "RELU") : nullptr;
    Operation *scaled = positive ? definedBy(op->getOperand(1), "MUL", 2) : nullptr;
    if (!scaled || fusedActivationOf(scaled) != "NONE")
      return rewriter.notifyMatchFailure(op, "it does not add a product to a ReLU");
    const Value x = positive->getOperand(0);
    const bool isConstantFirst = weightsOf(scaled->getOperand(0)).has_value();
    const Value slopes = scaled->getOperand(!isConstantFirst);
    Operation *negative = definedBy(scaled->getOperand(isConstantFirst), "RELU");
    if (!negative || !ir::constantAttrOf(slopes) ||
        !Product(negative->getOperand(0)).isMultipleOf(x, -1))
      return rewriter.notifyMatchFailure(op,
                                         "the product is not of the same tensor's negative side");
    if (shapeOf(x).size() > 4 || x.getType() != op->getResult(0).getType())
      return rewriter.notifyMatchFailure(op, "PRELU cannot broadcast like this");
    Draft draft(op);
    draft.replace(rewriter, draft.binary("PRELU", x, draft.unary("NEG", slopes)), namer);
    return success();
  }
};

struct FuseActivations : impl::FuseActivationsPassBase<FuseActivations> {
  using FuseActivationsPassBase::FuseActivationsPassBase;

  void runOnOperation() override {
    const std::initializer_list<StringRef> clamps = {"RELU", "RELU6", "RELU_N1_TO_1", "MAXIMUM",
                                                     "MINIMUM"};
    if (failed(Fusions(getOperation())
                   .add<FuseActivation>(clamps)
                   .add<NameClamp>(clamps)
                   .add<RecogniseGatedActivation>({"MUL", "DIV"})
                   .add<RecognisePrelu>({"ADD"})
                   .apply(loweredOnly)))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
