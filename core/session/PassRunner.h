#pragma once

#include "core/formats/samples/Source.h"
#include "core/ir/StepLog.h"
#include "core/propagation/Trace.h"
#include "core/session/State.h"
#include "core/support/Job.h"

#include <mlir/IR/BuiltinOps.h>

namespace quantlens::session {

struct PassOutcome {
  /// The names of the passes, in order.
  std::vector<std::string> passes;
  std::vector<Warning> warnings;
  propagation::Trace trace;
};

/// Runs a textual pipeline on `module`, with or without "builtin.module(...)" and "func.func(...)"
/// around its passes. Throws an Error with the first fault, and leaves `module` half changed then.
/// `log` receives the small steps; at its limit the pipeline stops, which is no fault.
PassOutcome runPipeline(mlir::ModuleOp module, llvm::StringRef pipeline,
                        const samples::Source &samples, const Job &job, ir::StepLog *log = nullptr);

} // namespace quantlens::session
