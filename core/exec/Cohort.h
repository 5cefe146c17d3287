#pragma once

#include "core/exec/SampleRunner.h"

namespace quantlens::exec {

/// A dense layer on one row does little with each weight, so it waits for memory. For a plan that
/// is mostly such layers, this is how many samples to run together; for any other, 1. `countOf`
/// gives a tensor's number of values, if that is known.
size_t cohortSizeFor(const Plan &plan,
                     llvm::function_ref<std::optional<int64_t>(TensorId)> countOf);

/// Runs samples op by op, so that a dense layer reads its weights once for all of them. Each gets
/// the very results that it gets alone.
void runCohort(const Plan &plan, std::span<const SampleRunner::Turn> turns, Observer observer);

} // namespace quantlens::exec
