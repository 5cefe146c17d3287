#pragma once

#include "core/tuning/Network.h"

#include <llvm/ADT/IntEqClasses.h>

namespace quantlens::tuning {

/// Which channels can be multiplied by a positive gain without changing the model's outputs. The
/// channels of one class must get the same gain; the weights before and after them absorb it.
class ChannelClasses {
public:
  /// The class of all channels that must stay as they are.
  static constexpr size_t pinned = 0;

  explicit ChannelClasses(const Network &network);

  size_t size() const { return classes_.getNumClasses(); }
  /// Along the last axis.
  size_t classOf(TensorId tensor, int64_t channel) const {
    return isTracked(tensor) ? classes_[firsts_[tensor] + channel] : pinned;
  }
  /// False if all its channels are pinned from the start.
  bool isTracked(TensorId tensor) const { return tensor != exec::noTensor && firsts_[tensor] != 0; }

private:
  unsigned nodeOf(TensorId tensor, int64_t channel) const;
  bool isFree(TensorId tensor) const;
  void pin(TensorId tensor);
  void pinAll(const exec::Op &op);
  /// Joins the channels of `part` with those of `whole` from `first` on.
  void link(TensorId part, TensorId whole, int64_t first = 0);
  /// Each returns false, and does nothing, if gains cannot pass the op.
  bool linkAcross(size_t index);
  bool linkReshaped(TensorId input, TensorId output);
  bool linkPieces(llvm::ArrayRef<TensorId> pieces, TensorId whole);
  bool linkProduct(const exec::Op &op);
  std::optional<exec::Shape> integersOf(const exec::Op &op, size_t operand) const;

  const Network &network_;
  /// By tensor: the node of its first channel, or 0.
  std::vector<unsigned> firsts_;
  llvm::IntEqClasses classes_;
};

/// It clamps its result to 0 to 6, so a gain is safe only while the result stays below that.
bool clampsAtSix(const exec::Op &op);

} // namespace quantlens::tuning
