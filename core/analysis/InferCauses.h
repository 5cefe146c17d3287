#pragma once

#include "core/snapshot/Causes.h"

namespace quantlens::analysis {

/// Appends the causes of a quantized tensor that the ops' constraints imply, labelled as inferred.
void inferCauses(const snapshot::Graph &graph, snapshot::Index tensor, int depth,
                 snapshot::Causes &causes);

} // namespace quantlens::analysis
