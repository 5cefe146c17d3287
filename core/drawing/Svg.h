#pragma once

#include "core/drawing/Legend.h"
#include "core/drawing/Paint.h"

#include <llvm/Support/raw_ostream.h>

namespace quantlens::drawing {

/// The scenes of all graphs of a model, one below the other, in the colours of `view`.
void writeSvg(const std::vector<Scene> &scenes, View view, const Legend &legend,
              llvm::raw_ostream &out, const Job &job = {});

} // namespace quantlens::drawing
