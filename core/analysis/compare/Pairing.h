#pragma once

#include "core/analysis/compare/Network.h"

namespace quantlens::analysis {

/// Which parts of a quantized network stand for which of its reference.
struct Pairing {
  struct Step {
    size_t reference = 0;
    /// Neither op has had arithmetic folded into it that the other lacks.
    bool hasSameConstants = true;
  };

  /// By tensor, for sources: the reference's source with the same values, or noTensor.
  std::vector<TensorId> sources;
  /// By tensor, for the paired results of ops: the step that does the main work. That is the
  /// producer, unless that is an activation or the like which the reference has fused.
  std::vector<size_t> mainSteps;
  /// By main step.
  std::vector<std::optional<Step>> steps;
  /// By step: the reference has it fused, so it is measured together with its main step.
  std::vector<bool> isFused;
};

/// For each of `ports`, the position of its counterpart among `others`: by name, else by shape, in
/// order.
std::vector<std::optional<size_t>> matchPorts(const Network &network,
                                              llvm::ArrayRef<PlainModel::Port> ports,
                                              const Network &other,
                                              llvm::ArrayRef<PlainModel::Port> others);

/// Walks both graphs from their inputs. Names only break ties, since converters change them. Throws
/// an Error if the inputs do not correspond.
Pairing pairByStructure(const Network &reference, const Network &quantized);

} // namespace quantlens::analysis
