#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/PrepareFloatOps.h"
#include "core/passes/Quantizable.h"
#include "core/passes/Reencode.h"
#include "core/support/Elements.h"
#include "core/support/Text.h"

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_STOREFLOAT16PASS
#include "core/passes/Passes.h.inc"

namespace {

/// Below this, the DEQUANTIZE takes more room than it saves. That also spares a lone epsilon,
/// which float16 would turn into zero.
constexpr size_t fewestElements = 64;
constexpr float largestHalf = 65504;

bool mayReadWidened(OpOperand &use) {
  Operation *op = use.getOwner();
  const ir::OpFacts *facts = ir::factsOf(op);
  return facts && facts->builtin != "CUSTOM" && !isa<ir::QuantizeLike>(op) &&
         !isMarkedToStayFloat(op);
}

struct StoreFloat16 : impl::StoreFloat16PassBase<StoreFloat16> {
  void runOnOperation() override {
    // Tensors that shared a buffer go on sharing one.
    DenseMap<Attribute, ElementsAttr> stored;
    if (failed(runGuarded(getOperation(), [&] {
          expandStoredConstants(getOperation());
          for (auto constant : llvm::to_vector(getOperation().getOps<ir::tfl::ConstOp>()))
            store(constant, stored[constant.getValue()]);
        })))
      signalPassFailure();
  }

  static void store(Value constant, ElementsAttr &data) {
    const std::optional<ir::FloatConstant> real = ir::floatConstantOf(constant);
    if (!real || real->tensor().values.size() < fewestElements ||
        ir::extraOf(constant, ir::extra::isVariable) ||
        llvm::none_of(constant.getUses(), mayReadWidened))
      return;
    if (llvm::any_of(real->tensor().values, [](float value) {
          return std::abs(value) > largestHalf && !std::isinf(value);
        })) {
      emitWarning(constant.user_begin()->getLoc())
          << "constant '" << printable(ir::sourceNameOf(constant))
          << "' stays float32: it has values beyond float16's " << formatNumber(largestHalf);
      return;
    }
    OpBuilder builder(constant.getContext());
    const ShapedType type = cast<ShapedType>(constant.getType()).clone(builder.getF16Type());
    if (!data)
      data = ir::makeConstantAttr(
          type, convertElements(ElementType::Float32, real->data, ElementType::Float16));
    const Value halves = deriveConstant(builder, constant, type, data);
    builder.setInsertionPointAfterValue(halves);
    const Value widened = ir::tfl::DequantizeOp::create(builder, ir::derivedFrom(constant.getLoc()),
                                                        constant.getType(), halves);
    constant.replaceUsesWithIf(widened, mayReadWidened);
    eraseIfUnread(constant);
    ir::recordStep(builder.getContext(), "store as float16",
                   {widened.user_begin()->getLoc(), widened.getLoc()});
  }
};

} // namespace
} // namespace quantlens::passes
