#pragma once

#include "core/snapshot/Snapshot.h"

#include <mlir/IR/BuiltinOps.h>

/// Attributes as the names and values that a person reads.
namespace quantlens::session {

std::vector<snapshot::Property> optionsOf(mlir::Operation *op,
                                          mlir::SymbolTableCollection &symbols);
std::vector<snapshot::Property> propertiesOf(mlir::Value tensor);
std::vector<snapshot::Property> propertiesOf(mlir::ModuleOp model);

} // namespace quantlens::session
