#pragma once

#include "core/passes/lowering/Draft.h"
#include "core/passes/lowering/LoweringPasses.h"

/// What the passes that merge builtins share.
namespace quantlens::passes::lowering {

/// A pattern for one builtin with one result. It may decline by an Error until it edits the graph.
class BuiltinPattern : public mlir::RewritePattern {
public:
  BuiltinPattern(mlir::MLIRContext *context, llvm::StringRef builtin, TensorNamer &namer)
      : RewritePattern("tfl." + builtin.lower(), /*benefit=*/1, context), namer(namer) {}

  llvm::LogicalResult matchAndRewrite(mlir::Operation *op,
                                      mlir::PatternRewriter &rewriter) const final {
    if (op->getNumOperands() == 0 || op->getNumResults() != 1 ||
        !llvm::all_of(llvm::concat<mlir::Type>(op->getOperandTypes(), op->getResultTypes()),
                      llvm::IsaPred<mlir::TensorType>))
      return rewriter.notifyMatchFailure(op, "it is malformed");
    try {
      return rewrite(op, rewriter);
    } catch (const std::exception &reason) {
      return rewriter.notifyMatchFailure(op, reason.what());
    }
  }

protected:
  virtual llvm::LogicalResult rewrite(mlir::Operation *op,
                                      mlir::PatternRewriter &rewriter) const = 0;

  TensorNamer &namer;
};

/// The patterns of one pass over one function.
class Fusions {
public:
  explicit Fusions(mlir::func::FuncOp function)
      : function_(function), namer_(function), patterns_(function.getContext()) {}

  template <typename Pattern>
  Fusions &add(std::initializer_list<llvm::StringRef> builtins) {
    for (const llvm::StringRef builtin : builtins)
      patterns_.add<Pattern>(function_.getContext(), builtin, namer_);
    return *this;
  }

  llvm::LogicalResult apply(bool loweredOnly) {
    if (function_.isExternal() || (loweredOnly && !function_->hasAttr(loweredMark)))
      return llvm::success();
    return runGuarded(function_, [&] { applyPatterns(function_, std::move(patterns_)); });
  }

private:
  mlir::func::FuncOp function_;
  TensorNamer namer_;
  mlir::RewritePatternSet patterns_;
};

/// The op that computes `value` for its one user alone, also through one reshape; else null.
inline mlir::Operation *soleProducerOf(mlir::Value value) {
  mlir::Operation *op = value.hasOneUse() ? value.getDefiningOp() : nullptr;
  const llvm::StringRef builtin = builtinOf(op);
  if ((builtin == "RESHAPE" || builtin == "SQUEEZE") && op->getNumOperands() > 0)
    op = op->getOperand(0).hasOneUse() ? op->getOperand(0).getDefiningOp() : nullptr;
  return op && op->getNumResults() == 1 ? op : nullptr;
}

/// Drops `op`, whose work the op that gives `input` has taken on.
inline void absorb(mlir::RewriterBase &rewriter, mlir::Operation *op, mlir::Value input) {
  handOnName(op->getResult(0), input);
  replaceOp(rewriter, op, input);
}

} // namespace quantlens::passes::lowering
