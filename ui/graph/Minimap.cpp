#include "ui/graph/Minimap.h"

#include "core/drawing/DifferenceMarks.h"
#include "core/drawing/Heat.h"
#include "core/drawing/Paint.h"
#include "ui/Style.h"
#include "ui/Themes.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"
#include "ui/graph/PainterCanvas.h"

#include <QGridLayout>
#include <QMouseEvent>
#include <QPainter>

#include <map>

namespace quantlens::ui {

using namespace drawing;

Minimap::Minimap(Workbench &workbench, GraphView &view) : workbench_(workbench), view_(view) {
  setObjectName("minimap");
  setAccessibleName("Minimap");
  setFixedWidth(84);
  setCursor(Qt::PointingHandCursor);
  connect(&view, &GraphView::cameraMoved, this, qOverload<>(&QWidget::update));
  const auto redraw = [this] {
    overview_ = {};
    update();
  };
  connect(&view, &GraphView::sceneChanged, this, redraw);
  connect(&view, &GraphView::traceChanged, this, redraw);
  connect(&view, &GraphView::differencesChanged, this, redraw);
  connect(&workbench, &Workbench::documentChanged, this, redraw);
  connect(&Themes::instance(), &Themes::changed, this, redraw);
  connect(&workbench, &Workbench::colouringChanged, this, redraw);
}

QTransform Minimap::sceneToMap() const {
  constexpr double margin = 10;
  constexpr double largestScale = 0.16;
  const Rect &bounds = view_.scene()->bounds;
  const auto scale = [&](int room, double length) {
    return std::min(largestScale, (room - 2 * margin) / std::max(1.0, length));
  };
  return QTransform::fromTranslate(width() / 2.0, margin)
      .scale(scale(width(), bounds.width()), scale(height(), bounds.height()))
      .translate(-bounds.centre().x, -bounds.top);
}

void Minimap::drawOverview() {
  overview_ = QPixmap(size() * devicePixelRatio());
  overview_.setDevicePixelRatio(devicePixelRatio());
  overview_.fill(toQColor(palette::paper));
  QPainter painter(&overview_);
  painter.fillRect(0, 0, 1, height(), toQColor(tint(palette::faintText, 0.2)));
  drawDifferences(painter);
  const QTransform transform = sceneToMap();
  const View colouring{.states = workbench_.shownStates(), .errors = workbench_.shownErrors()};
  std::map<Colour, QList<QRect>> spots;
  for (size_t index = 0; index < view_.scene()->items.size(); ++index) {
    const Scene::Item &item = view_.scene()->items[index];
    if (item.isStub())
      continue;
    QRect spot = transform.mapRect(toQt(item.rect)).toRect();
    spot.setSize(spot.size().expandedTo({2, 1}));
    const Colour colour = colourOf(*view_.scene(), item, colouring);
    if (view_.trace() && !view_.trace()->items[index])
      painter.fillRect(spot, toQColor(faded(colour)));
    else
      spots[colour].append(spot);
  }
  const auto paintAll = [&](Colour colour, double strength) {
    const QColor fill = toQColor(tint(colour, strength));
    for (const QRect &spot : spots[colour])
      painter.fillRect(spot, fill);
  };
  if (!colouring.errors) {
    for (const auto &[colour, all] : spots)
      paintAll(colour, 0.7);
    return;
  }
  // Where many ops share a pixel, the worst must show.
  paintAll(palette::unmeasured, 1);
  for (const HeatBand &band : heatBands)
    paintAll(band.colour, 1);
}

void Minimap::drawDifferences(QPainter &painter) const {
  if (!view_.differences())
    return;
  const QTransform transform = sceneToMap();
  std::vector<snapshot::Aspects> rows(height());
  for (size_t index = 0; index < view_.scene()->items.size(); ++index) {
    const QRect spot = transform.mapRect(toQt(view_.scene()->items[index].rect)).toRect();
    for (int y = std::max(0, spot.top() - 1); y <= spot.bottom() + 1 && y < height(); ++y)
      rows[y] |= view_.differences()->items[index];
  }
  for (int y = 0; y < height(); ++y)
    if (rows[y].any())
      painter.fillRect(width() - 7, y, 6, 1, toQColor(colourOf(rows[y])));
}

void Minimap::paintEvent(QPaintEvent *) {
  if (!view_.scene())
    return;
  if (overview_.size() != size() * devicePixelRatio())
    drawOverview();
  QPainter painter(this);
  painter.drawPixmap(0, 0, overview_);
  QRect inSight = sceneToMap().mapRect(toQt(view_.camera().visibleArea())).toRect();
  inSight = inSight.adjusted(-2, -2, 2, 2) & rect().adjusted(2, 1, -2, -2);
  QColor colour = toQColor(palette::selection);
  colour.setAlpha(130);
  painter.setPen(colour);
  colour.setAlpha(14);
  painter.setBrush(colour);
  painter.drawRect(inSight);
}

void Minimap::mousePressEvent(QMouseEvent *event) {
  mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent *event) {
  const Scene *scene = view_.scene();
  if (!scene)
    return;
  // The transform's determinant can be too small for QTransform::inverted.
  const QTransform map = sceneToMap();
  Point target{(event->position().x() - map.dx()) / map.m11(),
               (event->position().y() - map.dy()) / map.m22()};
  // One pixel here can be a screenful there, so aim for the cards at that height.
  const Rect sight = view_.camera().visibleArea();
  const double reach = sight.height() / 2;
  if (const auto cards = scene->cardsBetween(target.y - reach, target.y + reach))
    target.x = cards->width() < sight.width() ? cards->centre().x
                                              : std::clamp(target.x, cards->left, cards->right);
  view_.centreOn(target);
}

QWidget *withMinimap(Workbench &workbench, GraphView &view) {
  auto *both = new QWidget;
  auto *layout = new QGridLayout(both);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(&view, 1, 0);
  layout->addWidget(new Minimap(workbench, view), 1, 1);
  layout->setRowStretch(1, 1);
  return both;
}

void putTitle(QWidget &viewWithMinimap, QWidget *title) {
  static_cast<QGridLayout *>(viewWithMinimap.layout())->addWidget(title, 0, 0, 1, 2);
}

} // namespace quantlens::ui
