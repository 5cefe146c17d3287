#include "core/ir/OpId.h"

#include "core/ir/ContextState.h"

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

} // namespace quantlens::ir
