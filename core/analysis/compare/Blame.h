#pragma once

#include "core/analysis/compare/LayerMeter.h"

namespace quantlens::analysis {

/// Each fills in that member of LayerError. The lists have an entry for each of the pair's layers.
void addNoticedErrors(const Pair &pair, llvm::ArrayRef<LayerMeter> meters,
                      std::span<snapshot::LayerError> errors);
void addImposedErrors(const Pair &pair, std::span<snapshot::LayerError> errors);

} // namespace quantlens::analysis
