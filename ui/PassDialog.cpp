#include "ui/PassDialog.h"

#include "ui/Strings.h"
#include "ui/Style.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QScrollArea>

namespace quantlens::ui {
namespace {

QLabel *note(const std::string &text) {
  QLabel *label = plainLabel(toQt(text), "faint");
  label->setWordWrap(true);
  return label;
}

} // namespace

PassDialog::PassDialog(const std::vector<session::PassDescription> &passes, QWidget *parent)
    : QDialog(parent), passes_(passes), list_(new QListWidget), options_(new QScrollArea),
      pipeline_(note({})), run_(new QPushButton("Run")) {
  setWindowTitle("Run a pass");
  resize(900, 600);
  for (const session::PassDescription &pass : passes)
    (new QListWidgetItem(toQt(pass.name), list_))->setToolTip(plainToolTip(toQt(pass.summary)));
  auto *search = new QLineEdit;
  search->setObjectName("passFilter");
  search->setAccessibleName("Find a pass");
  search->setPlaceholderText("Find a pass");
  search->setClearButtonEnabled(true);
  list_->setObjectName("passes");
  list_->setAccessibleName("Passes");
  list_->setSpacing(2);
  list_->setFixedWidth(list_->sizeHintForColumn(0) + 36);
  search->setFixedWidth(list_->width());
  options_->setWidgetResizable(true);
  options_->setFrameShape(QFrame::NoFrame);
  pipeline_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  pipeline_->setMinimumWidth(1);
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->addButton(run_, QDialogButtonBox::AcceptRole);

  auto *columns = new QGridLayout;
  columns->addWidget(search, 0, 0);
  columns->addWidget(list_, 1, 0);
  columns->addWidget(options_, 0, 1, 2, 1);
  auto *footer = new QHBoxLayout;
  footer->addWidget(pipeline_, 1);
  footer->addWidget(buttons);
  auto *layout = new QVBoxLayout(this);
  layout->addLayout(columns, 1);
  layout->addLayout(footer);

  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(list_, &QListWidget::currentRowChanged, this, &PassDialog::showPass);
  connect(search, &QLineEdit::textChanged, this, &PassDialog::filter);
  list_->setCurrentRow(0);
  run_->setDefault(true);
  search->setFocus();
}

void PassDialog::filter(const QString &text) {
  const auto holdsIt = [&](const std::string &words) {
    return toQt(words).contains(text.trimmed(), Qt::CaseInsensitive);
  };
  std::vector<int> matches;
  for (int row = 0; row < list_->count(); ++row) {
    list_->setRowHidden(row, !holdsIt(passes_[row].name) && !holdsIt(passes_[row].summary));
    if (!list_->isRowHidden(row))
      matches.push_back(row);
  }
  // A match by name comes before one by summary.
  const auto named =
      std::ranges::find_if(matches, [&](int row) { return holdsIt(passes_[row].name); });
  if (!matches.empty())
    list_->setCurrentRow(named != matches.end() ? *named : matches.front());
  options_->setEnabled(!matches.empty());
  run_->setEnabled(!matches.empty());
}

std::string PassDialog::pipeline() const {
  std::vector<std::string> values;
  values.reserve(values_.size());
  for (const auto &value : values_)
    values.push_back(value());
  return session::pipelineFor(passes_[list_->currentRow()], values);
}

void PassDialog::showPass(int row) {
  const session::PassDescription &pass = passes_[row];
  values_.clear();
  auto *page = new QWidget;
  auto *layout = new QVBoxLayout(page);
  layout->setSpacing(3);
  layout->addWidget(plainLabel(toQt(pass.name), "title"));
  layout->addWidget(note(pass.summary));
  for (const session::PassOption &option : pass.options) {
    layout->addSpacing(10);
    if (!option.isFlag)
      layout->addWidget(plainLabel(toQt(option.name)));
    QWidget *editor = addEditor(option);
    editor->setObjectName(toQt(option.name));
    editor->setAccessibleName(toQt(option.name));
    layout->addWidget(editor);
    layout->addWidget(note(option.description));
  }
  layout->addStretch();
  options_->setWidget(page);
  showPipeline();
}

QWidget *PassDialog::addEditor(const session::PassOption &option) {
  if (option.isFlag) {
    auto *box = new QCheckBox(toQt(option.name));
    box->setChecked(option.defaultValue == "true");
    connect(box, &QCheckBox::toggled, this, &PassDialog::showPipeline);
    values_.emplace_back([box] { return box->isChecked() ? "true" : "false"; });
    return box;
  }
  auto *edit = new QLineEdit(toQt(option.defaultValue));
  connect(edit, &QLineEdit::textChanged, this, &PassDialog::showPipeline);
  values_.emplace_back([edit] { return edit->text().trimmed().toStdString(); });
  return edit;
}

void PassDialog::showPipeline() {
  pipeline_->setText(toQt(pipeline()));
}

} // namespace quantlens::ui
