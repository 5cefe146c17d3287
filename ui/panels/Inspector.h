#pragma once

#include "ui/panels/InspectorPage.h"

#include <QTextBrowser>

namespace quantlens::ui {

class Workbench;

/// All that is known of the selected node, or of the model while nothing is selected.
class Inspector : public QTextBrowser {
public:
  /// `showValues` is called with a constant whose link was clicked.
  Inspector(Workbench &workbench, std::function<void(snapshot::Index)> showValues);

private:
  void follow(const QUrl &link);
  void refresh(bool keepPlace);

  Workbench &workbench_;
  std::function<void(snapshot::Index)> showValues_;
  Unfolded unfolded_;
};

} // namespace quantlens::ui
