#include "ui/beside/BesideCommands.h"

#include "ui/Commands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/beside/BesidePane.h"
#include "ui/beside/DifferenceList.h"
#include "ui/graph/GraphPane.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QDropEvent>
#include <QLabel>
#include <QMenu>
#include <QMimeData>

namespace quantlens::ui {
namespace {

/// Empty unless just one model is dragged.
std::filesystem::path modelOf(const QDropEvent &event) {
  const QList<QUrl> urls = event.mimeData()->urls();
  return urls.size() == 1 && urls.front().isLocalFile()
             ? Commands::modelIn(urls.front().toLocalFile())
             : std::filesystem::path();
}

} // namespace

BesideCommands::BesideCommands(Workbench &workbench, Commands &commands, QWidget *window)
    : workbench_(workbench), commands_(commands), window_(window), beside_(workbench),
      previous_(makeAction(window, "beside-previous", "The &previous step",
                           "Show the step before the current one beside it, as you step",
                           "Ctrl+Shift+D", [this] { beside_.showPreviousStep(); })),
      pin_(makeAction(window, "beside-pinned", "P&in this step",
                      "Keep this step beside the graph while you step or edit", "",
                      [this] { beside_.pin(workbench_.document()->state.current); })),
      reference_(makeAction(window, "beside-reference", "The &float reference",
                            "Show the float model beside the graph", "",
                            [this] {
                              if (!beside_.showReference())
                                askForModel("Choose the float model");
                            })),
      file_(makeAction(window, "beside-file", "Another &model…",
                       "Show another model's file beside the graph", "",
                       [this] { askForModel("Choose the model to show beside this one"); })),
      previousDifference_(makeAction(window, "previous-difference", "P&revious difference",
                                     "Select the previous difference", "Shift+F7",
                                     [this] { beside_.advance(false); })),
      nextDifference_(makeAction(window, "next-difference", "&Next difference",
                                 "Select the next difference", "F7",
                                 [this] { beside_.advance(true); })),
      close_(makeAction(window, "close-beside", "&Close the left side", "Close the left side",
                        "Ctrl+W", [this] { beside_.close(); })) {
  close_->setIcon(icon("close"));
  connect(&workbench, &Workbench::documentChanged, this, &BesideCommands::updateActions);
  connect(&beside_, &Beside::changed, this, [this] {
    updateActions();
    if (!furnish_)
      return;
    std::exchange(furnish_, nullptr)();
    // For those who have only now begun to listen.
    Q_EMIT beside_.changed();
  });
  updateActions();
  window->installEventFilter(this);
}

void BesideCommands::furnish(GraphPane &pane, QTabWidget &tabs) {
  pane_ = &pane;
  furnish_ = [this, &tabs] {
    auto &column = *static_cast<QBoxLayout *>(pane_->parentWidget()->layout());
    addBesidePane(beside_, *pane_, close_);
    column.insertWidget(column.indexOf(pane_) + 1,
                        makeDifferenceBar(beside_, {previousDifference_, nextDifference_}));
    addDifferenceList(beside_, tabs);
  };
}

void BesideCommands::addMenu(QMenu &parent) {
  QMenu *menu = parent.addMenu("Side by &side");
  menu->addActions({previous_, pin_, reference_, file_});
  menu->addSeparator();
  menu->addActions({nextDifference_, previousDifference_});
  menu->addSeparator();
  menu->addAction(close_);
}

void BesideCommands::offerOn(QAbstractItemView &steps) {
  auto *menu = new QMenu(&steps);
  menu->setObjectName("stepMenu");
  steps.setContextMenuPolicy(Qt::CustomContextMenu);
  connect(&steps, &QWidget::customContextMenuRequested, this, [=, this, &steps](QPoint place) {
    menu->clear();
    if (const int row = steps.indexAt(place).row(); row >= 0)
      menu->addAction(pin_->icon(), "Show this &step beside the current one", this,
                      [this, row] { beside_.pin(row); })
          ->setEnabled(workbench_.document()->state.steps[row].hasRun);
    menu->addAction(previous_->icon(), "Always show the &previous step beside it", previous_,
                    &QAction::trigger);
    if (beside_.isOpen())
      menu->addAction(close_);
    menu->popup(steps.viewport()->mapToGlobal(place));
  });
}

void BesideCommands::updateActions() {
  for (QAction *action : {previous_, pin_, reference_, file_})
    action->setEnabled(workbench_.document() != nullptr);
  const std::shared_ptr<const snapshot::Differences> differences = beside_.differences();
  for (QAction *action : {previousDifference_, nextDifference_})
    action->setEnabled(differences && !differences->all().empty());
  close_->setEnabled(beside_.isOpen());
}

void BesideCommands::askForModel(const QString &title) {
  commands_.askForModel(title, [this](const auto &model) { beside_.showFile(model); });
}

void BesideCommands::showDropZone(bool isAimedAt) {
  if (!dropZone_) {
    dropZone_ = plainLabel("Drop the model here\nto show it side by side");
    dropZone_->setParent(window_);
    dropZone_->setObjectName("dropZone");
    dropZone_->setAlignment(Qt::AlignCenter);
    dropZone_->setAttribute(Qt::WA_TransparentForMouseEvents);
  }
  dropZone_->setGeometry(
      QRect(pane_->mapTo(window_, QPoint()), QSize(pane_->width() / 2, pane_->height()))
          .adjusted(8, 8, -8, -8));
  setRole(*dropZone_, isAimedAt ? "aimedAt" : "");
  dropZone_->raise();
  dropZone_->show();
}

bool BesideCommands::eventFilter(QObject *, QEvent *event) {
  const QEvent::Type type = event->type();
  if (type != QEvent::DragEnter && type != QEvent::DragMove && type != QEvent::Drop) {
    if (type == QEvent::DragLeave && dropZone_)
      dropZone_->hide();
    return false;
  }
  auto *drag = static_cast<QDropEvent *>(event);
  const std::filesystem::path model = modelOf(*drag);
  if (!workbench_.document() || model.empty())
    return false;
  const bool isAimedAt = dropZone_ && dropZone_->geometry().contains(drag->position().toPoint());
  showDropZone(isAimedAt);
  if (type != QEvent::Drop)
    return false;
  dropZone_->hide();
  if (isAimedAt)
    beside_.showFile(model);
  return isAimedAt;
}

} // namespace quantlens::ui
