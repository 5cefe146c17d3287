#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/StepLog.h"
#include "core/ir/Steps.h"
#include "core/passes/PassSupport.h"
#include "core/passes/tensorflow/Calls.h"
#include "core/passes/tensorflow/Lifter.h"
#include "core/passes/tensorflow/TfPasses.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::passes {
using namespace mlir;
using ir::tf::opNameOf;

#define GEN_PASS_DEF_LIFTSPOTSPASS
#include "core/passes/TfPasses.h.inc"

namespace {

/// An op that a spot is built around.
struct Core {
  StringRef opName;
  StringRef spotName;
  /// The data format that it must have, if it has one.
  StringRef format;
  std::vector<StringRef> attributes;
  unsigned operandCount = 2;
  unsigned weights = 1;
};

const Core *coreOf(Operation *op) {
  static const std::vector<Core> cores = {
      {"Conv2D",
       "conv2d",
       "NHWC",
       {"strides", "use_cudnn_on_gpu", "padding", "explicit_paddings", "dilations"}},
      {"DepthwiseConv2dNative",
       "depthwise_conv2d",
       "NHWC",
       {"strides", "padding", "explicit_paddings", "dilations"}},
      {"Conv3D", "conv3d", "NDHWC", {"strides", "padding", "dilations"}},
      {"MatMul", "matmul", "", {"transpose_a", "transpose_b"}},
      {"BatchMatMulV2", "batch_matmul", "", {"adj_x", "adj_y"}},
      {"Einsum", "einsum", "", {"equation"}},
      {"GatherV2", "gather", "", {"batch_dims"}, /*operandCount=*/3, /*weights=*/0},
  };
  const auto found = std::ranges::find(cores, opNameOf(op), &Core::opName);
  return found == cores.end() ? nullptr : &*found;
}

StringRef textAttribute(Operation *op, StringRef name) {
  const auto text = ir::tf::attributeOf<StringAttr>(op, name);
  return text ? text.getValue() : "";
}

/// Its output has the batch labels, then the left's own, then the right's own.
bool isMatrixProduct(StringRef equation) {
  const auto [inputs, output] = equation.split("->");
  const auto [left, right] = inputs.split(',');
  if (!equation.contains("->") || equation.contains('.') || inputs.count(',') != 1)
    return false;
  std::string own;
  for (const auto &[side, other] : {std::pair(left, right), std::pair(right, left)})
    for (const char label : side)
      if (output.contains(label) && !other.contains(label) && !StringRef(own).contains(label))
        own += label;
  return output.ends_with(own);
}

/// Empty if it can be lifted.
std::string whyNoSpot(Operation *op, const Core &core) {
  if (op->getNumOperands() != core.operandCount || op->getNumResults() != 1)
    return formatted("it does not have {0} inputs and one output", core.operandCount);
  if (!core.format.empty() && textAttribute(op, "data_format") != core.format)
    return formatted("its data format is not {0}", core.format);
  if (core.opName == "Einsum" && !isMatrixProduct(textAttribute(op, "equation")))
    return "its equation is not a plain matrix product";
  if (core.opName == "GatherV2" && !ir::constantAttrOf(op->getOperand(0)))
    return "its table is not a constant";
  return "";
}

/// The ops of one spot; all but `main` may be null.
struct Spot {
  const Core *core = nullptr;
  Operation *main = nullptr;
  Operation *reshape = nullptr;
  Operation *bias = nullptr;
  Operation *activation = nullptr;
};

/// The spot whose last op is `last`.
std::optional<Spot> spotEndingAt(Operation *last) {
  Operation *op = last;
  auto take = [&](StringRef name, unsigned operandCount) -> Operation * {
    if (opNameOf(op) != name || op->getNumOperands() != operandCount || op->getNumResults() != 1)
      return nullptr;
    return std::exchange(op, op->getOperand(0).getDefiningOp());
  };
  Spot spot;
  spot.activation = take(opNameOf(op) == "Relu6" ? "Relu6" : "Relu", 1);
  spot.bias = take("BiasAdd", 2);
  spot.reshape = spot.bias && !spot.activation ? take("Reshape", 2) : nullptr;
  spot.main = op;
  spot.core = coreOf(op);
  if (!spot.core || op->getBlock() != last->getBlock())
    return std::nullopt;
  const StringRef name = spot.core->opName;
  if ((name == "GatherV2" && op != last) || (spot.reshape && name != "MatMul") ||
      (spot.bias && name != "Conv3D" && textAttribute(spot.bias, "data_format") != "NHWC"))
    return std::nullopt;
  const std::string reason = whyNoSpot(op, *spot.core);
  if (reason.empty())
    return spot;
  if (ir::StepLog *log = ir::StepLog::of(op->getContext()))
    log->decline(op->getLoc(), "lift into function", reason);
  return std::nullopt;
}

LiftRequest requestFor(const Spot &spot, Operation *last) {
  LiftRequest request{.arguments = spot.main->getOperands(), .results = last->getResults()};
  for (Operation *op : {spot.bias, spot.reshape})
    if (op)
      request.arguments.push_back(op->getOperand(1));
  for (const StringRef name : spot.core->attributes)
    request.attributes.push_back({spot.main, name});
  request.baseName = "composite_" + spot.core->spotName.str();
  StringRef joint = "_with_";
  for (Operation *op : {spot.reshape, spot.bias, spot.activation})
    if (op)
      request.baseName +=
          std::exchange(joint, "_and_").str() + (op == spot.bias ? "bias" : opNameOf(op).lower());
  request.baseName += "_fn";
  return request;
}

ElementsAttr constantBehindPair(Value value) {
  if (const Value quantized = ir::dequantizedFrom(value))
    if (auto quantize = quantized.getDefiningOp<ir::QuantizeLike>())
      value = quantize.input();
  return ir::constantAttrOf(value);
}

struct LiftSpots : impl::LiftSpotsPassBase<LiftSpots> {
  using LiftSpotsPassBase::LiftSpotsPassBase;

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { liftAll(getOperation()); })))
      signalPassFailure();
  }

  bool xlaHasKernelFor(const Spot &spot) const {
    const StringRef name = spot.core->opName;
    const auto input = dyn_cast<RankedTensorType>(spot.main->getOperand(0).getType());
    const ElementsAttr weights = constantBehindPair(spot.main->getOperand(spot.core->weights));
    if (name == "DepthwiseConv2dNative" || !weights)
      return false;
    if (name == "Conv2D" || name == "Conv3D")
      return input && input.getRank() > 0 && ShapedType::isStatic(input.getShape().back());
    if (name == "GatherV2")
      return weights.getNumElements() >= minWeightElements;
    return name != "BatchMatMulV2" || input;
  }

  bool isQuantizable(const Spot &spot, Type result) const {
    if (!ir::isFloat32(result))
      return false;
    if (targetOpset == "UNIFORM_QUANTIZED")
      return spot.core->opName != "GatherV2";
    return targetOpset != "XLA" || xlaHasKernelFor(spot);
  }

  /// From the last op to the first, so the longest spot is met before its parts.
  void liftIn(func::FuncOp function, Lifter &lifter) {
    SmallVector<Operation *> ops;
    function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
    for (Operation *op : llvm::reverse(ops)) {
      if (lifter.hasErased(op))
        continue;
      if (isOpTriviallyDead(op)) {
        const Location location = op->getLoc();
        op->erase();
        ir::recordStep(&getContext(), "erase dead ops", location);
      } else if (const std::optional<Spot> spot = spotEndingAt(op)) {
        LiftRequest request = requestFor(*spot, op);
        request.isQuantizable = isQuantizable(*spot, op->getResult(0).getType());
        lifter.lift(request);
      }
    }
  }

  void liftAll(ModuleOp module) {
    if (targetOpset != "TF" && targetOpset != "XLA" && targetOpset != "UNIFORM_QUANTIZED")
      fail("target-opset must be TF, XLA or UNIFORM_QUANTIZED; it is '{0}'",
           printable(targetOpset));
    auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
    llvm::erase_if(functions, isLifted);
    llvm::sort(functions, [](func::FuncOp a, func::FuncOp b) { return a.getName() < b.getName(); });
    Lifter lifter(module);
    for (const func::FuncOp function : functions)
      liftIn(function, lifter);
  }
};

} // namespace
} // namespace quantlens::passes
