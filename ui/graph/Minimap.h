#pragma once

#include <QPixmap>
#include <QWidget>

namespace quantlens::ui {

class GraphView;
class Workbench;

/// A strip beside the view that shows the whole graph and the part in sight, and moves the view.
/// Each axis has its own scale, so that a graph thousands of times taller than wide still fills it.
class Minimap : public QWidget {
public:
  Minimap(Workbench &workbench, GraphView &view);

protected:
  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override;

private:
  QTransform sceneToMap() const;
  void drawOverview();
  void drawDifferences(QPainter &painter) const;

  const Workbench &workbench_;
  GraphView &view_;
  /// Null when it is out of date.
  QPixmap overview_;
};

/// A widget that holds `view` and a minimap of it.
QWidget *withMinimap(Workbench &workbench, GraphView &view);
/// Above both, in such a widget.
void putTitle(QWidget &viewWithMinimap, QWidget *title);

} // namespace quantlens::ui
