#include "ui/models/StepModel.h"

#include "core/support/Error.h"
#include "core/support/Text.h"
#include "ui/Document.h"
#include "ui/Strings.h"

namespace quantlens::ui {
namespace {

std::string explain(const session::Step &step) {
  std::string text = step.pipeline.empty() ? "The model as its file has it" : step.pipeline;
  if (!step.hasRun)
    return text + "\nClick to run up to here";
  const snapshot::Totals &totals = step.totals;
  return text + formatted("\n{0:N} added, {1:N} removed, {2:N} retyped\n{3} s, {4}, {5}",
                          totals.added, totals.removed, totals.retyped,
                          formatNumber(step.seconds, 2),
                          formatCount(step.smallStepCount, "small step"),
                          formatCount(step.warnings.size(), "warning"));
}

} // namespace

void StepModel::setState(const session::State &state) {
  beginResetModel();
  steps_ = state.steps;
  current_ = static_cast<int>(state.current);
  details_.clear();
  if (state.inside)
    details_ = {toQt(describePlace(*state.inside)), toQt(ruleAt(*state.inside))};
  endResetModel();
}

int StepModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(steps_.size());
}

QVariant StepModel::data(const QModelIndex &index, int role) const {
  if (index.isValid() && role == Qt::DisplayRole)
    return toQt(steps_[index.row()].title);
  if (index.isValid() && role == Qt::ToolTipRole)
    return plainToolTip(toQt(explain(steps_[index.row()])));
  if (index.isValid() && role == Qt::AccessibleDescriptionRole)
    return detailsAt(index.row()).join(", ");
  return {};
}

} // namespace quantlens::ui
