#pragma once

#include "core/session/Session.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

namespace quantlens::cli {

/// A scale of 0 marks plain integers.
bool isQuantized(const snapshot::Tensor &tensor);
/// True if some op, other than a cast, works on integers.
bool hasQuantizedOps(const snapshot::Snapshot &model);

class WhyReport {
public:
  struct Answer {
    const snapshot::Tensor *tensor;
    snapshot::Causes causes;
  };

  /// Explains each tensor of that name or, for an empty one, all that are quantized. Throws an
  /// Error that offers similar names, or says that the tensor is not quantized.
  WhyReport(session::Session &session, const std::string &name);

  void print(llvm::raw_ostream &out) const;
  /// As the key "tensors". Built as a whole, the JSON would take many times the model's memory.
  void addTo(llvm::json::OStream &out) const;

private:
  std::shared_ptr<const snapshot::Snapshot> model_;
  std::vector<Answer> answers_;
};

} // namespace quantlens::cli
