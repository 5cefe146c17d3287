#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace quantlens::ir {

/// Makes the function's type say what its arguments and its return now have.
inline void updateFunctionType(mlir::func::FuncOp function) {
  mlir::Block &body = function.front();
  function.setType(mlir::FunctionType::get(function.getContext(), body.getArgumentTypes(),
                                           body.getTerminator()->getOperandTypes()));
}

} // namespace quantlens::ir
