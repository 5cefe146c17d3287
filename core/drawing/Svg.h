#pragma once

#include "core/snapshot/Snapshot.h"
#include "core/support/Job.h"

#include <llvm/Support/raw_ostream.h>

namespace quantlens::drawing {

/// All graphs of a model, one below the other, as the window draws them.
void writeSvg(const snapshot::Snapshot &snapshot, llvm::raw_ostream &out, const Job &job = {});

} // namespace quantlens::drawing
