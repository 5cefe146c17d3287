#pragma once

#include "core/exec/Program.h"
#include "core/formats/samples/SampleReader.h"
#include "core/formats/samples/Source.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace quantlens::exec {

struct Lowered {
  /// Its constants point into the module's, so the module must outlive it.
  Program program;
  /// What each tensor stands for, by its id.
  std::vector<mlir::Value> values;
};

/// `function` and all that it calls. Throws an Error for a broken constant or call; whether the ops
/// can be executed is for a Plan to say. An empty or repeated tensor name becomes `name#index`.
Lowered lower(mlir::func::FuncOp function);

/// What a constant or a variable starts with, dense. It may point into the module.
Tensor contentsOf(mlir::Value source);

/// A constant with its values, as `lower` would describe it.
TensorInfo describeConstant(mlir::Value constant);

/// A builtin op's options as plain data.
Options optionsIn(mlir::DictionaryAttr dictionary);

/// As `lower` would describe them.
std::vector<TensorInfo> describeArguments(mlir::func::FuncOp function);

/// Binds the samples that `source` has for the function to its arguments, by their names in its
/// signatures or in the file.
samples::SampleReader openSamples(mlir::func::FuncOp function, const samples::Source &source);

} // namespace quantlens::exec
