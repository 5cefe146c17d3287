#include "ui/plots/DepthPlot.h"

#include "core/drawing/ErrorMap.h"
#include "core/drawing/Heat.h"
#include "core/drawing/Labels.h"
#include "ui/Strings.h"
#include "ui/Style.h"

#include <QMouseEvent>
#include <QPainter>

#include <map>
#include <set>

namespace quantlens::ui {

using namespace drawing;
using namespace snapshot;

DepthPlot::DepthPlot(std::function<void(NodeId)> onChosen)
    : Plot("Error along depth"), onChosen_(std::move(onChosen)) {
  setKey({{"local: the op's own error", heatBands[2].colour},
          {"accumulated: the worst at that depth", colourOf(Precision::Float32), true}});
}

void DepthPlot::setErrors(std::shared_ptr<const ErrorMap> errors) {
  if (errors == errors_)
    return;
  errors_ = std::move(errors);
  dots_.clear();
  line_.clear();
  update();
  if (!errors_)
    return;
  // Float rounding is far above all that matters, and would flatten the rest.
  constexpr double highestShown = 100;
  double lowest = 20;
  double highest = 40;
  std::map<int, const LayerError *> worstAt;
  for (const LayerError &layer : errors_->comparison().layers) {
    if (layer.worstLocalSqnrDb() < highestSqnrDb)
      dots_.push_back(&layer);
    const LayerError *&worst = worstAt[layer.depth];
    if (!worst || layer.accumulated.sqnrDb < worst->accumulated.sqnrDb)
      worst = &layer;
    for (const double sqnrDb : {layer.worstLocalSqnrDb(), layer.accumulated.sqnrDb})
      if (sqnrDb < highestShown) {
        lowest = std::min(lowest, sqnrDb);
        highest = std::max(highest, sqnrDb);
      }
  }
  for (const auto &[depth, layer] : worstAt)
    line_.push_back(layer);
  Axis depths = around(0, line_.empty() ? 1 : line_.back()->depth, 0.02, "ops from the input");
  depths.kind = Axis::Kind::WholeNumbers;
  setAxes(depths, around(lowest, highest, 0.08, "SQNR in dB; lower is worse"));
}

void DepthPlot::setSelection(NodeId node) {
  selection_ = node;
  update();
}

QPointF DepthPlot::dotOf(const LayerError &layer) const {
  return toScreen(layer.depth, layer.worstLocalSqnrDb());
}

void DepthPlot::paintData(QPainter &painter) const {
  if (!errors_)
    return;
  // There may be far more layers than pixels.
  QPolygonF line;
  for (const LayerError *layer : line_) {
    const QPointF point = toScreen(layer->depth, layer->accumulated.sqnrDb);
    if (line.isEmpty() || point.x() >= line.back().x() + 1)
      line.append(point);
    else
      line.back().setY(std::max(line.back().y(), point.y()));
  }
  painter.setPen(QPen(toQColor(colourOf(Precision::Float32)), 1.6));
  for (qsizetype at = 1; at < line.size(); ++at)
    painter.drawLine(line[at - 1], line[at]);

  const double radius = dots_.size() > 150 ? 2.5 : 4;
  std::set<std::pair<int, int>> taken;
  for (const LayerError *layer : dots_) {
    const QPointF dot = dotOf(*layer);
    if (!taken.emplace(dot.x() / radius, dot.y() / radius).second)
      continue;
    const Colour heat = heatOf(layer->worstLocalSqnrDb());
    painter.setPen(toQColor(inkOf(heat)));
    painter.setBrush(toQColor(heat));
    painter.drawEllipse(dot, radius, radius);
  }
  if (const LayerError *selected = errors_->layerOf(selection_)) {
    painter.setPen(QPen(toQColor(palette::selection), 1.6));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(dotOf(*selected), radius + 3.5, radius + 3.5);
  }
}

const LayerError *DepthPlot::layerAt(QPointF position) const {
  if (const int at =
          nearest(position, dots_.size(), [&](size_t dot) { return dotOf(*dots_[dot]); });
      at >= 0)
    return dots_[at];
  const int at = nearest(position, line_.size(), [&](size_t point) {
    return toScreen(line_[point]->depth, line_[point]->accumulated.sqnrDb);
  });
  return at < 0 ? nullptr : line_[at];
}

QString DepthPlot::tipAt(QPointF position) const {
  const LayerError *layer = layerAt(position);
  if (!layer)
    return {};
  return toQt(labelOf(*layer) + "\n" + describeSqnr(*layer) + "\n" + layer->name);
}

void DepthPlot::mousePressEvent(QMouseEvent *event) {
  if (const LayerError *layer = layerAt(event->position()))
    onChosen_(layer->node);
}

} // namespace quantlens::ui
