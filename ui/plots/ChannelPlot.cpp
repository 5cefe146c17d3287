#include "ui/plots/ChannelPlot.h"

#include "core/drawing/Heat.h"
#include "core/snapshot/Describe.h"
#include "ui/Strings.h"
#include "ui/Style.h"

#include <QPainter>

#include <cmath>

namespace quantlens::ui {

using namespace drawing;
using namespace snapshot;

void ChannelPlot::setChannels(const std::vector<ChannelError> &channels,
                              std::optional<quant::Range> clip) {
  channels_ = channels;
  clip_ = clip;
  quant::Range all = clip.value_or(quant::Range{});
  for (const ChannelError &channel : channels)
    all = {std::min(all.min, channel.range.min), std::max(all.max, channel.range.max)};
  setKey({{"worse", heatBands[3].colour}, {"better", heatBands[1].colour}});
  setAxes({-0.5, static_cast<double>(channels.size()) - 0.5, {}, Axis::Kind::WholeNumbers},
          around(all.min, all.max, 0.05, "range by channel"));
}

void ChannelPlot::paintData(QPainter &painter) const {
  // The worst come last, so that they show where channels share a pixel.
  for (const HeatBand &band : heatBands) {
    painter.setBrush(toQColor(band.colour));
    for (size_t at = 0; at < channels_.size(); ++at) {
      const ChannelError &channel = channels_[at];
      if (heatOf(channel.sqnrDb) != band.colour)
        continue;
      const auto x = static_cast<double>(at);
      QRectF bar(toScreen(x - 0.38, channel.range.max), toScreen(x + 0.38, channel.range.min));
      const bool isWide = bar.width() >= 3;
      bar.setSize(bar.size().expandedTo({1.4, 2}));
      if (isWide) {
        painter.setPen(QPen(toQColor(inkOf(band.colour)), 0.6));
        painter.drawRect(bar);
      } else {
        painter.fillRect(bar, toQColor(band.colour).darker(118));
      }
    }
  }
  if (!clip_)
    return;
  painter.setPen(QPen(toQColor(palette::text), 1, Qt::DashLine));
  for (const double end : {clip_->min, clip_->max}) {
    const double y = toScreen(0, end).y();
    painter.drawLine(QPointF(frame().left(), y), QPointF(frame().right(), y));
  }
}

QString ChannelPlot::tipAt(QPointF position) const {
  const int64_t at = std::llround(xAt(position));
  if (at < 0 || at >= std::ssize(channels_))
    return {};
  return toQt("channel " + std::to_string(at) + "\n" + describe(channels_[at].range) + "\n" +
              formatSqnr(channels_[at].sqnrDb));
}

} // namespace quantlens::ui
