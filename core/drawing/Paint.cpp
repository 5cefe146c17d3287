#include "core/drawing/Paint.h"

#include "core/drawing/Card.h"
#include "core/drawing/DifferenceMarks.h"
#include "core/drawing/ErrorMap.h"
#include "core/drawing/FindingMarks.h"
#include "core/drawing/Frames.h"
#include "core/drawing/Heat.h"
#include "core/drawing/Labels.h"
#include "core/drawing/Marks.h"
#include "core/drawing/Trace.h"

#include <cmath>
#include <functional>
#include <limits>
#include <set>

namespace quantlens::drawing {

using namespace snapshot;

namespace {

constexpr double smallestZoomForCards = 0.2;
constexpr double chainMargin = 6;

/// The lower, the more a state is worth a look: a requantize, then what is still to do.
double calmOf(StateMap::State state) {
  if (!state)
    return 4;
  switch (*state) {
  case PortState::Empty: return 1;
  case PortState::Propagated: return 2;
  case PortState::Immutable: return 3;
  default: return 0;
  }
}

/// Passes all on to another canvas, faded while `fades` is set.
class FadingCanvas : public Canvas {
public:
  explicit FadingCanvas(Canvas &target) : target_(target) {}

  void box(const Rect &rect, const BoxStyle &style) override {
    BoxStyle shown = style;
    for (std::optional<Colour> *colour : {&shown.fill, &shown.outline})
      if (*colour)
        *colour = shade(**colour);
    target_.box(rect, shown);
  }
  void wire(std::span<const Point> route, Colour colour, double width) override {
    target_.wire(route, shade(colour), width);
  }
  void triangle(const std::array<Point, 3> &corners, Colour colour) override {
    target_.triangle(corners, shade(colour));
  }
  void text(Point at, std::string_view text, Font font, Colour colour, Align align) override {
    target_.text(at, text, font, shade(colour), align);
  }

  bool fades = false;

private:
  Colour shade(Colour colour) const { return fades ? faded(colour) : colour; }

  Canvas &target_;
};

class ScenePainter {
public:
  ScenePainter(const Scene &scene, const View &view, Canvas &canvas)
      : scene_(scene), view_(view), canvas_(canvas), items_(scene.itemIndex.within(view.area)),
        wires_(scene.wireIndex.within(view.area)), selected_(cardsOf(view.selected)),
        touched_(cardsOf(view.touched)) {}

  void paint() {
    paintFrames(scene_, view_.area, view_.zoom, canvas_);
    const bool showsPrecision = !view_.states && !view_.errors;
    if (showsCards() && showsPrecision)
      shadeChains();
    for (const int index : items_) {
      canvas_.fades = isItemOffWay(index);
      if (view_.differences && view_.differences->items[index].any())
        paintDifferenceHalo(canvas_, scene_.items[index].rect, view_.differences->items[index],
                            view_.zoom);
    }
    canvas_.fades = false;
    for (const int index : items_)
      if (touched_.contains(index))
        paintHalo(canvas_, scene_.items[index].rect.grown(atLeastPixels(8, 5), atLeastPixels(5, 4)),
                  12);
    // Wires may share a lane, so the faded ones come first and the selection's last.
    paintWires(true);
    paintWires(false);
    for (const int index : items_) {
      canvas_.fades = isItemOffWay(index);
      paintItem(scene_.items[index]);
    }
    canvas_.fades = false;
    for (const int index : items_)
      if (selected_.contains(index))
        canvas_.box(scene_.items[index].rect.grown(atLeastPixels(3.5, 3)),
                    {std::nullopt, palette::selection, 9, atLeastPixels(2, 2)});
    if (!view_.touched.empty()) {
      const Rect &card = scene_.cardOf(view_.touched.front()).rect;
      paintPointer(canvas_, {card.left - atLeastPixels(13, 8), card.centre().y},
                   atLeastPixels(14, 11));
    }
    for (const int index : items_) {
      const Scene::Item &item = scene_.items[index];
      if (item.isStub())
        continue;
      canvas_.fades = isItemOffWay(index);
      if (showsCards() && view_.differences)
        paintDifferenceBadges(canvas_, item.rect, view_.differences->items[index]);
      else if (showsCards() && showsPrecision)
        paintChange(item);
      if (showsText() && view_.errors)
        paintError(item);
      if (view_.marks)
        paintFinding(item);
    }
  }

private:
  std::set<int> cardsOf(const std::vector<Index> &nodes) const {
    std::set<int> cards;
    for (const Index node : nodes)
      cards.insert(scene_.itemOfNode[node]);
    return cards;
  }

