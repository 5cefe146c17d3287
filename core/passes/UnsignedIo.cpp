#include "core/ir/Casts.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/quant/Ranges.h"

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_UNSIGNEDIOPASS
#include "core/passes/Passes.h.inc"

namespace {

/// The uint8 type for the same real values; null unless `value` is int8 with one scale.
ir::QuantizedType unsignedTwinOf(Value value) {
  const auto type =
      dyn_cast_if_present<mlir::quant::UniformQuantizedType>(ir::quantizedTypeOf(value.getType()));
  if (!type || ir::elementTypeOf(type) != ElementType::Int8)
    return nullptr;
  return ir::quantizedTypeOf(quant::withSignedness(ir::paramsOf(type), false), type.getContext());
}

Operation *createRequantize(OpBuilder &builder, Value value, ir::QuantizedType type) {
  Operation *op = ir::createQuantize(builder, ir::CastSpelling::Tfl, value.getLoc(), value, type)
                      .getDefiningOp();
  op->removeAttr(ir::attr::isVolatile);
  return op;
}

struct UnsignedIo : impl::UnsignedIoPassBase<UnsignedIo> {
  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { makeUnsigned(getOperation()); })))
      signalPassFailure();
  }

  static void makeUnsigned(func::FuncOp function) {
    if (!function.isPublic() || function.isExternal())
      return;
    OpBuilder builder = OpBuilder::atBlockBegin(&function.front());
    for (BlockArgument input : function.getArguments()) {
      if (const ir::QuantizedType twin = unsignedTwinOf(input)) {
        SmallVector<Location> touched = {input.getLoc()};
        if (!llvm::all_of(input.getUsers(), llvm::IsaPred<ir::DequantizeLike>)) {
          Operation *toSigned =
              createRequantize(builder, input, ir::quantizedTypeOf(input.getType()));
          input.replaceAllUsesExcept(toSigned->getResult(0), toSigned);
          touched.push_back(toSigned->getLoc());
        }
        ir::retype(input, twin);
        updateFunctionType(function);
        ir::recordStep(function.getContext(), "unsigned input", touched);
      }
    }
    Operation *terminator = function.front().getTerminator();
    builder.setInsertionPoint(terminator);
    for (unsigned index = 0; index < terminator->getNumOperands(); ++index) {
      const Value output = terminator->getOperand(index);
      if (const ir::QuantizedType twin = unsignedTwinOf(output)) {
        Operation *toUnsigned = output.getDefiningOp<ir::QuantizeLike>();
        // After a float op, the Q that is there can give uint8 itself.
        if (toUnsigned && output.hasOneUse() &&
            ir::isFloat32(toUnsigned->getOperand(0).getType())) {
          ir::retype(output, twin);
        } else {
          toUnsigned = createRequantize(builder, output, twin);
          terminator->replaceUsesOfWith(output, toUnsigned->getResult(0));
        }
        updateFunctionType(function);
        ir::recordStep(function.getContext(), "unsigned output", toUnsigned->getLoc());
      }
    }
  }
};

} // namespace
} // namespace quantlens::passes
