#include "core/layout/Layout.h"

#include "core/layout/Columns.h"
#include "core/layout/Nesting.h"
#include "core/layout/Order.h"
#include "core/layout/Routes.h"
#include "core/layout/Spine.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace quantlens::layout {
namespace {

using Kind = Plan::Kind;

constexpr double framePadding = 12;

Rect moved(const Rect &rect, Point by) {
  return {rect.left + by.x, rect.top + by.y, rect.right + by.x, rect.bottom + by.y};
}

/// Orders the plans from the outside in, so that each frame's gates suit what lies around it, and
/// places them from the inside out, so that each frame's size is known.
class Arranger {
public:
  Arranger(const Diagram &diagram, const Job &job)
      : diagram_(diagram), job_(job), nesting_(planNesting(diagram, job)),
        sheets_(nesting_.plans.size()), effort_(diagram.effort) {}

  Layout arrange() {
    order(0, {});
    for (size_t plan = sheets_.size(); plan-- > 0;)
      place(plan);
    Layout layout{.boxes = std::vector<Rect>(diagram_.boxes.size()),
                  .stubs = std::move(nesting_.stubs),
                  .frames = std::vector<PlacedFrame>(diagram_.frames.size()),
                  .bounds = sheets_.front().extent};
    for (size_t plan = 0; plan < sheets_.size(); ++plan)
      collect(plan, layout);
    for (size_t way = 0; way < nesting_.ways.size(); ++way) {
      job_.throwIfCancelled();
      if (way < diagram_.edges.size())
        layout.routes.push_back(routeAlong(way));
      else
        layout.stubs[way - diagram_.edges.size()].route = routeAlong(way);
    }
    return layout;
  }

private:
  /// What becomes of one plan. All but the origin is measured from the top of its spine.
  struct Sheet {
    Grid grid;
    /// Of each slot in its row.
    std::vector<int> positions;
    std::vector<Band> bands;
    std::vector<Route> routes;
    Rect extent;
    Point origin;
  };

  void order(int index, const GateOrder &gates) {
    job_.report("Laying out the graph", index, sheets_.size() - 1);
    const Plan &plan = nesting_.plans[index];
    Sheet &sheet = sheets_[index];
    sheet.grid = makeGrid(plan);
    orderRows(sheet.grid, gates, effort_, job_);
    sheet.positions.resize(sheet.grid.slots.size());
    for (const Grid::Links &row : sheet.grid.rows)
      for (const auto [position, slot] : llvm::enumerate(row))
        sheet.positions[slot] = static_cast<int>(position);

    llvm::DenseMap<int, std::vector<int>> edgesAtFrame;
    for (int edge = 0; edge < std::ssize(plan.edges); ++edge)
      for (const int part : {plan.edges[edge].from, plan.edges[edge].to})
        if (plan.parts[part].kind == Kind::Frame)
          edgesAtFrame[part].push_back(edge);
    for (int part = 0; part < std::ssize(plan.parts); ++part)
      if (plan.parts[part].kind == Kind::Frame)
        order(plan.parts[part].index, gatesOf(index, part, edgesAtFrame.lookup(part)));
  }

  /// In the order in which `edges` reach and leave the frame. The frames above it have theirs.
  GateOrder gatesOf(int index, int frame, const std::vector<int> &edges) const {
    const Plan &plan = nesting_.plans[index];
    const Sheet &sheet = sheets_[index];
    llvm::SmallMapVector<int, std::pair<int, int>, 4> inlets;
    llvm::SmallMapVector<int, std::pair<int, int>, 4> outlets;
    for (const int edge : edges) {
      const Plan::Link &link = plan.edges[edge];
      if (link.from == frame) {
        outlets.insert({link.start.gate, {sheet.positions[sheet.grid.firstSlots[edge]], 0}});
        continue;
      }
      const int left = link.start.gate == none
                           ? 0
                           : sheets_[plan.parts[link.from].index].positions[link.start.gate];
      inlets.insert({link.end.gate, {sheet.positions[sheet.grid.lastSlots[edge]], left}});
    }
    const auto sorted = [](auto &gates) {
      auto all = gates.takeVector();
      std::ranges::sort(all, {},
                        [](const auto &gate) { return std::pair(gate.second, gate.first); });
      return llvm::to_vector_of<int, 4>(llvm::make_first_range(all));
    };
    return {sorted(inlets), sorted(outlets)};
  }