  bool isItemOffWay(int item) const { return view_.trace && !view_.trace->items[item]; }
  bool isWireOffWay(int wire) const { return view_.trace && !view_.trace->wires[wire]; }
  bool showsCards() const { return view_.zoom >= smallestZoomForCards; }
  bool showsText() const { return view_.zoom >= smallestZoomForText; }
  double atLeastPixels(double length, double pixels) const {
    return std::max(length, pixels / view_.zoom);
  }

  /// A stroke costs as much out of sight as in it, and a long route lies mostly there.
  void paintInView(std::span<const Point> route, Colour colour, double width) {
    const Rect area = view_.area.grown(width);
    const auto isInView = [&](Point from, Point to) {
      return Rect::around(from, {}).united(Rect::around(to, {})).intersects(area);
    };
    for (auto end = route.begin(); end != route.end();) {
      const auto begin = std::adjacent_find(end, route.end(), isInView);
      if (begin == route.end())
        return;
      end = std::adjacent_find(begin, route.end(), std::not_fn(isInView));
      end += end != route.end();
      canvas_.wire({begin, end}, colour, width);
    }
  }

  void shadeChains() {
    const auto shade = [&](const Rect &rect) {
      canvas_.box(rect.grown(chainMargin), {.fill = palette::chain, .radius = 14});
    };
    for (const int index : items_)
      if (const Scene::Item &item = scene_.items[index];
          !item.isStub() && !scene_.foldOf(item) && scene_.graph->nodes[item.node].chain != none) {
        canvas_.fades = isItemOffWay(index);
        shade(item.rect);
      }
    for (const int index : wires_) {
      const Scene::Wire &wire = scene_.wires[index];
      if (!wire.isInChain)
        continue;
      canvas_.fades = isWireOffWay(index);
      const Rect both = scene_.items[wire.from].rect.united(scene_.items[wire.to].rect);
      if (wire.route.size() == 2 && both.height() < 130)
        shade(both);
      else
        paintInView(wire.route, palette::chain, 2 * chainMargin + 2);
    }
  }

  void paintWires(bool areOffWay) {
    canvas_.fades = areOffWay;
    for (const bool isSelected : {false, true})
      for (const int index : wires_)
        if (const Scene::Wire &wire = scene_.wires[index];
            isWireOffWay(index) == areOffWay &&
            isSelected == (selected_.contains(wire.from) || selected_.contains(wire.to)))
          paintWire(wire, isSelected);
  }

  void paintWire(const Scene::Wire &wire, bool isSelected) {
    const Graph &graph = *scene_.graph;
    const Node &reader = graph.nodes[scene_.items[wire.to].node];
    const Colour colour = view_.errors ? colourOf(Precision::Other)
                          : view_.states
                              ? colourOf(view_.states->ofEdge(graph, wire.tensor, reader))
                              : colourOf(graph.tensors[wire.tensor].precision);
    paintInView(wire.route, colour, isSelected ? atLeastPixels(2.8, 2) : atLeastPixels(1.4, 0.7));
    if (!showsText())
      return;
    const Point tip = wire.route.back();
    const double half = isSelected ? 5 : 3.8;
    canvas_.triangle({{tip, {tip.x - half, tip.y - 7}, {tip.x + half, tip.y - 7}}}, colour);
  }

  void paintItem(const Scene::Item &item) {
    const Colour colour =
        view_.errors && item.isStub() ? colourOf(Precision::Other) : colourOf(scene_, item, view_);
    if (!showsCards()) {
      canvas_.box(item.rect, {.fill = item.isStub() ? tint(colour, 0.3) : colour});
    } else if (item.isStub()) {
      canvas_.box(item.rect, {palette::background, tint(colour, 0.45), 2});
      if (showsText())
        canvas_.label(item.rect.centre(), item.stubLabel, stubFont, inkOf(colour), Align::Centre);
    } else {
      const Fold *fold = scene_.foldOf(item);
      const Node &node =
          scene_.graph->nodes[view_.states ? worstNodeOf(scene_, item, view_) : item.node];
      Card card = fold ? fold->card : Card(*scene_.snapshot, *scene_.graph, node, view_.states);
      if (fold && view_.states)
        card.setState(view_.states->ofNode(node.id));
      if (view_.errors)
        card.setHeat(colour);
      card.paint(canvas_, item.rect, view_.zoom);
    }
  }

