#pragma once

#include <QFrame>

#include <optional>
#include <string>

class QLabel;
class QPushButton;

namespace quantlens::ui {

class Commands;
class MeasureCommands;
class Workbench;
struct Document;

/// One line above the graph: how good the model is, or what to do next to learn that.
class SummaryBar : public QFrame {
public:
  /// `showSummary` brings up the figures of the whole model.
  SummaryBar(Workbench &workbench, const Commands &commands, const MeasureCommands &measure,
             const std::function<void()> &showSummary);

private:
  void rememberError(const Document *previous);
  void showText(const std::string &progress);
  void refresh();

  Workbench &workbench_;
  /// The output SQNR of the place that is shown, and of the one before the last edit.
  std::optional<double> sqnrDb_;
  std::optional<double> earlierSqnrDb_;
  QLabel *text_;
  QPushButton *quantize_;
  QPushButton *compare_;
  QPushButton *samples_;
  QPushButton *random_;
  QPushButton *stop_;
  QPushButton *retry_;
};

} // namespace quantlens::ui
