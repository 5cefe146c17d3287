#pragma once

#include "core/session/State.h"

#include <QAbstractListModel>

namespace quantlens::ui {

/// The steps of the pipeline, by title.
class StepModel : public QAbstractListModel {
public:
  void setState(const session::State &state);
  /// One for each step.
  void setOutputErrors(const std::vector<std::optional<double>> &sqnrDb);
  const session::Step &stepAt(int row) const { return steps_[row]; }
  int currentRow() const { return current_; }
  /// The lines below the current step while inside it: the place and the rule.
  QStringList detailsAt(int row) const { return row == current_ ? details_ : QStringList(); }

  int rowCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;

private:
  std::vector<session::Step> steps_;
  int current_ = 0;
  bool isFromRandomInputs_ = false;
  QStringList details_;
};

} // namespace quantlens::ui
