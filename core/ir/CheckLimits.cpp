#include "core/ir/CheckLimits.h"

#include "core/support/Limits.h"

#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Operation.h>

namespace quantlens::ir {
using namespace mlir;

void checkLimits(Operation *root) {
  size_t opCount = 0;
  int64_t highestRank = 0;
  const auto note = [&](TypeRange types) {
    for (const Type type : types)
      if (const auto ranked = dyn_cast<RankedTensorType>(type))
        highestRank = std::max(highestRank, ranked.getRank());
  };
  root->walk([&](Block *block) {
    note(block->getArgumentTypes());
    for (Operation &op : *block) {
      note(op.getResultTypes());
      ++opCount;
    }
  });
  limits::checkOps(opCount);
  limits::checkRank(highestRank);
}

} // namespace quantlens::ir
