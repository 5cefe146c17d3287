#include "core/snapshot/Differences.h"

#include "core/snapshot/Contrasts.h"

namespace quantlens::snapshot {
namespace {

/// Null for what is not listed by itself.
const Node *listedNode(const Outline::Vertex &vertex) {
  return vertex.node && !vertex.node->castsConstant ? vertex.node : nullptr;
}

void noteCounterparts(const Outline &outline, const std::vector<Index> &partners,
                      const Outline &other, Differences::Half &half) {
  half.counterparts.reserve(outline.size());
  for (Index vertex = 0; vertex < outline.size(); ++vertex) {
    const Index partner = partners[vertex];
    if (!outline[vertex].node)
      half.graphs.push_back(partner == none ? none : other[partner].graph);
    else if (partner != none)
      half.counterparts[outline[vertex].node->id] = other[partner].node->id;
  }
}

} // namespace

std::string_view nameOf(Aspect aspect) {
  constexpr std::array<std::string_view, aspectCount> names = {
      "only_in_a", "only_in_b", "type", "scale", "shape", "options", "weights", "inputs"};
  return names[static_cast<size_t>(aspect)];
}

NodeId Differences::Half::counterpartOf(NodeId node) const {
  const auto found = counterparts.find(node);
  return found == counterparts.end() ? 0 : found->second;
}

std::optional<size_t> Differences::Half::differenceAt(NodeId node) const {
  const auto found = differences.find(node);
  return found == differences.end() ? std::nullopt : std::optional(found->second);
}

Differences::Differences(std::shared_ptr<const Side> left, std::shared_ptr<const Side> right,
                         bool shareIds, const Job &job)
    : left_{std::move(left)}, right_{std::move(right)} {
  job.report("Looking for differences");
  const Outline lefts(*left_.side);
  job.throwIfCancelled();
  const Outline rights(*right_.side);
  const Matching matching = match(lefts, rights, shareIds, job);
  noteCounterparts(lefts, matching.ofLeft, rights, left_);
  noteCounterparts(rights, matching.ofRight, lefts, right_);

  // What only the left has comes after the partner of the last paired vertex before it.
  std::vector<std::vector<Index>> missingAfter(rights.size() + 1);
  for (Index a = 0, place = 0; a < lefts.size(); ++a) {
    if (matching.ofLeft[a] != none)
      place = matching.ofLeft[a];
    else if (!lefts[a].node)
      place = rights.size();
    else if (listedNode(lefts[a]))
      missingAfter[place].push_back(a);
  }

  const auto placeOf = [](const Outline &outline, Index vertex) {
    return vertex == none ? Difference::Place()
                          : Difference::Place{outline[vertex].graph, outline[vertex].node};
  };
  const auto visit = [&](Index a, Index b) {
    job.throwIfCancelled();
    add({placeOf(lefts, a), placeOf(rights, b), {}, contrast(lefts, a, rights, b, matching)});
  };
  for (Index b = 0; b <= rights.size(); ++b) {
    if (b < rights.size() && listedNode(rights[b]))
      visit(matching.ofRight[b], b);
    for (const Index a : missingAfter[b])
      visit(a, none);
  }
}

void Differences::add(Difference difference) {
  if (difference.contrasts.empty()) {
    ++equalCount_;
    return;
  }
  for (const Contrast &contrast : difference.contrasts)
    difference.aspects.set(static_cast<size_t>(contrast.aspect));
  for (size_t aspect = 0; aspect < aspectCount; ++aspect)
    counts_[aspect] += difference.aspects[aspect];
  if (difference.left.node)
    left_.differences[difference.left.node->id] = all_.size();
  if (difference.right.node)
    right_.differences[difference.right.node->id] = all_.size();
  all_.push_back(std::move(difference));
}

} // namespace quantlens::snapshot
