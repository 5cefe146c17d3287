#pragma once

#include "core/ir/Dialects.h"
#include "core/ir/Types.h"

#include <string>

/// Which ops may become integer ops. Each reason completes "... stays float: ".
namespace quantlens::passes {

/// An operator, other than a cast, that reads or gives float32 values.
bool isFloatOperator(mlir::Operation *op);

/// Whether an operator other than a cast reads a quantized tensor.
bool hasQuantizedOps(mlir::ModuleOp module);

/// Empty unless an option of the op has no effect in its integer kernels.
std::string whyOptionsNeedFloat(mlir::Operation *op);
/// Sets the options and the version that the op's new types call for.
void fitOptionsToTypes(mlir::Operation *op);

/// Empty if the runtime has a kernel for the op with activations of that many bits, or of as many
/// as a rule chose for it.
std::string whyNotQuantizable(mlir::Operation *op, int activationBits);

/// The op's row if `whyNotQuantizable` has no objection, else null.
const ir::OpFacts *constraintsIfQuantizable(mlir::Operation *op, int activationBits);

/// The weight operands that are not left out.
llvm::SmallVector<mlir::OpOperand *> weightsOf(mlir::Operation *op);
/// Whether its kernel reads weights of 4 bits beside activations of that many; 32 for float ones.
bool takesInt4Weights(const ir::OpFacts &facts, int activationBits);
/// Throws an Error unless a pass's option says 8 or 4.
void requireWeightBits(int bits);

/// A PADV2 whose value only serves to lose in a max pool. Any low value will do for that, so it may
/// be quantized even if it is minus infinity.
bool padsForMaxPool(mlir::Operation *op);

/// Empty unless the kernel would refuse, abort on or miscompute these types.
std::string whyKernelRefuses(const ir::OpFacts &facts, mlir::TypeRange operands,
                             mlir::TypeRange results);

/// One warning for each kind of float op and reason, however many ops share it. Ops that are marked
/// to stay float, or whose reason is empty, get none.
void warnAboutFloatOps(mlir::func::FuncOp function,
                       llvm::function_ref<std::string(mlir::Operation *)> reasonFor);

/// So that no pass quantizes it.
void markToStayFloat(mlir::Operation *op);
bool isMarkedToStayFloat(mlir::Operation *op);

/// Warns that the op stays float and marks it, so that no later pass tries or warns again.
void keepFloat(mlir::Operation *op, const std::string &reason);

} // namespace quantlens::passes
