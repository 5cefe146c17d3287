#pragma once

#include "core/formats/samples/Source.h"
#include "core/propagation/Trace.h"
#include "core/support/Job.h"

#include <mlir/IR/Dialect.h>

#include <filesystem>

namespace quantlens::passes {

/// What the owner of a context hands to the passes that run in it, beside their options. MLIR lets
/// only a dialect attach state to a context, so this is a dialect without ops.
class Environment : public mlir::Dialect {
public:
  explicit Environment(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<Environment>()) {}

  static constexpr llvm::StringLiteral getDialectNamespace() { return "quantlens_passes"; }
  static Environment &of(mlir::MLIRContext *context) {
    return *context->getOrLoadDialect<Environment>();
  }

  Job job;
  samples::Source samples;
  /// Receives what propagation does. Set it only in a single-threaded context.
  propagation::Trace *trace = nullptr;
};

} // namespace quantlens::passes
