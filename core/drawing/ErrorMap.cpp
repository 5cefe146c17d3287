#include "core/drawing/ErrorMap.h"

namespace quantlens::drawing {

using namespace snapshot;

ErrorMap::ErrorMap(std::shared_ptr<const Comparison> comparison)
    : comparison_(std::move(comparison)) {
  for (const LayerError &layer : comparison_->layers) {
    const LayerError *&known = layers_[layer.node];
    if (!known || layer.worstLocalSqnrDb() < known->worstLocalSqnrDb())
      known = &layer;
    if (layer.worstLocalSqnrDb() < (worst_ ? worst_->worstLocalSqnrDb() : highestSqnrDb))
      worst_ = &layer;
  }
  for (const OutputError &output : comparison_->outputs)
    outputs_[output.node] = &output;
}

const LayerError *ErrorMap::layerOf(NodeId node) const {
  const auto found = layers_.find(node);
  return found == layers_.end() ? nullptr : found->second;
}

const OutputError *ErrorMap::outputOf(NodeId node) const {
  const auto found = outputs_.find(node);
  return found == outputs_.end() ? nullptr : found->second;
}

std::optional<double> ErrorMap::localSqnrOf(NodeId node) const {
  const LayerError *layer = layerOf(node);
  if (!layer || (!layer->local && layer->slices.empty()))
    return std::nullopt;
  return layer->worstLocalSqnrDb();
}

} // namespace quantlens::drawing
