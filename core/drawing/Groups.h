#pragma once

#include "core/snapshot/Folding.h"
#include "core/snapshot/Snapshot.h"
#include "core/support/Job.h"

namespace quantlens::drawing {

/// Two or more ops whose names share a scope, with the casts of their results.
struct Group {
  std::string title;
  /// Its scope, and a number if the graph has that scope more than once. The same in each step.
  std::string path;
  snapshot::Index parent = snapshot::none;
  /// 0 if it has no parent.
  size_t level = 0;
  /// Its stretch of Groups::order.
  int begin = 0;
  int end = 0;
};

/// No path leaves a group and enters it again, so folding never makes a cycle: a scope that other
/// ops interrupt becomes several groups.
struct Groups {
  /// Each before those within it, and in the order of their nodes.
  std::vector<Group> all;
  /// The nodes that have cards, each after its producers.
  std::vector<snapshot::Index> order;
};

Groups findGroups(const snapshot::Graph &graph, const Job &job = {});
/// The nodes that have cards, in no group.
Groups withoutGroups(const snapshot::Graph &graph);

/// By itself, whatever the groups around it are.
bool isFolded(const snapshot::Folding &folding, const Group &group);
void setFolded(snapshot::Folding &folding, const Group &group, bool folds);

} // namespace quantlens::drawing
