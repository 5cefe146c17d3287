#pragma once

#include "core/session/ExportRequest.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

/// Makes a part of a graph a model of its own. In both functions, `entry` is the graph in which the
/// part's tensor names are looked up, and an Error says why the part is none.
namespace quantlens::session {

/// The edges that are cut become its inputs and outputs, under their names in the whole. Constants
/// and all that is computed from them alone come along, as do ranges, variables and called graphs.
mlir::OwningOpRef<mlir::ModuleOp> cutOut(mlir::func::FuncOp entry, const Part &part);

/// Changes the part's graph so that its outputs are the part's inputs, and returns that graph.
mlir::func::FuncOp exposeInputs(mlir::func::FuncOp entry, const Part &part);

} // namespace quantlens::session
