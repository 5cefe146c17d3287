#pragma once

#include "core/analysis/compare/Shortcuts.h"

namespace quantlens::analysis {

/// What should have come and what came, as real values.
struct Values {
  exec::Tensor wanted;
  exec::Tensor got;
};

/// Runs both networks side by side on one thread, so that each tensor is measured while it is in
/// cache and is then let go.
class Lockstep {
public:
  /// Sees a layer's position in the list, and its values when both networks run from their inputs.
  /// Those that came are as the tensor stores them, which is a quarter as much to read.
  using Visitor = llvm::function_ref<void(size_t layer, const Values &)>;

  Lockstep(const Pair &pair, const PairShortcuts &shortcuts, const Job &job);

  /// `inputs` are the real values of the quantized network's. Returns those of the pair's outputs,
  /// with no tensors for one that has no counterpart.
  std::vector<Values> run(const std::vector<exec::Tensor> &inputs, Visitor visit);

  /// While it is visited: the values of a layer with a region, when it and its counterpart both get
  /// the reference's inputs as the layer stores them.
  Values runAlone(const Layer &layer);

  exec::BufferPool &pool() { return pool_; }

private:
  /// One of the reference's tensors, kept until the last layer that needs it has been visited.
  struct Held {
    exec::Tensor value;
    size_t uses = 0;
    size_t usesLeft = 0;
  };

  void forEachNeed(const Layer &layer, llvm::function_ref<void(TensorId)> visit) const;
  void hold(TensorId id);
  /// Runs the reference as far as it must to give the tensor.
  void reach(TensorId id);
  void runReferenceStep();
  void visitLayersOf(llvm::ArrayRef<TensorId> results, Visitor visit);
  void runRegion(const Region &region);
  void releaseRegion();
  /// In the quantized network's terms.
  exec::Tensor cleanValuesOf(Link link);

  const Pair &pair_;
  exec::BufferPool pool_;
  exec::Interpreter reference_;
  exec::Interpreter quantized_;
  exec::Interpreter referenceAlone_;
  exec::Interpreter quantizedAlone_;
  bool hasShortcuts_;
  Route referenceRoute_;
  Route quantizedRoute_;
  /// By the reference's tensor, and by the quantized network's.
  std::vector<Held> held_;
  std::vector<std::optional<size_t>> layerOf_;
  size_t referenceStepsDone_ = 0;
  /// Its tensors are kept, so that an op with many results runs alone only once.
  const Region *lastRegion_ = nullptr;
};

} // namespace quantlens::analysis
