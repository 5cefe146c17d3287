#include "core/passes/PassSupport.h"

#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/StepLog.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Parallel.h"

namespace quantlens::passes {
using namespace mlir;

LogicalResult runGuarded(Operation *op, function_ref<void()> work) {
  try {
    const Job &job = Environment::of(op->getContext()).job;
    const CancelScope cancellable(job);
    job.throwIfCancelled();
    if (const ir::StepLog *log = ir::StepLog::of(op->getContext()); log && log->isAtLimit())
      return failure();
    work();
    return success();
  } catch (const Cancelled &) {
    return failure();
  } catch (const ir::StepLimitReached &) {
    return failure();
  } catch (const std::exception &error) {
    return emitError(op->getLoc()) << error.what();
  }
}

Value deriveConstant(OpBuilder &builder, Value source, Type type, ElementsAttr data) {
  const OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(source);
  Operation *constant = ir::createConstant(builder, ir::derivedFrom(source.getLoc()), type, data);
  // The extras describe the old data, so only the name and the place in the file carry over.
  if (const ir::tfl::TensorInfoAttr info = ir::infoOf(source))
    constant->setAttr(ir::attr::tensors,
                      builder.getArrayAttr(ir::tfl::TensorInfoAttr::get(
                          builder.getContext(), info.getIndex(), info.getName(), nullptr)));
  return constant->getResult(0);
}

} // namespace quantlens::passes
