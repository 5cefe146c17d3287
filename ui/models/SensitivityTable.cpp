#include "ui/models/SensitivityTable.h"

#include "core/drawing/Heat.h"
#include "core/drawing/Labels.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "ui/Picture.h"

namespace quantlens::ui {

using namespace snapshot;

SensitivityTable::SensitivityTable() : SortedTable({"Recovers", "Cost", "Ops", "Tensors"}) {
  describeColumns(0, {"What the output's SQNR gains if these ops are widened",
                      "Their share of the model's multiply-accumulates"});
}

void SensitivityTable::setSensitivity(std::shared_ptr<const Sensitivity> sensitivity,
                                      std::shared_ptr<const Picture> picture) {
  reset([&] {
    sensitivity_ = std::move(sensitivity);
    picture_ = std::move(picture);
    regions_.clear();
    if (sensitivity_)
      for (const auto *list : {&sensitivity_->regions, &sensitivity_->layers})
        for (const RegionSensitivity &region : *list)
          regions_.push_back(&region);
    return regions_.size();
  });
}

std::vector<NodeId> SensitivityTable::nodesAt(int row) const {
  std::vector<NodeId> nodes;
  for (const NodeId id : regionAt(row).nodes)
    if (const NodeId shown = picture_->counterpartOf({.id = id}))
      nodes.push_back(shown);
  return nodes;
}

NodeId SensitivityTable::nodeAt(int row) const {
  const std::vector<NodeId> &nodes = regionAt(row).nodes;
  return nodes.size() == 1 ? picture_->counterpartOf({.id = nodes.front()}) : 0;
}

SortedTable::Key SensitivityTable::keyOf(size_t at, int column) const {
  const RegionSensitivity &region = *regions_[at];
  switch (column) {
  case 0: return region.recoveredDb;
  case 1: return region.macShare;
  case 2: return static_cast<double>(region.nodes.size());
  default: return std::string_view(region.title);
  }
}

NodeTable::Cell SensitivityTable::cell(int row, int column) const {
  const RegionSensitivity &region = regionAt(row);
  switch (column) {
  case 0: return {formatted("{0:F2} dB", region.recoveredDb)};
  case 1: return {drawing::formatShare(region.macShare)};
  case 2: {
    const std::vector<NodeId> nodes = nodesAt(row);
    if (nodes.empty())
      return {formatCount(region.nodes.size(), "op")};
    return {drawing::labelOf(*picture_->find(nodes.front())) +
            (region.nodes.size() > 1 ? formatted(" and {0:N} more", region.nodes.size() - 1) : "")};
  }
  default: return {region.title};
  }
}

} // namespace quantlens::ui
