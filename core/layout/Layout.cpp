#include "core/layout/Layout.h"

#include "core/layout/Columns.h"
#include "core/layout/Order.h"
#include "core/layout/Routes.h"
#include "core/layout/Spine.h"

namespace quantlens::layout {

Layout layOut(const Diagram &diagram, const Job &job) {
  if (diagram.boxes.empty())
    return {};
  const Plan plan = planRows(diagram);
  job.throwIfCancelled();
  Grid grid = makeGrid(plan);
  orderRows(grid, job);
  placeColumns(grid, findSpine(grid));
  job.throwIfCancelled();
  const std::vector<Band> bands = stackRows(plan, grid);
  std::vector<Route> routes = routeEdges(plan, grid, bands);

  Layout layout{.routes = std::vector<Route>(diagram.edges.size()), .stubs = plan.stubs};
  for (size_t index = 0; index < grid.slots.size(); ++index) {
    const Grid::Slot &slot = grid.slots[index];
    const double top = bands[slot.row].top;
    const Rect rect{slot.x - slot.width / 2, top, slot.x + slot.width / 2,
                    top + (slot.isLane ? 0 : plan.boxes[index].height)};
    layout.bounds = index == 0 ? rect : layout.bounds.united(rect);
    if (index < diagram.boxes.size())
      layout.boxes.push_back(rect);
    else if (!slot.isLane)
      layout.stubs[index - diagram.boxes.size()].rect = rect;
  }
  const size_t drawnCount = plan.drawnEdges.size();
  for (size_t edge = 0; edge < routes.size(); ++edge)
    (edge < drawnCount ? layout.routes[plan.drawnEdges[edge]]
                       : layout.stubs[edge - drawnCount].route) = std::move(routes[edge]);
  return layout;
}

} // namespace quantlens::layout
