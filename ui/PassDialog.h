#pragma once

#include "core/session/PassCatalog.h"

#include <QDialog>

#include <functional>

class QLabel;
class QListWidget;
class QPushButton;
class QScrollArea;

namespace quantlens::ui {

/// Picks one pass and edits its options.
class PassDialog : public QDialog {
public:
  /// `passes` must not be empty, and must outlive the dialog.
  PassDialog(const std::vector<session::PassDescription> &passes, QWidget *parent);

  std::string pipeline() const;

private:
  /// Hides the passes whose name and summary lack `text`.
  void filter(const QString &text);
  void showPass(int row);
  QWidget *addEditor(const session::PassOption &option);
  void showPipeline();

  const std::vector<session::PassDescription> &passes_;
  QListWidget *list_;
  QScrollArea *options_;
  QLabel *pipeline_;
  QPushButton *run_;
  /// One for each option of the chosen pass.
  std::vector<std::function<std::string()>> values_;
};

} // namespace quantlens::ui
