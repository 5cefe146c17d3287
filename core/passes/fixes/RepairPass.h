#pragma once

#include "core/recipe/Recipe.h"

#include <mlir/Pass/PassRegistry.h>

#include <vector>

namespace quantlens::passes::fixes {

/// One for each repair.
std::vector<mlir::PassAllocatorFunction> repairPassFactories();

/// Throws an Error unless `repair` names one of those passes, and tensors only if that takes any.
std::string titleOf(const recipe::Repair &repair);

} // namespace quantlens::passes::fixes