  /// An op's own error; at an output, all that has gathered on the way.
  void paintError(const Scene::Item &item) {
    const NodeId node = scene_.graph->nodes[worstNodeOf(scene_, item, view_)].id;
    const OutputError *output = view_.errors->outputOf(node);
    const std::optional<double> sqnrDb =
        output ? output->accumulated.sqnrDb : view_.errors->localSqnrOf(node);
    if (!sqnrDb)
      return;
    const std::string figure =
        (scene_.foldOf(item) ? "worst " : "") + formatSqnr(*sqnrDb) + (output ? " in all" : "");
    // Clear of the arrow that enters in the middle.
    const double left =
        std::max(item.rect.right - badgeWidth(figure) + 6, item.rect.centre().x + 7);
    paintBadge(canvas_, {left + badgeWidth(figure) / 2, item.rect.top - 4}, figure,
               palette::faintText);
  }

  void paintFinding(const Scene::Item &item) {
    const std::optional<Severity> severity = worstFindingOf(scene_, item, *view_.marks);
    if (!severity)
      return;
    const double size = atLeastPixels(17, 11);
    const Point centre{item.rect.right + 0.3 * size, item.rect.centre().y};
    // From afar, one mark stands for its neighbours; they would bury the graph.
    const double spacing = 3 * size;
    if (showsCards() ||
        markedCells_
            .emplace(std::lround(centre.x / spacing), std::lround(centre.y / spacing), *severity)
            .second)
      paintSeverity(canvas_, centre, size, *severity);
  }

  void paintChange(const Scene::Item &item) {
    if (const Fold *fold = scene_.foldOf(item)) {
      double left = item.rect.left - 7;
      for (const auto &[change, count] :
           {std::pair(Change::Added, fold->addedCount), {Change::Retyped, fold->retypedCount}}) {
        if (count == 0)
          continue;
        const std::string sign = std::string(signOf(change)) + std::to_string(count);
        paintBadge(canvas_, {left + badgeWidth(sign) / 2, item.rect.top - 2}, sign,
                   colourOf(change));
        left += badgeWidth(sign) + 2;
      }
    } else if (const Change change = scene_.graph->nodes[item.node].change; change != Change::None)
      paintBadge(canvas_, {item.rect.left, item.rect.top + 1}, signOf(change), colourOf(change));
    if (item.removedCount > 0)
      paintBadge(canvas_, {item.rect.right - 2, item.rect.top - 1},
                 "−" + std::to_string(item.removedCount), palette::removed);
  }

  const Scene &scene_;
  const View &view_;
  FadingCanvas canvas_;
  std::vector<int> items_;
  std::vector<int> wires_;
  std::set<std::tuple<long, long, Severity>> markedCells_;
  std::set<int> selected_;
  std::set<int> touched_;
};

} // namespace

void paint(const Scene &scene, const View &view, Canvas &canvas) {
  ScenePainter(scene, view, canvas).paint();
}

Index worstNodeOf(const Scene &scene, const Scene::Item &item, const View &view) {
  const Fold *fold = scene.foldOf(item);
  if (!fold || (!view.errors && !view.states))
    return item.node;
  return *std::ranges::min_element(fold->nodes, {}, [&](Index index) {
    const NodeId node = scene.graph->nodes[index].id;
    return view.errors ? view.errors->localSqnrOf(node).value_or(std::numeric_limits<double>::max())
                       : calmOf(view.states->ofNode(node));
  });
}

std::optional<Severity> worstFindingOf(const Scene &scene, const Scene::Item &item,
                                       const FindingMarks &marks) {
  std::optional<Severity> worst;
  if (!marks.byNode.empty())
    for (const Index node : scene.nodesOf(item))
      if (const auto found = marks.byNode.find(scene.graph->nodes[node].id);
          found != marks.byNode.end() && worst != Severity::Error)
        worst = found->second;
  return worst;
}

Colour colourOf(const Scene &scene, const Scene::Item &item, const View &view) {
  const NodeId node = scene.graph->nodes[worstNodeOf(scene, item, view)].id;
  if (view.errors)
    return heatOf(view.errors->localSqnrOf(node));
  return view.states ? colourOf(view.states->ofNode(node)) : colourOf(item.precision);
}

} // namespace quantlens::drawing
