#pragma once

#include "core/snapshot/Findings.h"

#include <QScrollArea>

#include <map>

class QBoxLayout;
class QLabel;

namespace quantlens::ui {

class RepairCommands;
class Workbench;

/// One finding in full, with each fix, its measured effect and a button to apply it.
class FindingDetails : public QScrollArea {
public:
  FindingDetails(Workbench &workbench, RepairCommands &repair);

  /// `finding` is one of `findings`.
  void showFinding(std::shared_ptr<const snapshot::Findings> findings,
                   const snapshot::Finding &finding);
  void showText(const std::string &title, const std::string &text);

protected:
  void showEvent(QShowEvent *event) override;

private:
  QBoxLayout *startPage(const std::string &html);
  /// Shows the effects that are known, and has the next one measured.
  void preview();

  Workbench &workbench_;
  RepairCommands &repair_;
  std::shared_ptr<const snapshot::Findings> findings_;
  const snapshot::Finding *finding_ = nullptr;
  /// One for each fix of the finding.
  std::vector<QLabel *> fixLabels_;
  /// As rich text, for the fixes of `findings_` that have been tried.
  std::map<const snapshot::Fix *, std::string> effects_;
};

} // namespace quantlens::ui
