#pragma once

#include "core/drawing/Legend.h"
#include "core/drawing/Scene.h"

#include <memory>
#include <optional>
#include <unordered_map>

namespace quantlens::ui {

struct Location {
  snapshot::Index graph = snapshot::none;
  snapshot::Index node = snapshot::none;
};

/// How far a model is from float32.
enum class Narrowing : uint8_t { None, Float16, IntegerTensors, IntegerOps };

Narrowing narrowingOf(const snapshot::Snapshot &snapshot);

/// The graphs of a snapshot, laid out for one folding.
struct Scenes {
  std::shared_ptr<const snapshot::Snapshot> snapshot;
  snapshot::Folding folding;
  std::vector<drawing::Scene> all;
};

std::shared_ptr<const Scenes> makeScenes(const std::shared_ptr<const snapshot::Snapshot> &snapshot,
                                         const snapshot::Folding &folding, const Job &job);

/// A snapshot with all that is slow to derive from it. Built on the worker, then immutable.
class Picture {
public:
  Picture(std::shared_ptr<const snapshot::Snapshot> snapshot, const Job &job,
          const snapshot::Folding &folding = {});

  const snapshot::Snapshot &snapshot() const { return *snapshot_; }
  /// As the groups were folded when it was made.
  const std::shared_ptr<const Scenes> &scenes() const { return scenes_; }
  const drawing::Legend &legend() const { return legend_; }
  Narrowing narrowing() const { return narrowing_; }

  std::optional<Location> locate(snapshot::NodeId id) const;
  /// Null if there is none.
  const snapshot::Node *find(snapshot::NodeId id) const;
  /// What stands here for a node of another step: the node itself, one derived from it, or the one
  /// that it was derived from. 0 if there is none.
  snapshot::NodeId counterpartOf(const snapshot::Node &other) const;
  /// The node beside the gap that a removed one left; 0 if there is none.
  snapshot::NodeId neighbourOfRemoved(snapshot::NodeId id) const;
  const std::vector<snapshot::NodeId> &callersOf(snapshot::Index graph) const {
    return callers_[graph];
  }
  /// Whether `id` has left a graph that is still here, as a lifted op has.
  bool hasLeft(snapshot::NodeId id, const snapshot::Graph &earlier) const;

private:
  std::shared_ptr<const snapshot::Snapshot> snapshot_;
  std::shared_ptr<const Scenes> scenes_;
  drawing::Legend legend_;
  Narrowing narrowing_;
  std::unordered_map<snapshot::NodeId, Location> locations_;
  std::unordered_map<snapshot::NodeId, snapshot::NodeId> derivedFrom_;
  std::unordered_map<snapshot::NodeId, snapshot::NodeId> neighbours_;
  std::vector<std::vector<snapshot::NodeId>> callers_;
};

} // namespace quantlens::ui
