#pragma once

#include "core/snapshot/ExportSummary.h"

#include <llvm/Support/JSON.h>

namespace quantlens::cli {

/// The lines that follow "Wrote ...". There are none for a whole model as .mlir.
void print(const snapshot::ExportSummary &summary, llvm::raw_ostream &out);
llvm::json::Object toJson(const snapshot::ExportSummary &summary);

} // namespace quantlens::cli
