#pragma once

#include "core/ir/tf/TfDialect.h"
#include "core/passes/Passes.h"

namespace quantlens::passes {

#define GEN_PASS_DECL
#include "core/passes/TfPasses.h.inc"

} // namespace quantlens::passes
