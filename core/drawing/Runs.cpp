#include "core/drawing/Runs.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>
#include <queue>

namespace quantlens::drawing {
namespace {

constexpr int unlabelled = LabelledGraph::unlabelled;
constexpr int longestGap = 3;

class RunCutter {
public:
  explicit RunCutter(const LabelledGraph &graph)
      : graph_(graph), waiting_(graph.labels.size()), units_(graph.labelCount) {
    for (const int label : graph.labels) {
      unitOf_.push_back(label == unlabelled ? static_cast<int>(units_.size()) : label);
      if (label == unlabelled)
        units_.emplace_back();
    }
    for (int vertex = 0; vertex < std::ssize(unitOf_); ++vertex) {
      units_[unitOf_[vertex]].last = vertex;
      for (const int target : graph.targets[vertex]) {
        ++waiting_[target];
        units_[unitOf_[target]].waiting += unitOf_[target] != unitOf_[vertex];
      }
      if (waiting_[vertex] == 0)
        units_[unitOf_[vertex]].ready.push_back(vertex);
    }
    for (const Unit &unit : units_)
      if (unit.waiting == 0 && !unit.ready.empty())
        whole_.push(unit.last);
  }

  std::vector<Run> cut() {
    // Where all that is left waits, the vertex with the longest way before it cannot.
    for (const int vertex : highestFirst()) {
      while (!whole_.empty()) {
        const int last = whole_.top();
        whole_.pop();
        takeRunOf(unitOf_[last]);
      }
      if (waiting_[vertex] == 0)
        takeRunOf(unitOf_[vertex]);
    }
    return std::move(runs_);
  }

private:
  /// The vertices of a label, or one that has none.
  struct Unit {
    /// For edges from other units.
    int waiting = 0;
    int last = 0;
    Run ready;
  };

  static constexpr int taken = -1;

  std::vector<int> highestFirst() const {
    std::vector<int> heights(unitOf_.size());
    for (size_t vertex = heights.size(); vertex-- > 0;)
      for (const int target : graph_.targets[vertex])
        heights[vertex] = std::max(heights[vertex], heights[target] + 1);
    std::vector<int> order(heights.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int vertex) { return std::pair(-heights[vertex], vertex); });
    return order;
  }

  /// As much of the unit as waits for no other.
  void takeRunOf(int index) {
    Run run;
    while (!units_[index].ready.empty()) {
      run.push_back(units_[index].ready.pop_back_val());
      waiting_[run.back()] = taken;
      for (const int target : graph_.targets[run.back()]) {
        Unit &unit = units_[unitOf_[target]];
        if (--waiting_[target] == 0)
          unit.ready.push_back(target);
        if (unitOf_[target] != index && --unit.waiting == 0)
          whole_.push(unit.last);
      }
    }
    std::ranges::sort(run);
    runs_.push_back(std::move(run));
  }

  const LabelledGraph &graph_;
  /// For each vertex, the edges into it whose sources are still to be taken.
  std::vector<int> waiting_;
  std::vector<int> unitOf_;
  std::vector<Unit> units_;
  /// The last vertices of the units that can be taken to their end.
  std::priority_queue<int, std::vector<int>, std::greater<>> whole_;
  std::vector<Run> runs_;
};

} // namespace

void closeGaps(LabelledGraph &graph) {
  struct Nearest {
    int label = unlabelled;
    int distance = longestGap + 1;
  };
  std::vector<Nearest> above(graph.labels.size());
  for (const auto [nearest, label] : llvm::zip_equal(above, graph.labels))
    if (label != unlabelled)
      nearest = {label, 0};
  std::vector<Nearest> below = above;
  const auto pass = [](const Nearest &from, Nearest &to) {
    if (from.distance + 1 < to.distance)
      to = {from.label, from.distance + 1};
  };
  for (size_t vertex = 0; vertex < above.size(); ++vertex)
    for (const int target : graph.targets[vertex])
      pass(above[vertex], above[target]);
  for (size_t vertex = below.size(); vertex-- > 0;)
    for (const int target : graph.targets[vertex])
      pass(below[target], below[vertex]);
  for (const auto [label, up, down] : llvm::zip_equal(graph.labels, above, below))
    if (up.label == down.label && up.distance + down.distance <= longestGap + 1)
      label = up.label;
}

std::vector<Run> cutIntoRuns(const LabelledGraph &graph) {
  return RunCutter(graph).cut();
}

} // namespace quantlens::drawing
