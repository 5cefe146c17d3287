#include "core/drawing/Groups.h"

#include "core/drawing/Card.h"
#include "core/drawing/Runs.h"
#include "core/drawing/Scopes.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>

namespace quantlens::drawing {

using namespace snapshot;

namespace {

constexpr size_t fewestOps = 2;
constexpr int unlabelled = LabelledGraph::unlabelled;

/// Groups are found among ops, inputs and outputs alone, so the casts that a step adds between them
/// change nothing.
class GroupFinder {
public:
  GroupFinder(const Graph &graph, const Job &job) : graph_(graph), job_(job) {}

  Groups find() {
    addMembers();
    placeLooseEnds();
    preferSecondNames();
    if (llvm::none_of(scopes_, [](const Known &known) { return known.opCount >= fewestOps; }))
      return withoutGroups(graph_);
    arrange(llvm::to_vector(llvm::seq<int>(static_cast<int>(members_.size()))), none);
    for (const auto [group, scope] : llvm::zip_equal(groups_.all, scopeOfGroup_)) {
      Known &known = scopes_[scope];
      const std::string number = std::to_string(++known.groupsNamed);
      group.title =
          titleOfScope(known.scope.path) + (known.groupCount > 1 ? " (" + number + ")" : "");
      group.path = known.scope.path.str() + (known.groupsNamed > 1 ? ";" + number : "");
    }
    return groups_.all.empty() ? withoutGroups(graph_) : std::move(groups_);
  }

private:
  /// Positions in `scopes_`, the outermost first.
  using Path = llvm::SmallVector<int, 4>;

  struct Known {
    Scope scope;
    /// Of those whose first name lies in it.
    size_t opCount = 0;
    int groupCount = 0;
    int groupsNamed = 0;
  };

  struct Member {
    /// The node, and the casts of its results.
    llvm::SmallVector<Index, 2> nodes;
    llvm::SmallVector<int, 2> targets;
    Path path;
    Path secondPath;
    /// An op that reads nothing but constants.
    bool isSource = false;
    /// The part of `path` that lies within the group at hand starts here.
    size_t depth = 0;
    /// Its position among the members at hand, if it is one of them.
    int vertex = 0;

    int scope() const { return depth < path.size() ? path[depth] : none; }
  };

  Path pathOf(const Scopes &scopes) {
    Path path;
    for (const Scope &scope : scopes) {
      const auto [found, isNew] = scopeOfPath_.try_emplace(scope.path, scopes_.size());
      if (isNew)
        scopes_.push_back({scope});
      scopes_[found->second].scope.isGuessed &= scope.isGuessed;
      path.push_back(found->second);
    }
    return path;
  }

  void addMembers() {
    std::vector<int> memberOfNode(graph_.nodes.size(), none);
    for (const auto [index, node] : llvm::enumerate(graph_.nodes)) {
      job_.throwIfCancelled();
      if (isDrawnInside(graph_, node))
        continue;
      llvm::SmallVector<int, 4> sources;
      for (const Port &port : node.inputs)
        if (const Index producer =
                port.tensor == none ? none : graph_.tensors[port.tensor].producer;
            producer != none && memberOfNode[producer] != none)
          sources.push_back(memberOfNode[producer]);
      const bool follows = isPill(node) && sources.size() == 1;
      memberOfNode[index] = follows ? sources.front() : static_cast<int>(members_.size());
      if (!follows)
        addMember(node, sources);
      members_[memberOfNode[index]].nodes.push_back(static_cast<Index>(index));
    }
  }

  void addMember(const Node &node, llvm::ArrayRef<int> sources) {
    for (const int source : sources)
      members_[source].targets.push_back(static_cast<int>(members_.size()));
    Member &member = members_.emplace_back();
    if (node.kind != NodeKind::Op)
      return;
    ++opCount_;
    const auto [first, second] = scopesIn(node.name);
    member.path = pathOf(first);
    member.secondPath = pathOf(second);
    member.isSource = sources.empty();
    if (node.outputs.empty() && !sources.empty())
      takeScopes(member, members_[std::ranges::max(sources)]);
  }

  static void takeScopes(Member &member, const Member &neighbour) {
    member.path = neighbour.path;
    member.secondPath = neighbour.secondPath;
  }

  /// A variable's handle is named for the variable, and its assignment not at all. Both belong
  /// where the values are, or their edges would run around the whole model.
  void placeLooseEnds() {
    for (Member &member : members_) {
      if (member.isSource && !member.targets.empty())
        takeScopes(member, members_[member.targets.front()]);
      for (const int scope : member.path)
        ++scopes_[scope].opCount;
    }
  }

  /// A convolution goes by the name of its activation, which may lie in no block. Its second name
  /// counts if that leads further, to a scope that a neighbour is in too.
  void preferSecondNames() {
    std::vector<bool> prefers(members_.size());
    const auto consider = [&](int index, const Member &neighbour) {
      const Member &member = members_[index];
      const auto [own, other] = std::ranges::mismatch(member.path, member.secondPath);
      const auto isShared = [&](int scope) { return scopes_[scope].opCount >= fewestOps; };
      if (other != member.secondPath.end() && isShared(*other) &&
          (own == member.path.end() || !isShared(*own)) &&
          (llvm::is_contained(neighbour.path, *other) ||
           llvm::is_contained(neighbour.secondPath, *other)))
        prefers[index] = true;
    };
    for (int index = 0; index < std::ssize(members_); ++index)
      for (const int target : members_[index].targets) {
        consider(index, members_[target]);
        consider(target, members_[index]);
      }
    for (size_t index = 0; index < members_.size(); ++index)
      if (prefers[index])
        members_[index].path = members_[index].secondPath;
  }

