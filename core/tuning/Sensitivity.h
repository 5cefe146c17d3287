#pragma once

#include "core/snapshot/Tuning.h"
#include "core/tuning/Judge.h"

namespace quantlens::tuning {

/// Gives a region of the network's ops its nodes, title and rules.
using Describer = llvm::function_ref<snapshot::RegionSensitivity(llvm::ArrayRef<size_t>)>;

/// Ranks ops and regions by what making them float would win. The gains are estimates: each
/// rounding is measured alone, and their errors are taken to add up.
snapshot::Sensitivity measureSensitivity(const Network &network, const SampleSupply &samples,
                                         const Quantizer &quantizer, Describer describe,
                                         const Job &job);

} // namespace quantlens::tuning
