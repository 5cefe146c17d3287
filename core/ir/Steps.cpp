#include "core/ir/Steps.h"

#include "core/ir/ContextState.h"
#include "core/ir/OpId.h"
#include "core/ir/StepLog.h"
#include "core/support/CancelPoint.h"

namespace quantlens::ir {
using namespace mlir;

StepLog *&StepLog::of(MLIRContext *context) {
  return ContextState::of(context).stepLog;
}

void StepLog::add(StringRef rule, ArrayRef<Location> touched, bool isWorklistItem) {
  SmallStep &step = steps.emplace_back(
      SmallStep{texts.insert(rule).first->getKey(), {}, traceSize, isWorklistItem});
  for (const Location location : touched)
    if (const uint32_t id = idOf(location).self)
      step.touched.push_back(id);
  llvm::SmallDenseSet<uint32_t> seen;
  llvm::erase_if(step.touched, [&](uint32_t id) { return !seen.insert(id).second; });
  if (isAtLimit())
    throw StepLimitReached();
}

void StepLog::decline(Location op, StringRef rule, StringRef reason) {
  declines.push_back(
      {idOf(op).self, texts.insert(rule).first->getKey(), texts.insert(reason).first->getKey()});
}

void recordStep(MLIRContext *context, StringRef rule, ArrayRef<Location> touched) {
  cancelPoint();
  if (StepLog *log = StepLog::of(context))
    log->add(rule, touched);
}

} // namespace quantlens::ir
