#include "core/passes/tensorflow/Flex.h"

#include "core/formats/tensorflow/Attributes.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/tensorflow/TfPasses.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <flatbuffers/flexbuffers.h>
#include <llvm/ADT/StringExtras.h>

namespace quantlens::passes {
using namespace mlir;
using ir::tf::opNameOf;

#define GEN_PASS_DEF_RAISEFLEXFALLBACKPASS
#include "core/passes/TfPasses.h.inc"

namespace {

/// On an op that a builtin kernel can absorb, so that it stays whatever the mode.
constexpr StringLiteral protection = "no_fallback";

constexpr StringLiteral alwaysKept[] = {"Const",
                                        "FakeQuantWithMinMaxArgs",
                                        "FakeQuantWithMinMaxVars",
                                        "FakeQuantWithMinMaxVarsPerChannel",
                                        "Identity",
                                        "PartitionedCall",
                                        "StatefulPartitionedCall"};
constexpr StringLiteral quantizable[] = {"BiasAdd",
                                         "Conv2D",
                                         "Conv2DBackpropInput",
                                         "DepthwiseConv2dNative",
                                         "FusedBatchNormV3",
                                         "MatMul",
                                         "Relu",
                                         "Relu6"};
constexpr StringLiteral legacyQuantizable[] = {
    "Abs",      "Add",     "AddV2",   "ArgMax", "AvgPool",  "Bucketize", "ConcatV2",
    "GatherV2", "MaxPool", "Maximum", "Mean",   "Minimum",  "Mul",       "Pad",
    "PadV2",    "Reshape", "Softmax", "Sub",    "Transpose"};
constexpr StringLiteral takesBias[] = {
    "Conv2D", "Conv2DBackpropInput", "Conv3D", "Conv3DBackpropInputV2", "DepthwiseConv2dNative",
    "MatMul"};

std::string serializedNodeDef(Operation *op) {
  const ir::tf::OpDef *def = ir::tf::defOf(op);
  if (!def)
    fail("TensorFlow's registry has no such op");
  tensorflow::wire::NodeDef node;
  node.set_op(def->name.str());
  for (unsigned index = 0; index < op->getNumOperands(); ++index)
    node.add_input();
  if (const auto device = op->getAttrOfType<StringAttr>("device"))
    node.set_device(device.str());
  node.mutable_experimental_debug_info();

  std::vector<ir::tf::AttrDef> attributes = def->attributes;
  std::ranges::sort(attributes, std::less(), &ir::tf::AttrDef::name);
  for (const ir::tf::AttrDef &attribute : attributes) {
    const Attribute value = ir::tf::attributeOf(op, attribute.name);
    if (!value)
      fail("it lacks the attribute '{0}'", attribute.name);
    tensorflow::wire::AttrEntry &entry = *node.add_attr();
    entry.set_key(attribute.name.str());
    *entry.mutable_value() = tensorflow::attrValueOf(value);
  }
  return node.SerializeAsString();
}

bool isConstant(Value value) {
  return ir::constantAttrOf(value) != nullptr;
}

bool isBinary(Operation *op, StringRef name) {
  return opNameOf(op) == name && op->getNumOperands() == 2 && op->getNumResults() == 1;
}

bool isFilledWith(Value value, double number) {
  if (const auto dense = dyn_cast_if_present<DenseFPElementsAttr>(ir::constantAttrOf(value)))
    return dense.isSplat() && dense.getSplatValue<APFloat>().isExactlyValue(number);
  const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(value);
  return constant &&
         llvm::all_of(constant->tensor().values, [&](float element) { return element == number; });
}

void protect(PatternRewriter &rewriter, Operation *op) {
  rewriter.modifyOpInPlace(op, [&] { op->setDiscardableAttr(protection, rewriter.getUnitAttr()); });
}

/// Before: use(Identity %constant)
/// After:  use(%constant)
struct DropIdentityOfConstant : RewritePattern {
  explicit DropIdentityOfConstant(MLIRContext *context)
      : RewritePattern("tf.Identity", /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    if (op->getNumOperands() != 1 || !isConstant(op->getOperand(0)))
      return rewriter.notifyMatchFailure(op, "its input is not a constant");
    if (op->getOperandTypes() != op->getResultTypes())
      return rewriter.notifyMatchFailure(op, "it changes the constant's type");
    rewriter.replaceOp(op, op->getOperand(0));
    return success();
  }
};

/// Before: Maximum(%constant, %x), or any commutative op
/// After:  Maximum(%x, %constant)
struct MoveConstantsRight : RewritePattern {
  MoveConstantsRight(MLIRContext *context, StringRef name)
      : RewritePattern(("tf." + name).str(), /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    auto operands = llvm::filter_to_vector(op->getOperands(), std::not_fn(isConstant));
    operands.append(llvm::filter_to_vector(op->getOperands(), isConstant));
    if (llvm::equal(operands, op->getOperands()))
      return rewriter.notifyMatchFailure(op, "no constant stands before another operand");
    rewriter.modifyOpInPlace(op, [&] { op->setOperands(operands); });
    return success();
  }
};

/// Before: Minimum(Maximum(%x, -1), 1) or Maximum(Minimum(%x, 1), -1)
/// After:  the same, both protected
struct ProtectClampToOne : RewritePattern {
  ProtectClampToOne(MLIRContext *context, StringRef outerName, StringRef innerName, double bound)
      : RewritePattern(("tf." + outerName).str(), /*benefit=*/1, context), innerName(innerName),
        bound(bound) {}

