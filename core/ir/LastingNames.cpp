#include "core/ir/LastingNames.h"

#include "core/ir/TensorInfo.h"
#include "core/support/CancelPoint.h"
#include "core/support/Text.h"

namespace quantlens::ir {
using namespace mlir;

LastingNames::LastingNames(func::FuncOp function) {
  forEachValue(function, [&](Value value) {
    if (const tfl::TensorInfoAttr info = infoOf(value)) {
      int64_t &index = indices_.try_emplace(info.getName(), info.getIndex()).first->second;
      if (index != info.getIndex())
        index = -1;
    }
  });
}

std::string LastingNames::operator[](Value value) const {
  while (!infoOf(value) &&
         isa_and_present<QuantizeLike, DequantizeLike, quantfork::StatsOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  const tfl::TensorInfoAttr info = infoOf(value);
  if (!info)
    return {};
  const std::string name = printable(info.getName());
  return name.empty() || indices_.lookup(info.getName()) < 0
             ? (name.empty() ? "tensor" : name) + "#" + std::to_string(info.getIndex())
             : name;
}

void forEachValue(func::FuncOp function, function_ref<void(Value)> visit) {
  llvm::for_each(function.getArguments(), visit);
  for (Operation &op : function.getOps()) {
    cancelPoint();
    llvm::for_each(op.getResults(), visit);
  }
}

} // namespace quantlens::ir
