#pragma once

#include "core/snapshot/Comparison.h"

namespace quantlens::snapshot {

/// Why the reference is probably not what the model was made from, as a clause; empty if it may be.
std::string doubtAboutReference(const Comparison &comparison);

} // namespace quantlens::snapshot
