#include "core/ir/OpId.h"

#include "core/ir/ContextState.h"
#include "core/ir/IdList.h"
#include "core/support/Error.h"

#include <llvm/ADT/BitVector.h>

namespace quantlens::ir {
using namespace mlir;

OpId idOf(Location location) {
  const auto opaque = dyn_cast<OpaqueLoc>(location);
  if (!opaque || opaque.getUnderlyingTypeID() != TypeID::get<OpId>())
    return {};
  const uint64_t bits = opaque.getUnderlyingLocation();
  return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
}

static Location withNewId(Location location, uint32_t count) {
  uint32_t &nextId = ContextState::of(location.getContext()).nextId;
  const uint64_t origin = idOf(location).self;
  const uint64_t bits = origin << 32 | std::exchange(nextId, nextId + count);
  return OpaqueLoc::get(bits, TypeID::get<OpId>(),
                        origin ? cast<OpaqueLoc>(location).getFallbackLocation() : location);
}

Location derivedFrom(Location origin) {
  return idOf(origin).self ? withNewId(origin, 1) : origin;
}

void assignIds(ModuleOp module) {
  llvm::BitVector taken(ContextState::of(module.getContext()).nextId);
  auto unique = [&](Location location, uint32_t count) {
    const uint32_t id = idOf(location).self;
    if (id == 0 || id >= taken.size() || taken.test(id))
      return withNewId(location, count);
    taken.set(id);
    return location;
  };
  module.walk<WalkOrder::PreOrder>([&](Block *block) {
    for (BlockArgument argument : block->getArguments())
      argument.setLoc(unique(argument.getLoc(), 1));
    for (Operation &op : *block) {
      const bool isReturn = op.hasTrait<OpTrait::IsTerminator>();
      op.setLoc(unique(op.getLoc(), isReturn ? std::max(op.getNumOperands(), 1U) : 1));
    }
  });
}

/// Calls `visit` with each argument and each op.
static void forEachIdHolder(ModuleOp module, auto visit) {
  module.walk<WalkOrder::PreOrder>([&](Block *block) {
    for (BlockArgument argument : block->getArguments())
      visit(argument);
    for (Operation &op : *block)
      visit(op);
  });
}

std::vector<uint64_t> listIds(ModuleOp module) {
  std::vector<uint64_t> ids;
  forEachIdHolder(module, [&](auto &holder) {
    const OpId id = idOf(holder.getLoc());
    ids.push_back(uint64_t{id.origin} << 32 | id.self);
  });
  return ids;
}

void restoreIds(ModuleOp module, ArrayRef<uint64_t> ids) {
  // Tables are sized by the largest id.
  constexpr uint32_t largestId = 1 << 26;
  if (ids.size() != listIds(module).size() ||
      llvm::any_of(ids, [](uint64_t bits) { return static_cast<uint32_t>(bits) > largestId; }))
    fail("its ids do not fit its ops");
  forEachIdHolder(module, [&](auto &holder) {
    holder.setLoc(OpaqueLoc::get(ids.consume_front(), TypeID::get<OpId>(), holder.getLoc()));
  });
}

} // namespace quantlens::ir
