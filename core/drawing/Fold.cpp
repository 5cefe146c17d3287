#include "core/drawing/Fold.h"

#include "core/snapshot/Describe.h"
#include "core/support/Text.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <map>

namespace quantlens::drawing {

using namespace snapshot;

namespace {

constexpr double widestList = 220;

/// Nodes, counted by their type.
class Tally {
public:
  /// One with weights says more about a group than any number without.
  void add(llvm::StringRef type, bool hasWeights) {
    ++count_;
    auto &[isLayer, count] = types_[type];
    isLayer |= hasWeights;
    ++count;
  }

  size_t count() const { return count_; }

  /// The most telling types, as many as fit whole.
  std::string list() const {
    auto types = llvm::to_vector(types_);
    std::ranges::sort(types, std::greater(),
                      [](const auto &type) { return std::pair(type.second, type.first); });
    std::string list;
    for (const llvm::StringRef type : llvm::make_first_range(types)) {
      if (list.empty())
        list = elided(type, Card::detailFont, widestList);
      else if (textWidth(list + ", " + type.str(), Card::detailFont) <= widestList)
        list += ", " + type.str();
      else
        return list + ", …";
    }
    return list;
  }

private:
  size_t count_ = 0;
  llvm::MapVector<llvm::StringRef, std::pair<bool, size_t>> types_;
};

std::vector<Index> resultsOf(const Graph &graph, const std::vector<Index> &nodes) {
  const llvm::DenseSet<Index> inside(nodes.begin(), nodes.end());
  std::vector<Index> results;
  for (const Index node : nodes)
    for (const Index output : graph.nodes[node].outputs)
      if (!llvm::all_of(graph.tensors[output].consumers,
                        [&](Index reader) { return inside.contains(reader); }))
        results.push_back(output);
  return results;
}

} // namespace

Fold foldOf(const Graph &graph, const Groups &groups, Index index) {
  const Group &group = groups.all[index];
  std::vector<Index> nodes(groups.order.begin() + group.begin, groups.order.begin() + group.end);
  std::map<Precision, Tally> ops;
  Tally casts;
  bool hasOnlyRanges = true;
  for (const Index at : nodes) {
    const Node &node = graph.nodes[at];
    const auto isWeights = [](const Port &port) { return port.role == "weights"; };
    if (isPill(node))
      casts.add(abbreviationOf(node.kind), false);
    else
      ops[node.precision].add(node.type, std::ranges::any_of(node.inputs, isWeights));
    hasOnlyRanges &= !isCast(node.kind);
  }

  std::vector<Card::Row> rows;
  rows.reserve(ops.size() + 1);
  for (const auto &[precision, tally] : ops)
    rows.push_back({.value = tally.list(),
                    .type = std::to_string(tally.count()) + " × " + std::string(nameOf(precision)),
                    .precision = precision});
  if (casts.count() > 0)
    rows.push_back({.value = casts.list(),
                    .type = formatCount(casts.count(), hasOnlyRanges ? "range" : "cast")});
  const Precision precision =
      std::ranges::max_element(ops, {}, [](const auto &entry) {
        return std::pair(entry.first != Precision::Other, entry.second.count());
      })->first;
  const Card card(graph, group.title, nodes.size() - casts.count(), precision, std::move(rows),
                  resultsOf(graph, nodes));
  return {index, card, precision, std::move(nodes)};
}

} // namespace quantlens::drawing