  /// The members at hand, labelled by their next scope.
  struct Level {
    LabelledGraph graph;
    /// For each label.
    std::vector<int> scopes;
    std::vector<size_t> sizes;
    std::vector<Run> runs;
  };

  Level levelOf(llvm::ArrayRef<int> members) {
    Level level;
    llvm::DenseMap<int, size_t> counts;
    for (const auto [vertex, index] : llvm::enumerate(members)) {
      members_[index].vertex = static_cast<int>(vertex);
      ++counts[members_[index].scope()];
    }
    llvm::DenseMap<int, int> labels;
    for (const int index : members) {
      auto &targets = level.graph.targets.emplace_back();
      for (const int target : members_[index].targets)
        if (const size_t vertex = members_[target].vertex;
            vertex < members.size() && members[vertex] == target)
          targets.push_back(static_cast<int>(vertex));
      const int scope = members_[index].scope();
      const bool isShared = scope != none && counts[scope] >= fewestOps;
      if (isShared && labels.try_emplace(scope, level.graph.labelCount).second) {
        ++level.graph.labelCount;
        level.scopes.push_back(scope);
        level.sizes.push_back(counts[scope]);
      }
      level.graph.labels.push_back(isShared ? labels[scope] : unlabelled);
    }
    return level;
  }

  /// Members of the scopes for which `isVoid` holds go on to their next one. Returns whether any
  /// did.
  bool skipScopes(llvm::ArrayRef<int> members, const Level &level, auto isVoid) {
    bool hasSkipped = false;
    for (const auto [index, label] : llvm::zip_equal(members, level.graph.labels))
      if (label != unlabelled && members_[index].scope() == level.scopes[label] && isVoid(label)) {
        ++members_[index].depth;
        hasSkipped = true;
      }
    return hasSkipped;
  }

  /// A scope makes no group if it holds all members, or nearly the whole model. Nor does one that
  /// was guessed from names which turn out to be scattered.
  Level settledLevelOf(llvm::ArrayRef<int> members, bool isTop) {
    while (true) {
      job_.throwIfCancelled();
      Level level = levelOf(members);
      closeGaps(level.graph);
      const auto holdsAll = [&](int label) {
        const size_t percent = 100 * level.sizes[label] / (isTop ? opCount_ : members.size());
        return percent >= (!isTop ? 100 : level.scopes.size() == 1 ? 60 : 85);
      };
      if (skipScopes(members, level, holdsAll))
        continue;
      level.runs = cutIntoRuns(level.graph);
      std::vector<size_t> longestRuns(level.scopes.size());
      for (const Run &run : level.runs)
        if (const int label = level.graph.labels[run.front()]; label != unlabelled)
          longestRuns[label] = std::max(longestRuns[label], run.size());
      const auto isVoid = [&](int label) {
        const bool isScattered = 3 * longestRuns[label] < 2 * level.sizes[label];
        return longestRuns[label] == members.size() ||
               (isScattered && scopes_[level.scopes[label]].scope.isGuessed);
      };
      if (!skipScopes(members, level, isVoid))
        return level;
    }
  }

  void arrange(llvm::ArrayRef<int> members, Index parent) {
    const Level level = settledLevelOf(members, parent == none);
    for (Run run : level.runs) {
      const int label = level.graph.labels[run.front()];
      for (int &vertex : run)
        vertex = members[vertex];
      const auto isNamed = [&](int index) {
        return members_[index].scope() == level.scopes[label];
      };
      if (label != unlabelled && std::cmp_greater_equal(llvm::count_if(run, isNamed), fewestOps))
        addGroup(run, level.scopes[label], parent);
      else
        for (const int index : run)
          llvm::append_range(groups_.order, members_[index].nodes);
    }
  }

  void addGroup(llvm::ArrayRef<int> members, int scope, Index parent) {
    for (const int index : members) {
      Member &member = members_[index];
      member.depth = member.scope() == scope ? member.depth + 1 : member.path.size();
    }
    const auto group = static_cast<Index>(groups_.all.size());
    groups_.all.push_back({.parent = parent,
                           .level = parent == none ? 0 : groups_.all[parent].level + 1,
                           .begin = static_cast<int>(groups_.order.size())});
    scopeOfGroup_.push_back(scope);
    ++scopes_[scope].groupCount;
    arrange(members, group);
    groups_.all[group].end = static_cast<int>(groups_.order.size());
  }

  const Graph &graph_;
  const Job &job_;
  std::vector<Known> scopes_;
  llvm::DenseMap<llvm::StringRef, int> scopeOfPath_;
  std::vector<Member> members_;
  size_t opCount_ = 0;
  Groups groups_;
  std::vector<int> scopeOfGroup_;
};

bool isBelowOpenLevels(const Folding &folding, const Group &group) {
  return folding.openLevels && group.level >= *folding.openLevels;
}

} // namespace

Groups findGroups(const Graph &graph, const Job &job) {
  return GroupFinder(graph, job).find();
}

Groups withoutGroups(const Graph &graph) {
  Groups groups;
  for (Index node = 0; node < std::ssize(graph.nodes); ++node)
    if (!isDrawnInside(graph, graph.nodes[node]))
      groups.order.push_back(node);
  return groups;
}

bool isFolded(const Folding &folding, const Group &group) {
  return folding.folded.contains(group.path) ||
         (isBelowOpenLevels(folding, group) && !folding.unfolded.contains(group.path));
}

void setFolded(Folding &folding, const Group &group, bool folds) {
  folding.folded.erase(group.path);
  folding.unfolded.erase(group.path);
  if (folds != isBelowOpenLevels(folding, group))
    (folds ? folding.folded : folding.unfolded).insert(group.path);
}

} // namespace quantlens::drawing
