#pragma once

#include "core/session/ExportRequest.h"

#include <QWidget>

#include <memory>

class QLabel;
class QPushButton;
class QTextBrowser;

namespace quantlens::ui {

class Commands;
class Workbench;

/// What the last export changed. For a part, it offers to save the values at its inputs too.
class ExportPanel : public QWidget {
public:
  ExportPanel(Workbench &workbench, Commands &commands);

private:
  void showPage();
  void followDocument();
  void saveInputs();

  Workbench &workbench_;
  Commands &commands_;
  QLabel *outdated_;
  QTextBrowser *page_;
  QWidget *offer_;
  QPushButton *saveInputs_;
  QString html_;
  session::ExportRequest request_;
  /// The place that was exported.
  std::weak_ptr<const snapshot::Snapshot> source_;
};

} // namespace quantlens::ui
