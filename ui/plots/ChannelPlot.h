#pragma once

#include "core/snapshot/Comparison.h"
#include "ui/plots/Plot.h"

namespace quantlens::ui {

/// Each channel's range as a bar in the colour of its error.
class ChannelPlot : public Plot {
public:
  explicit ChannelPlot(const QString &name) : Plot(name) {}

  /// `clip` is the range that they all share, if they do.
  void setChannels(const std::vector<snapshot::ChannelError> &channels,
                   std::optional<quant::Range> clip);

protected:
  void paintData(QPainter &painter) const override;
  QString tipAt(QPointF position) const override;

private:
  std::vector<snapshot::ChannelError> channels_;
  std::optional<quant::Range> clip_;
};

} // namespace quantlens::ui
