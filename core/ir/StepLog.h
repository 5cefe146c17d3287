#pragma once

#include <llvm/ADT/SmallVector.h>
#include <mlir/IR/Location.h>

#include <exception>
#include <map>
#include <string>
#include <vector>

namespace quantlens::ir {

/// One rewrite, or one worklist item of propagation.
struct SmallStep {
  std::string rule;
  /// Op ids.
  llvm::SmallVector<uint32_t, 2> touched;
  /// How many events the propagation trace had once it was done.
  size_t traceSize = 0;
  /// It changed propagation's states and left the IR alone.
  bool isWorklistItem = false;
};

/// A pattern that looked at an op and left it.
struct Decline {
  std::string rule;
  std::string reason;
};

/// Ends a replay that has done all the steps that were asked for.
class StepLimitReached : public std::exception {};

/// The small steps of one run of a pipeline.
struct StepLog {
  std::vector<SmallStep> steps;
  /// By op id; for each rule, its last reason.
  std::map<uint32_t, std::vector<Decline>> declines;
  size_t limit = SIZE_MAX;
  /// Propagation keeps this up to date.
  size_t traceSize = 0;

  bool isAtLimit() const { return steps.size() >= limit; }
  /// Throws StepLimitReached if this is the last step that was asked for.
  void add(llvm::StringRef rule, llvm::ArrayRef<mlir::Location> touched,
           bool isWorklistItem = false);
  void decline(mlir::Location op, llvm::StringRef rule, std::string reason);

  /// Null unless the owner of the context, which must be single-threaded, has set one.
  static StepLog *&of(mlir::MLIRContext *context);
};

} // namespace quantlens::ir
