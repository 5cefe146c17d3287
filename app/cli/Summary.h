#pragma once

#include "core/snapshot/Snapshot.h"

#include <llvm/Support/JSON.h>

#include <map>

namespace quantlens::cli {

/// A model in a few lines, for people and for programs.
class Summary {
public:
  explicit Summary(const snapshot::Snapshot &model);

  /// "12 ops: 10 int8, 2 casts".
  std::string headline() const;
  void print(llvm::raw_ostream &out) const;
  /// Nothing if there are none.
  void printFlexOps(llvm::raw_ostream &out) const;
  llvm::json::Object toJson() const;

private:
  using Counts = std::map<std::string, size_t>;

  const snapshot::Snapshot &model_;
  /// Casts aside.
  Counts precisions_;
  Counts chains_;
  Counts flexOps_;
  std::map<std::string, Counts> precisionsByType_;
  size_t casts_ = 0;
  /// Tensor names with what is wrong with their quantization.
  std::vector<snapshot::Property> faults_;
};

} // namespace quantlens::cli
