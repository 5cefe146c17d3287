#pragma once

#include <QFrame>

class QLabel;

namespace quantlens::ui {

class Workbench;

/// Says how the last request failed, or what came of it, until the next one begins.
class MessageBar : public QFrame {
public:
  explicit MessageBar(Workbench &workbench);

private:
  void announce(const QString &message, bool isError);

  QLabel *label_;
};

} // namespace quantlens::ui
