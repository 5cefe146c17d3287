#pragma once

#include <mlir/Pass/PassRegistry.h>

#include <vector>

namespace quantlens::passes::fixes {

/// One for each repair.
std::vector<mlir::PassAllocatorFunction> repairPassFactories();

} // namespace quantlens::passes::fixes
