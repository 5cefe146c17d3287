#pragma once

#include "core/snapshot/ExportSummary.h"

#include <llvm/Support/JSON.h>

#include <map>

namespace quantlens::cli {

/// A model in a few lines, for people and for programs.
class Summary {
public:
  explicit Summary(const snapshot::Snapshot &model);

  void print(llvm::raw_ostream &out) const;
  /// One line for each op, with its id.
  void printOps(llvm::raw_ostream &out) const;
  llvm::json::Array opsToJson() const;
  llvm::json::Object toJson() const;

private:
  const snapshot::Snapshot &model_;
  snapshot::Overview overview_;
  snapshot::Counts chains_;
  std::map<std::string, snapshot::Counts> precisionsByType_;
  /// Tensor names with what is wrong with their quantization.
  std::vector<snapshot::Property> faults_;
};

/// Its `type`, `shape` and, if they are sound, `scales` and `zero_points`.
llvm::json::Object toJson(const snapshot::Tensor &tensor);
llvm::json::Object toJson(const snapshot::Counts &counts);

} // namespace quantlens::cli
