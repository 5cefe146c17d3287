/// Lays out randomly wired graphs of 50,000 ops, and prints the processor time that each takes, and
/// the longest that a cancel has to wait.

#include "core/drawing/Scene.h"
#include "core/support/Error.h"

#include <llvm/Support/raw_ostream.h>

#include <ctime>
#include <random>
#include <thread>

using namespace quantlens;
using namespace snapshot;

namespace {

struct Wiring {
  const char *name;
  int inputCount;
  /// Each op reads among so many before it.
  int reach;
  bool hasScopes;
};

Snapshot modelOf(const Wiring &wiring, unsigned seed) {
  constexpr Index opCount = 50'000;
  std::mt19937 random(seed);
  Snapshot model{.graphs = std::vector<Graph>(1), .totals = {.ops = opCount}};
  Graph &graph = model.graphs.front();
  for (Index op = 0; op < opCount; ++op) {
    Node node{.id = static_cast<NodeId>(op + 1), .type = "ADD_N", .outputs = {op}};
    if (wiring.hasScopes)
      node.name = formatted("stage{0}/block{1}/add", op / 400, op / 20);
    for (int input = 0; op > 0 && input < wiring.inputCount; ++input) {
      node.inputs.push_back({op - 1 - static_cast<Index>(random() % std::min(op, wiring.reach))});
      graph.tensors[node.inputs.back().tensor].consumers.push_back(op);
    }
    graph.nodes.push_back(std::move(node));
    graph.tensors.push_back({.producer = op});
  }
  return model;
}

double processorMs() {
  return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

double msToCancel(const Snapshot &model, double afterMs) {
  const double start = processorMs();
  std::jthread layout([&](const std::stop_token &stop) {
    try {
      drawing::buildScenes(model, {}, Job(stop, nullptr));
    } catch (const Cancelled &) {
      return;
    }
  });
  // It may also end before.
  for (int waits = 0; processorMs() < start + afterMs && waits < afterMs; ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
  const double asked = processorMs();
  layout.request_stop();
  layout.join();
  return processorMs() - asked;
}

} // namespace

int main() {
  constexpr int cancelCount = 6;
  unsigned seed = 0;
  for (const Wiring &wiring : {Wiring{"near", 2, 6, false},
                               {"tangled", 3, 60, false},
                               {"tangled, in groups", 3, 60, true},
                               {"anywhere", 2, 50'000, false}}) {
    const Snapshot model = modelOf(wiring, ++seed);
    const double start = processorMs();
    drawing::buildScenes(model);
    const double whole = processorMs() - start;
    double longestWait = 0;
    // Each on another graph, since Graphviz is not asked for the same piece twice.
    for (int cancel = 0; cancel < cancelCount; ++cancel)
      longestWait = std::max(
          longestWait, msToCancel(modelOf(wiring, ++seed), whole * (cancel + 0.5) / cancelCount));
    llvm::outs() << formatted("{0}: layout {1:F0} ms, cancel {2:F0} ms\n", wiring.name, whole,
                              longestWait);
  }
}
