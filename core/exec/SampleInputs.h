#pragma once

#include "core/formats/samples/Array.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

/// What a model's graphs ask of samples.
namespace quantlens::exec {

/// A graph that can be called from outside.
struct Entrance {
  /// Empty if no signature names it.
  std::string key;
  mlir::func::FuncOp function;
};

/// `first`, then the graph of each other signature once.
std::vector<Entrance> entrancesOf(mlir::func::FuncOp first);

/// With their names in the signatures, and what the ops that read them and the metadata tell.
std::vector<samples::Input> sampleInputsOf(mlir::func::FuncOp function);

/// The path that `source` has for this function's signature alone; empty if there is none.
std::filesystem::path ownSamplesOf(mlir::func::FuncOp function, const samples::Source &source);

} // namespace quantlens::exec
