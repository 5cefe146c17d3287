#pragma once

#include "core/support/Bytes.h"
#include "core/support/Job.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

namespace quantlens::tflite {

/// `Unread` leaves the pages of a mapped file's weights alone. Their types then do not tell whether
/// they keep to -127..127.
enum class Weights : uint8_t { Read, Unread };

/// True if the bytes carry the format's identifier.
bool isTflite(const Bytes &file);

/// One function for each subgraph, the first named `main`. Constants point into `file`.
/// Throws an Error for a damaged file; a model that the runtime would refuse is no error.
mlir::OwningOpRef<mlir::ModuleOp> importModel(const Bytes &file, mlir::MLIRContext *context,
                                              const Job &job = {}, Weights weights = Weights::Read);

} // namespace quantlens::tflite
