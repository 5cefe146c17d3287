#include "ui/models/StepModel.h"

#include "core/drawing/Heat.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "ui/Document.h"
#include "ui/Strings.h"

namespace quantlens::ui {
namespace {

std::string explain(const session::Step &step, bool isFromRandomInputs) {
  std::string text = step.pipeline.empty() ? "The model as its file has it" : step.pipeline;
  if (!step.hasRun)
    return text + "\nClick to run up to here";
  if (step.outputSqnrDb)
    text += "\nOutput SQNR: " + drawing::formatSqnr(*step.outputSqnrDb) +
            (isFromRandomInputs ? " on random inputs" : "");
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
  isFromRandomInputs_ = state.samples.isRandom();
  details_.clear();
  if (state.inside)
    details_ = {toQt(describePlace(*state.inside)), toQt(ruleAt(*state.inside))};
  endResetModel();
}

void StepModel::setOutputErrors(const std::vector<std::optional<double>> &sqnrDb) {
  for (size_t at = 0; at < std::min(steps_.size(), sqnrDb.size()); ++at)
    steps_[at].outputSqnrDb = steps_[at].hasRun ? sqnrDb[at] : std::nullopt;
  Q_EMIT dataChanged(index(0), index(rowCount() - 1));
}

int StepModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(steps_.size());
}

QVariant StepModel::data(const QModelIndex &index, int role) const {
  if (index.isValid() && role == Qt::DisplayRole)
    return toQt(steps_[index.row()].title);
  if (index.isValid() && role == Qt::ToolTipRole)
    return plainToolTip(toQt(explain(steps_[index.row()], isFromRandomInputs_)));
  if (index.isValid() && role == Qt::AccessibleDescriptionRole)
    return detailsAt(index.row()).join(", ");
  return {};
}

} // namespace quantlens::ui
