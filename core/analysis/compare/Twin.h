#pragma once

#include "core/analysis/compare/Network.h"

namespace quantlens::analysis {

/// The same graph in float: constants dequantized, and no rounding between the ops.
PlainModel dequantizedTwinOf(PlainModel model);

} // namespace quantlens::analysis