  void place(size_t index) {
    job_.throwIfCancelled();
    Plan &plan = nesting_.plans[index];
    Sheet &sheet = sheets_[index];
    for (const auto [part, slot] : llvm::zip_first(plan.parts, sheet.grid.slots)) {
      if (part.kind == Kind::Frame)
        part.extent = sheets_[part.index].extent;
      slot.extent = part.extent;
    }
    const auto locate = [&](Plan::Joint &joint, int part) {
      if (joint.gate != none)
        joint.shift = sheets_[plan.parts[part].index].grid.slots[joint.gate].x;
    };
    for (Plan::Link &link : plan.edges) {
      locate(link.start, link.from);
      locate(link.end, link.to);
    }
    placeColumns(sheet.grid, findSpine(sheet.grid));
    job_.throwIfCancelled();
    sheet.bands = stackRows(plan, sheet.grid);
    sheet.routes = routeEdges(plan, sheet.grid, sheet.bands);
    for (const Grid::Slot &slot : sheet.grid.slots)
      sheet.extent = sheet.extent.united(moved(slot.extent, {slot.x, sheet.bands[slot.row].top}));
    if (index > 0)
      addBorder(plan, sheet, std::ceil(diagram_.frames[index - 1].titleWidth));
  }

  /// The title stands in the top left corner, clear of the edges that enter.
  static void addBorder(const Plan &plan, Sheet &sheet, double titleWidth) {
    const auto isGate = [&](int slot) { return plan.parts[slot].isGate(); };
    Rect &extent = sheet.extent = sheet.extent.grown(framePadding, 0);
    if (const int first = sheet.grid.rows.front().front(); isGate(first)) {
      extent.left = std::min(extent.left, sheet.grid.slots[first].x - titleWidth);
    } else {
      extent.top -= titleHeight + framePadding;
      extent.left = std::min(extent.left, extent.right - titleWidth);
    }
    if (!isGate(sheet.grid.rows.back().front()))
      extent.bottom += framePadding;
    sheet.origin.y = -extent.top;
    extent = moved(extent, sheet.origin);
  }

  /// The plans around it have their origins.
  void collect(size_t index, Layout &layout) {
    const Sheet &sheet = sheets_[index];
    for (const auto [part, slot] : llvm::zip_first(nesting_.plans[index].parts, sheet.grid.slots)) {
      const Point top{sheet.origin.x + slot.x, sheet.origin.y + sheet.bands[slot.row].top};
      const Rect rect = moved(part.extent, top);
      if (part.kind == Kind::Box) {
        layout.boxes[part.index] = rect;
      } else if (part.kind == Kind::Frame) {
        layout.frames[part.index - 1] = {rect, top.x};
        Point &origin = sheets_[part.index].origin;
        origin = {top.x, top.y + origin.y};
      } else if (!part.isGate()) {
        layout.stubs[part.index].rect = rect;
      }
    }
  }

  Route routeAlong(size_t way) const {
    Route route;
    for (const auto [plan, edge] : nesting_.ways[way])
      for (const Sheet &sheet = sheets_[plan]; const Point point : sheet.routes[edge])
        extend(route, {sheet.origin.x + point.x, sheet.origin.y + point.y});
    return route;
  }

  const Diagram &diagram_;
  const Job &job_;
  Nesting nesting_;
  std::vector<Sheet> sheets_;
  Effort effort_;
};

} // namespace

Layout layOut(const Diagram &diagram, const Job &job) {
  return diagram.boxes.empty() ? Layout() : Arranger(diagram, job).arrange();
}

} // namespace quantlens::layout
