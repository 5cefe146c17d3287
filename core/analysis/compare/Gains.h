#pragma once

#include "core/analysis/compare/Pairing.h"
#include "core/exec/BufferPool.h"

#include <unordered_map>

namespace quantlens::analysis {

/// Channel equalisation scales a tensor's channels in one layer's weights and scales them back in a
/// later one's. Such factors are no error, so they are read off the weights and put on the
/// reference's values. A factor that nothing scales back is an error, and is not taken.
class Gains {
public:
  /// None at all.
  explicit Gains(const Network &quantized) : quantized_(quantized) {}
  Gains(const Network &reference, const Network &quantized, const Pairing &pairing);

  /// For a tensor of the quantized network: factors that its values take in turn. Empty for none.
  std::span<const float> of(TensorId id) const;

private:
  const Network &quantized_;
  std::unordered_map<TensorId, std::vector<float>> bySource_;
};

/// `values`, each multiplied or divided by its factor.
exec::Tensor withGains(const exec::Tensor &values, std::span<const float> gains,
                       exec::BufferPool &pool);
exec::Tensor withoutGains(const exec::Tensor &values, std::span<const float> gains,
                          exec::BufferPool &pool);

} // namespace quantlens::analysis
