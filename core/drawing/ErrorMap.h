#pragma once

#include "core/snapshot/Comparison.h"

#include <memory>
#include <unordered_map>

namespace quantlens::drawing {

/// A comparison's figures by node.
class ErrorMap {
public:
  explicit ErrorMap(std::shared_ptr<const snapshot::Comparison> comparison);

  const snapshot::Comparison &comparison() const { return *comparison_; }
  /// Of several results, the worst. Null if the node has no figures.
  const snapshot::LayerError *layerOf(snapshot::NodeId node) const;
  const snapshot::OutputError *outputOf(snapshot::NodeId node) const;
  /// The node's own error, by which it is coloured.
  std::optional<double> localSqnrOf(snapshot::NodeId node) const;
  /// By its own error; null if no layer has any.
  const snapshot::LayerError *worstLayer() const { return worst_; }

private:
  std::shared_ptr<const snapshot::Comparison> comparison_;
  std::unordered_map<snapshot::NodeId, const snapshot::LayerError *> layers_;
  std::unordered_map<snapshot::NodeId, const snapshot::OutputError *> outputs_;
  const snapshot::LayerError *worst_ = nullptr;
};

} // namespace quantlens::drawing
