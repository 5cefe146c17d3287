#pragma once

#include "core/snapshot/Snapshot.h"

#include <QScrollArea>

class QLabel;
class QLineEdit;

namespace quantlens::drawing {
class ErrorMap;
}
namespace quantlens::snapshot {
struct LayerError;
}

namespace quantlens::ui {

class ChannelPlot;
class HistogramPlot;
class RepairCommands;
class Workbench;

/// The selected op's error, values and channels, or the whole model's while nothing is selected.
class ErrorInspector : public QScrollArea {
public:
  ErrorInspector(Workbench &workbench, RepairCommands &repair);

private:
  QWidget *makeRangeEditor();
  void refresh();
  void showLayer(const snapshot::LayerError &layer);
  void submitTypedRange();

  Workbench &workbench_;
  RepairCommands &repair_;
  std::shared_ptr<const drawing::ErrorMap> shown_;
  /// The op whose plots are shown.
  snapshot::NodeId node_ = 0;
  QLabel *text_;
  QWidget *plots_;
  HistogramPlot *histogram_;
  QLineEdit *low_;
  QLineEdit *high_;
  QWidget *rangeEditor_;
  ChannelPlot *channels_;
  QLabel *weights_;
  ChannelPlot *weightChannels_;
};

} // namespace quantlens::ui
