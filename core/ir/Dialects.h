#pragma once

#include "core/ir/AttrNames.h"
#include "core/ir/OpTable.h"
#include "core/quant/Params.h"

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Dialect.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "core/ir/Interfaces.h.inc"
#include "core/ir/QuantforkDialect.h.inc"
#include "core/ir/TflDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "core/ir/Attrs.h.inc"
#define GET_OP_CLASSES
#include "core/ir/Ops.h.inc"

namespace quantlens::ir {

/// Adds our dialects and those of MLIR that our IR uses.
void registerDialects(mlir::DialectRegistry &registry);

/// A single-threaded context with all of them loaded.
std::unique_ptr<mlir::MLIRContext> makeContext();

/// The row of the op table; null for an op that is no builtin.
const OpFacts *factsOf(mlir::Operation *op);

/// "CONV_2D", a custom op's own code, or MLIR's name for any other op.
std::string displayName(mlir::Operation *op);

} // namespace quantlens::ir