  LogicalResult matchAndRewrite(Operation *outer, PatternRewriter &rewriter) const override {
    Operation *inner =
        outer->getNumOperands() == 2 ? outer->getOperand(0).getDefiningOp() : nullptr;
    if (!isBinary(inner, innerName) || !isFilledWith(outer->getOperand(1), bound) ||
        !isFilledWith(inner->getOperand(1), -bound))
      return rewriter.notifyMatchFailure(outer, "it does not end a clamp to [-1, 1]");
    if (outer->hasAttr(protection) && inner->hasAttr(protection))
      return rewriter.notifyMatchFailure(outer, "it is protected already");
    if (!inner->hasOneUse() && !inner->hasAttr(protection)) {
      inner = rewriter.clone(*inner);
      inner->setLoc(ir::derivedFrom(inner->getLoc()));
      rewriter.modifyOpInPlace(outer, [&] { outer->setOperand(0, inner->getResult(0)); });
    }
    protect(rewriter, inner);
    protect(rewriter, outer);
    return success();
  }

  StringRef innerName;
  double bound;
};

/// Before: AddV2(MatMul(...), %vector_constant), or Sub, or after a convolution
/// After:  the same, protected
struct ProtectBias : RewritePattern {
  ProtectBias(MLIRContext *context, StringRef opName)
      : RewritePattern(opName, /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    if (op->hasAttr(protection))
      return rewriter.notifyMatchFailure(op, "it is protected already");
    const ElementsAttr bias =
        op->getNumOperands() == 2 ? ir::constantAttrOf(op->getOperand(1)) : nullptr;
    if (!bias || bias.getShapedType().getRank() != 1)
      return rewriter.notifyMatchFailure(op, "its right operand is not a constant of rank 1");
    if (!llvm::is_contained(takesBias, opNameOf(op->getOperand(0).getDefiningOp())))
      return rewriter.notifyMatchFailure(op, "it follows no convolution or matrix product");
    protect(rewriter, op);
    return success();
  }
};

void protectFusableOps(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  RewritePatternSet patterns(context);
  patterns.add<DropIdentityOfConstant>(context);
  for (const ir::tf::OpDef &def : ir::tf::opRegistry())
    if (def.isCommutative || def.name == "Maximum" || def.name == "Minimum")
      patterns.add<MoveConstantsRight>(context, def.name);
  patterns.add<ProtectClampToOne>(context, "Minimum", "Maximum", 1);
  patterns.add<ProtectClampToOne>(context, "Maximum", "Minimum", -1);
  patterns.add<ProtectBias>(context, "tf.AddV2");
  patterns.add<ProtectBias>(context, "tf.Sub");
  applyPatterns(function, std::move(patterns));
}

struct RaiseFlexFallback : impl::RaiseFlexFallbackPassBase<RaiseFlexFallback> {
  using RaiseFlexFallbackPassBase::RaiseFlexFallbackPassBase;

  void runOnOperation() override {
    if (!mode.empty() && failed(runGuarded(getOperation(), [&] { raise(getOperation()); })))
      signalPassFailure();
  }

  bool isListed(StringRef name) const {
    return llvm::is_contained(alwaysKept, name) || llvm::is_contained(quantizable, name) ||
           (mode == "LEGACY_INTEGER" && llvm::is_contained(legacyQuantizable, name));
  }

  void raise(func::FuncOp function) {
    if (mode != "DEFAULT" && mode != "LEGACY_INTEGER")
      fail("mode must be DEFAULT, LEGACY_INTEGER or empty; it is '{0}'", printable(mode));
    protectFusableOps(function);
    SmallVector<Operation *> ops;
    function.walk([&](Operation *op) { ops.push_back(op); });
    IRRewriter rewriter(&getContext());
    for (Operation *op : ops) {
      const StringRef name = opNameOf(op);
      if (op->removeAttr(protection))
        continue;
      if (name.empty() || isListed(name) || op == &op->getBlock()->back())
        continue;
      if (op->getNumRegions() != 0) {
        emitWarning(op->getLoc()) << ir::describe(op)
                                  << " stays: a Flex op cannot hold its regions";
        continue;
      }
      try {
        ir::recordStep(&getContext(), "convert to Flex", convertToFlex(rewriter, op)->getLoc());
      } catch (const Error &error) {
        emitError(op->getLoc()) << error.what();
        signalPassFailure();
      }
    }
  }
};

} // namespace

Operation *convertToFlex(RewriterBase &rewriter, Operation *op) {
  std::string node;
  try {
    node = serializedNodeDef(op);
  } catch (const Error &error) {
    fail("{0} cannot become a Flex op: {1}", ir::describe(op), error.what());
  }
  const std::string name = opNameOf(op).str();
  flexbuffers::Builder buffer;
  buffer.Vector([&] {
    buffer.String(name);
    buffer.String(node);
  });
  buffer.Finish();

  OperationState state(op->getLoc(), "tfl.custom", op->getOperands(), op->getResultTypes());
  state.addAttribute(ir::attr::customCode, rewriter.getStringAttr("Flex" + name));
  state.addAttribute(ir::attr::customOption,
                     ir::tfl::ConstBytesAttr::get(op->getContext(),
                                                  llvm::toStringRef(ArrayRef(buffer.GetBuffer()))));
  if (const Attribute names = op->getDiscardableAttr(ir::attr::tensors))
    state.addAttribute(ir::attr::tensors, names);
  const OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(op);
  Operation *flex = rewriter.create(state);
  rewriter.replaceOp(op, flex);
  return flex;
}

} // namespace quantlens::passes
