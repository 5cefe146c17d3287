#pragma once

#include "core/ir/Casts.h"
#include "core/propagation/StateStore.h"

namespace quantlens::propagation {

/// Writes the states into the IR: a volatile Q-DQ pair for each type that propagation found, and a
/// requantize for each conflict. Equal needs share their casts.
void insertCasts(const StateStore &store, ir::CastSpelling spelling);

} // namespace quantlens::propagation
