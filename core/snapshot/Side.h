#pragma once

#include "core/snapshot/Snapshot.h"

#include <memory>
#include <unordered_map>

namespace quantlens::snapshot {

/// Enough of a constant to tell whether another has the same values, exactly or but for rounding.
struct Sketch {
  static constexpr size_t mostSamples = 32;

  /// Where a sample lies among the values, in row-major order.
  uint64_t positionOf(size_t sample) const {
    return count <= mostSamples ? sample : sample * count / mostSamples;
  }

  /// Of all values, as they are stored.
  uint64_t digest = 0;
  uint64_t count = 0;
  /// Real values; empty if they cannot be told.
  std::vector<float> samples;
};

/// One of two models, or of two steps, that are held against each other.
struct Side {
  /// Null for a tensor that is no constant, or whose data is absent.
  const Sketch *sketchOf(Index graph, Index tensor) const {
    const auto found = sketches[graph].find(tensor);
    return found == sketches[graph].end() ? nullptr : &found->second;
  }

  std::shared_ptr<const Snapshot> snapshot;
  /// By graph, then by tensor.
  std::vector<std::unordered_map<Index, Sketch>> sketches;
};

} // namespace quantlens::snapshot
