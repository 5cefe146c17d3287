#include "ui/SearchBox.h"

#include "ui/Diagnosis.h"
#include "ui/NodeSearch.h"
#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QAction>
#include <QBoxLayout>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>

namespace quantlens::ui {

SearchBox::SearchBox(Workbench &workbench)
    : workbench_(workbench), edit_(new QLineEdit), count_(plainLabel({}, "faint")),
      find_(makeAction(this, "find", "&Find", "Find an op", "Ctrl+F", [this] { activate(); })),
      next_(makeAction(this, "next-match", "&Next match", "Select the next match", "F3",
                       [this] { advance(1); })),
      previous_(makeAction(this, "previous-match", "&Previous match", "Select the previous match",
                           "Shift+F3", [this] { advance(-1); })) {
  find_->setIcon(icon("search"));
  for (QAction *action : commands())
    action->setEnabled(false);
  edit_->setObjectName("search");
  edit_->setAccessibleName("Find an op");
  edit_->setPlaceholderText("Find an op, name or type");
  edit_->setToolTip("Ctrl+F. Enter goes to the next match, Shift+Enter to the previous.\n"
                    "All words must fit, as in \"conv int8\". To narrow a word, start it with\n"
                    "op:, name:, type:, state: or finding:.");
  edit_->setClearButtonEnabled(true);
  edit_->addAction(icon("search"), QLineEdit::LeadingPosition);
  edit_->setMaximumWidth(260);
  count_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  auto *layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 4, 0);
  layout->addStretch();
  layout->addWidget(count_);
  layout->addWidget(edit_, 2);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  edit_->setEnabled(false);

  connect(edit_, &QLineEdit::textEdited, this, &SearchBox::search);
  connect(edit_, &QLineEdit::returnPressed, this, [this] {
    advance(QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
  });
  connect(&workbench, &Workbench::selectionChanged, this, &SearchBox::showCount);
  connect(&workbench, &Workbench::diagnosisChanged, this, [this] {
    edit_->setEnabled(workbench_.document() != nullptr);
    find_->setEnabled(edit_->isEnabled());
    findMatches();
  });
}

void SearchBox::search(const QString &text) {
  if (edit_->text() != text)
    edit_->setText(text);
  findMatches();
  if (!matches_.empty())
    workbench_.select(matches_.front());
}

void SearchBox::activate() {
  edit_->setFocus();
  edit_->selectAll();
}

void SearchBox::findMatches() {
  if (const Document *document = workbench_.document().get())
    matches_ = findNodes(edit_->text().simplified().toStdString(), *document,
                         workbench_.diagnosis().findings.get());
  showCount();
}

void SearchBox::advance(int by) {
  const auto count = std::ssize(matches_);
  if (count == 0)
    return;
  const auto at = std::ranges::find(matches_, workbench_.selection()) - matches_.begin();
  workbench_.select(matches_[at == count && by > 0 ? 0 : (at + by + count) % count]);
}

void SearchBox::showCount() {
  const auto count = std::ssize(matches_);
  const auto at = std::ranges::find(matches_, workbench_.selection()) - matches_.begin();
  for (QAction *action : {next_, previous_})
    action->setEnabled(count > 0);
  if (edit_->text().trimmed().isEmpty())
    count_->clear();
  else if (at == count)
    count_->setText(count == 1 ? "1 match" : QString("%L1 matches").arg(count));
  else
    count_->setText(QString("match %L1 of %L2").arg(at + 1).arg(count));
}

} // namespace quantlens::ui
