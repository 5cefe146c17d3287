#include "core/layout/Nesting.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <array>
#include <tuple>

namespace quantlens::layout {
namespace {

using Kind = Plan::Kind;

Rect extentOf(Size size) {
  return {-size.width / 2, 0, size.width / 2, size.height};
}

/// Deals a diagram's boxes and edges out to the plans of its frames.
class Splitter {
public:
  explicit Splitter(const Diagram &diagram) : diagram_(diagram), homes_(diagram.frames.size() + 1) {
    nesting_.plans.resize(homes_.size());
    std::vector<int> open{0};
    int next = 0;
    for (int box = 0; box < std::ssize(diagram.boxes); ++box) {
      while (open.size() > 1 && diagram.frames[open.back() - 1].end <= box)
        open.pop_back();
      while (next < std::ssize(diagram.frames) && diagram.frames[next].begin == box) {
        ++next;
        homes_[next] = {add(open.back(), {Kind::Frame, next}), open.size()};
        open.push_back(next);
      }
      places_.push_back(add(open.back(), {Kind::Box, box, extentOf(diagram.boxes[box])}));
    }
  }

  Nesting split(const std::vector<bool> &isFar, std::vector<Stub> stubs) {
    for (const auto [edge, isLeftOut] : llvm::zip_equal(diagram_.edges, isFar)) {
      nesting_.ways.emplace_back();
      if (!isLeftOut)
        addWay(edge);
    }
    for (const auto [index, stub] : llvm::enumerate(stubs)) {
      const Place box = places_[stub.box];
      const int tag = add(box.plan, {stub.isIncoming ? Kind::StubAbove : Kind::StubBelow,
                                     static_cast<int>(index), extentOf(diagram_.sizeOfStub(stub))})
                          .part;
      const Edge edge = stub.isIncoming ? Edge{tag, box.part, none} : Edge{box.part, tag, none};
      nesting_.ways.push_back({append(box.plan, {edge})});
    }
    nesting_.stubs = std::move(stubs);
    return std::move(nesting_);
  }

private:
  struct Place {
    int plan = 0;
    int part = 0;
  };

  /// Of a frame.
  struct Home {
    Place place;
    size_t depth = 0;
  };

  Place add(int plan, const Plan::Part &part) {
    std::vector<Plan::Part> &parts = nesting_.plans[plan].parts;
    parts.push_back(part);
    return {plan, static_cast<int>(parts.size()) - 1};
  }

  Nesting::Stretch append(int plan, const Plan::Link &link) {
    std::vector<Plan::Link> &edges = nesting_.plans[plan].edges;
    edges.push_back(link);
    return {plan, static_cast<int>(edges.size()) - 1};
  }

  /// Edges from one port pass a frame's border together.
  int gateFor(int plan, Kind kind, int port) {
    const auto [gate, isNew] = gates_.try_emplace({plan, port});
    if (isNew)
      gate->second =
          add(plan, {kind, none, extentOf({0, kind == Kind::Inlet ? titleHeight : 0})}).part;
    return gate->second;
  }

  Nesting::Stretch shared(int plan, const Plan::Link &link) {
    const auto [stretch, isNew] = stretches_.try_emplace({plan, link.port, link.to});
    if (isNew)
      stretch->second = append(plan, link);
    return stretch->second;
  }

  /// Out of each frame that holds only its source, then into each that holds only its target.
  void addWay(const Edge &edge) {
    const int port = ports_.try_emplace(portKey(edge), ports_.size()).first->second;
    Place from = places_[edge.from];
    Place to = places_[edge.to];
    auto &way = nesting_.ways.back();
    if (from.plan == to.plan) {
      way.push_back(append(from.plan, {{from.part, to.part, port}}));
      return;
    }
    llvm::SmallVector<Nesting::Stretch> inwards;
    Plan::Joint start;
    Plan::Joint end;
    while (from.plan != to.plan) {
      if (homes_[from.plan].depth >= homes_[to.plan].depth) {
        const int outlet = gateFor(from.plan, Kind::Outlet, port);
        way.push_back(shared(from.plan, {{from.part, outlet, port}, start, {}}));
        start.gate = outlet;
        from = homes_[from.plan].place;
      } else {
        const int inlet = gateFor(to.plan, Kind::Inlet, port);
        inwards.push_back(shared(to.plan, {{inlet, to.part, port}, {}, end}));
        end.gate = inlet;
        to = homes_[to.plan].place;
      }
    }
    way.push_back(shared(from.plan, {{from.part, to.part, port}, start, end}));
    llvm::append_range(way, llvm::reverse(inwards));
  }

  const Diagram &diagram_;
  Nesting nesting_;
  std::vector<Place> places_;
  std::vector<Home> homes_;
  llvm::DenseMap<uint64_t, int> ports_;
  llvm::DenseMap<std::pair<int, int>, int> gates_;
  llvm::DenseMap<std::tuple<int, int, int>, Nesting::Stretch> stretches_;
};

/// An edge is far if any of its stretches is.
std::vector<bool> findFarWays(Nesting &nesting, const Job &job) {
  std::vector<std::vector<bool>> areFar(nesting.plans.size());
  std::vector<int> rowSpans(nesting.plans.size());
  for (size_t index = nesting.plans.size(); index-- > 0;) {
    job.throwIfCancelled();
    Plan &plan = nesting.plans[index];
    for (Plan::Part &part : plan.parts)
      if (part.kind == Kind::Frame)
        part.rowSpan = rowSpans[part.index];
    planTiersAndRows(plan);
    rowSpans[index] = depthsOfRows(plan).back();
    areFar[index] = findFarEdges(plan);
  }
  std::vector<bool> isFar;
  isFar.reserve(nesting.ways.size());
  for (const auto &way : nesting.ways)
    isFar.push_back(llvm::any_of(way, [&](auto at) -> bool { return areFar[at.plan][at.edge]; }));
  return isFar;
}

std::vector<Stub> stubsFor(const Diagram &diagram, const std::vector<bool> &isFar) {
  std::vector<Stub> stubs;
  std::vector<std::array<int, 2>> stubsOfBox(diagram.boxes.size(), {none, none});
  for (size_t edge = 0; edge < isFar.size(); ++edge) {
    if (!isFar[edge])
      continue;
    for (const bool isIncoming : {false, true}) {
      const int box = isIncoming ? diagram.edges[edge].to : diagram.edges[edge].from;
      int &stub = stubsOfBox[box][isIncoming ? 1 : 0];
      if (stub == none) {
        stub = static_cast<int>(stubs.size());
        stubs.push_back({.box = box, .isIncoming = isIncoming});
      }
      stubs[stub].edges.push_back(static_cast<int>(edge));
    }
  }
  return stubs;
}

} // namespace

Nesting planNesting(const Diagram &diagram, const Job &job) {
  Nesting whole = Splitter(diagram).split(std::vector<bool>(diagram.edges.size()), {});
  const std::vector<bool> isFar = findFarWays(whole, job);
  std::vector<Stub> stubs = stubsFor(diagram, isFar);
  if (stubs.empty())
    return whole;
  job.throwIfCancelled();
  Nesting drawn = Splitter(diagram).split(isFar, std::move(stubs));
  for (const auto [plan, before] : llvm::zip_equal(drawn.plans, whole.plans)) {
    job.throwIfCancelled();
    plan.tiers = std::move(before.tiers);
    planRows(plan);
  }
  return drawn;
}

} // namespace quantlens::layout
