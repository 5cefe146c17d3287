#pragma once

#include "core/drawing/Palette.h"

#include <QWidget>

namespace quantlens::ui {

/// A frame with two axes, a key and tooltips, for data that a subclass paints.
class Plot : public QWidget {
public:
  struct Axis {
    enum class Kind : uint8_t { Numbers, WholeNumbers, LogOfShare };

    double min = 0;
    double max = 1;
    QString title;
    Kind kind = Kind::Numbers;
  };
  struct KeyEntry {
    QString name;
    drawing::Colour colour;
    bool isLine = false;
  };

  QPointF toScreen(double x, double y) const;
  /// Is shown in place of the plot, unless it is empty.
  void setEmptyText(const QString &text);

protected:
  explicit Plot(const QString &name);

  /// An axis without extent is widened.
  void setAxes(const Axis &x, const Axis &y);
  void setKey(std::vector<KeyEntry> key) { key_ = std::move(key); }
  /// From `min` to `max`, with `margin` times that much added at either end.
  static Axis around(double min, double max, double margin, const QString &title = {});
  const Axis &yAxis() const { return y_; }
  QRectF frame() const;
  double xAt(QPointF position) const;
  /// The one of `count` points that is nearest to `position`; -1 if none is near.
  static int nearest(QPointF position, size_t count, const std::function<QPointF(size_t)> &placeOf);

  virtual void paintData(QPainter &painter) const = 0;
  /// Plain text; empty for no tooltip.
  virtual QString tipAt(QPointF position) const = 0;

  bool event(QEvent *event) override;
  void paintEvent(QPaintEvent *event) override;

private:
  void paintAxes(QPainter &painter) const;
  void paintKey(QPainter &painter) const;

  QString emptyText_;
  Axis x_;
  Axis y_;
  std::vector<KeyEntry> key_;
};

} // namespace quantlens::ui
