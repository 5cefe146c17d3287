#pragma once

#include "core/snapshot/Snapshot.h"
#include "ui/plots/Plot.h"

namespace quantlens::drawing {
class ErrorMap;
}
namespace quantlens::snapshot {
struct LayerError;
}

namespace quantlens::ui {

/// Each layer's own error as a dot, and the error gathered so far as a line, along the depth.
class DepthPlot : public Plot {
public:
  explicit DepthPlot(std::function<void(snapshot::NodeId)> onChosen);

  /// `errors` may be null.
  void setErrors(std::shared_ptr<const drawing::ErrorMap> errors);
  void setSelection(snapshot::NodeId node);

protected:
  void paintData(QPainter &painter) const override;
  QString tipAt(QPointF position) const override;
  void mousePressEvent(QMouseEvent *event) override;

private:
  QPointF dotOf(const snapshot::LayerError &layer) const;
  const snapshot::LayerError *layerAt(QPointF position) const;

  std::function<void(snapshot::NodeId)> onChosen_;
  std::shared_ptr<const drawing::ErrorMap> errors_;
  /// Those with an error of their own.
  std::vector<const snapshot::LayerError *> dots_;
  /// At each depth, the layer that has gathered the most.
  std::vector<const snapshot::LayerError *> line_;
  snapshot::NodeId selection_ = 0;
};

} // namespace quantlens::ui
