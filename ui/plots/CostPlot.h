#pragma once

#include "core/snapshot/Tuning.h"
#include "ui/plots/Plot.h"

namespace quantlens::ui {

/// The models on the way to a goal: how much was widened, against the output's error.
class CostPlot : public Plot {
public:
  CostPlot() : Plot("Cost against error") {}

  void setCurve(const std::vector<snapshot::Tuning::Point> &curve, std::optional<double> goalDb);

protected:
  void paintData(QPainter &painter) const override;
  QString tipAt(QPointF position) const override;

private:
  QPointF placeOf(size_t point) const;

  std::vector<snapshot::Tuning::Point> curve_;
  std::optional<double> goalDb_;
};

} // namespace quantlens::ui
