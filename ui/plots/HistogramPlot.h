#pragma once

#include "core/snapshot/Comparison.h"
#include "ui/plots/Plot.h"

namespace quantlens::ui {

/// A tensor's float and quantized values, with the ends of its range as handles to drag.
class HistogramPlot : public Plot {
public:
  explicit HistogramPlot(std::function<void(quant::Range)> onRangeDragged);

  void setLayer(const snapshot::LayerError &layer);
  /// One set of values, without handles.
  void setValues(const snapshot::Histogram &values);
  /// Where the handles are; nothing for a float tensor.
  const std::optional<quant::Range> &clip() const { return clip_; }

protected:
  void paintData(QPainter &painter) const override;
  QString tipAt(QPointF position) const override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override;
  void mouseReleaseEvent(QMouseEvent *event) override;

private:
  using End = double quant::Range::*;

  /// Null if neither is near.
  End handleAt(QPointF position) const;
  void fitAxes();
  QPolygonF outlineOf(const snapshot::Histogram &histogram) const;
  void paintClip(QPainter &painter) const;

  std::function<void(quant::Range)> onRangeDragged_;
  snapshot::Histogram reference_;
  snapshot::Histogram quantized_;
  std::optional<quant::Range> clip_;
  /// 16-bit types have no zero point, so both ends move together.
  bool isSymmetric_ = false;
  End dragged_ = nullptr;
  std::optional<QPointF> grip_;
};

} // namespace quantlens::ui
