#include "core/ir/Constants.h"
#include "core/ir/Dialects.h"
#include "core/ir/StepLog.h"
#include "core/ir/Steps.h"
#include "core/passes/PassSupport.h"
#include "core/support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/Rewrite/FrozenRewritePatternSet.h>
#include <mlir/Rewrite/PatternApplicator.h>

// MLIR's greedy driver erases dead ops where no hook sees it, and cannot be stopped between two
// rewrites. This one does nothing that is not a step, so any step can be rebuilt by replay.
namespace quantlens::passes {
using namespace mlir;

namespace {

/// "absorb casts" for the class AbsorbCasts.
std::string ruleNameOf(const Pattern &pattern) {
  StringRef name = pattern.getDebugName().split('<').first;
  if (name.contains("::"))
    name = name.rsplit("::").second;
  std::string words = llvm::convertToSnakeFromCamelCase(name);
  std::ranges::replace(words, '_', ' ');
  return words;
}

class Driver : RewriterBase::Listener {
public:
  Driver(func::FuncOp function, RewritePatternSet patterns)
      : function_(function), patterns_(std::move(patterns)), applicator_(patterns_),
        rewriter_(function.getContext()), log_(ir::StepLog::of(function.getContext())) {
    applicator_.applyDefaultCostModel();
    rewriter_.setListener(this);
  }

  void run() {
    // A rewrite can enable one that is no neighbour of it, so sweep until nothing changes.
    for (size_t before = SIZE_MAX; before != changeCount_;) {
      before = changeCount_;
      SmallVector<Operation *> ops;
      function_.getBody().walk([&](Operation *op) { ops.push_back(op); });
      positions_.reserve(ops.size());
      for (Operation *op : llvm::reverse(ops))
        push(op);
      if (before == 0)
        mostChanges_ = 1000 + 100 * worklist_.size();
      drain();
    }
  }

private:
  void drain() {
    const Job &job = Environment::of(function_.getContext()).job;
    while (!worklist_.empty()) {
      Operation *op = worklist_.pop_back_val();
      if (!op)
        continue;
      positions_.erase(op);
      if (isOpTriviallyDead(op)) {
        rewriter_.eraseOp(op);
        continue;
      }
      finishStep("erase dead ops");
      job.throwIfCancelled();
      rewrite(op);
    }
    finishStep("erase dead ops");
  }

  void rewrite(Operation *op) {
    const Location location = op->getLoc();
    // Nobody asks why a cast or a constant was left alone, and there are many.
    explains_ = log_ && !isa<ir::QuantizeLike, ir::DequantizeLike>(op) && ir::isOperator(op);
    auto note = [&](const Pattern &pattern) {
      pattern_ = &pattern;
      return true;
    };
    subject_ = location;
    if (failed(applicator_.matchAndRewrite(op, rewriter_, note)))
      return;
    touched_.insert(touched_.begin(), location);
    finishStep(ruleName());
  }

  const std::string &ruleName() {
    std::string &name = ruleNames_[pattern_];
    if (name.empty())
      name = ruleNameOf(*pattern_);
    return name;
  }

  void finishStep(StringRef rule) {
    if (touched_.empty())
      return;
    if (++changeCount_ > mostChanges_)
      fail("the rewrites of @{0} do not come to an end; the last was '{1}'", function_.getName(),
           rule);
    ir::recordStep(function_.getContext(), rule, touched_);
    touched_.clear();
  }

  void push(Operation *op) {
    if (op && op != function_ && positions_.try_emplace(op, worklist_.size()).second)
      worklist_.push_back(op);
  }

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    notifyOperationModified(op);
  }

  void notifyOperationModified(Operation *op) override {
    touched_.push_back(op->getLoc());
    push(op);
  }

  void notifyOperationErased(Operation *op) override {
    touched_.push_back(op->getLoc());
    // Only an op that loses its last or last but one user can newly be dead or match.
    for (const Value operand : op->getOperands())
      if (operand && !llvm::hasNItemsOrMore(operand.getUses(), 2 + op->getNumOperands()))
        push(operand.getDefiningOp());
    if (const auto found = positions_.find(op); found != positions_.end()) {
      worklist_[found->second] = nullptr;
      positions_.erase(found);
    }
  }

  void notifyMatchFailure(Location, function_ref<void(Diagnostic &)> explain) override {
    if (!explains_)
      return;
    Diagnostic reason(*subject_, DiagnosticSeverity::Remark);
    explain(reason);
    log_->decline(*subject_, ruleName(), reason.str());
  }

  func::FuncOp function_;
  FrozenRewritePatternSet patterns_;
  PatternApplicator applicator_;
  PatternRewriter rewriter_;
  ir::StepLog *log_;
  SmallVector<Operation *> worklist_;
  DenseMap<Operation *, size_t> positions_;
  DenseMap<const Pattern *, std::string> ruleNames_;
  SmallVector<Location> touched_;
  const Pattern *pattern_ = nullptr;
  std::optional<Location> subject_;
  bool explains_ = false;
  size_t changeCount_ = 0;
  size_t mostChanges_ = 0;
};

} // namespace

void applyPatterns(func::FuncOp function, RewritePatternSet patterns) {
  Driver(function, std::move(patterns)).run();
}

} // namespace quantlens::passes
