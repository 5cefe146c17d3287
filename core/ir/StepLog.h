#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringSet.h>
#include <mlir/IR/Location.h>

#include <exception>
#include <vector>

namespace quantlens::ir {

/// One rewrite, or one worklist item of propagation.
struct SmallStep {
  llvm::StringRef rule;
  /// Op ids.
  llvm::SmallVector<uint32_t, 4> touched;
  /// How many events the propagation trace had once it was done.
  size_t traceSize = 0;
  /// It changed propagation's states and left the IR alone.
  bool isWorklistItem = false;
};

/// A pattern that looked at an op and left it.
struct Decline {
  uint32_t op = 0;
  llvm::StringRef rule;
  llvm::StringRef reason;
};

/// Ends a replay that has done all the steps that were asked for.
class StepLimitReached : public std::exception {};

/// The small steps of one run of a pipeline.
struct StepLog {
  std::vector<SmallStep> steps;
  /// In order; a rule may decline an op several times.
  std::vector<Decline> declines;
  size_t limit = SIZE_MAX;
  /// Propagation keeps this up to date.
  size_t traceSize = 0;
  /// Owns the rules' names and reasons, of which there are few.
  llvm::StringSet<> texts;

  bool isAtLimit() const { return steps.size() >= limit; }
  /// Throws StepLimitReached if this is the last step that was asked for.
  void add(llvm::StringRef rule, llvm::ArrayRef<mlir::Location> touched,
           bool isWorklistItem = false);
  void decline(mlir::Location op, llvm::StringRef rule, llvm::StringRef reason);

  /// Null unless the owner of the context, which must be single-threaded, has set one.
  static StepLog *&of(mlir::MLIRContext *context);
};

} // namespace quantlens::ir
