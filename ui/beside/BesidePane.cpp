#include "ui/beside/BesidePane.h"

#include "core/drawing/Labels.h"
#include "ui/SearchBox.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/beside/Beside.h"
#include "ui/beside/ViewLink.h"
#include "ui/graph/GraphPane.h"
#include "ui/graph/GraphView.h"
#include "ui/graph/Minimap.h"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QToolButton>

namespace quantlens::ui {
namespace {

/// A name and its role. The role gives way first, then the middle of the name.
class SideTitle : public QWidget {
public:
  explicit SideTitle(const char *name) { setObjectName(name); }

  void set(const Beside::Title &title) {
    title_ = title;
    setAccessibleName(title.name + ", " + title.role);
    setToolTip(plainToolTip(accessibleName()));
    update();
  }

protected:
  void paintEvent(QPaintEvent *) override {
    QPainter painter(this);
    QRect room = rect();
    const auto write = [&](const QString &text, bool isName) {
      QFont style = font();
      style.setBold(isName);
      painter.setFont(style);
      painter.setPen(toQColor(isName ? drawing::palette::text : drawing::palette::faintText));
      const QString shown = painter.fontMetrics().elidedText(
          text, isName ? Qt::ElideMiddle : Qt::ElideRight, room.width());
      painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine, shown);
      room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(shown) + 10);
    };
    write(title_.name, true);
    write(title_.role, false);
    if (room.width() > 40)
      write(title_.note, false);
  }

private:
  Beside::Title title_;
};

QFrame *titleBarOf(SideTitle *title, const QList<QWidget *> &controls) {
  auto *bar = new QFrame;
  bar->setObjectName("sideBar");
  // Both sides' graphs must start at one height.
  bar->setFixedHeight(bar->fontMetrics().height() + 14);
  auto *layout = new QHBoxLayout(bar);
  layout->setContentsMargins(10, 0, 4, 0);
  layout->setSpacing(2);
  layout->addWidget(title, 1);
  for (QWidget *control : controls)
    layout->addWidget(control);
  return bar;
}

/// Finds ops of the left side. It takes the title's place, and Ctrl+F while that side has the keys.
class LeftSearch : public SearchBox {
public:
  LeftSearch(Workbench &workbench, GraphView &view, QWidget &title)
      : SearchBox(workbench), view_(view), title_(title),
        toggle_(makeAction(this, "search", "Find on the left", "Find an op on this side", "",
                           [this] { setOpen(isHidden()); })) {
    toggle_->setObjectName("find-left");
    auto *edit = findChild<QLineEdit *>();
    edit->setObjectName("searchLeft");
    edit->setAccessibleName("Find an op on the left");
    edit->installEventFilter(this);
    view.installEventFilter(this);
    hide();
  }

  QAction *toggle() const { return toggle_; }

  void setOpen(bool isOpen) {
    title_.setHidden(isOpen);
    setVisible(isOpen);
    if (isOpen)
      activate();
  }

protected:
  bool eventFilter(QObject *watched, QEvent *event) override {
    if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress)
      return false;
    const auto *key = static_cast<QKeyEvent *>(event);
    const bool ends = watched != &view_ && key->key() == Qt::Key_Escape;
    if (!ends && !key->matches(QKeySequence::Find))
      return false;
    event->accept();
    if (event->type() == QEvent::KeyPress && ends)
      view_.setFocus();
    if (event->type() == QEvent::KeyPress)
      setOpen(!ends);
    return true;
  }

private:
  GraphView &view_;
  QWidget &title_;
  QAction *toggle_;
};

} // namespace

void addBesidePane(Beside &beside, GraphPane &pane, QAction *close) {
  auto *view = new GraphView(beside.left());
  view->setObjectName("leftGraph");
  view->setAccessibleName("Graph on the left");
  auto *leftTitle = new SideTitle("leftTitle");
  auto *rightTitle = new SideTitle("rightTitle");
  auto *search = new LeftSearch(beside.left(), *view, *leftTitle);
  QWidget *left = withMinimap(beside.left(), *view);
  putTitle(*left, titleBarOf(leftTitle, {search, toolButton(search->toggle()), toolButton(close)}));
  QWidget *rightBar = titleBarOf(rightTitle, {});
  pane.putBeside(left, rightBar);
  new ViewLink(beside, *view, pane.view(), left);

  const auto showTitles = [=, &beside] {
    if (!beside.isOpen())
      return;
    Beside::Title title = beside.leftTitle();
    if (const drawing::Scene *scene = view->scene(); scene && view->graphIndex() != 0)
      title.role += "  ·  " + toQt(drawing::titleOfGraph(*scene->snapshot, view->graphIndex()));
    // The legend above is that of the right side.
    if (beside.right().shownErrors() || beside.right().shownStates())
      title.note = "·  by precision";
    leftTitle->set(title);
    rightTitle->set(beside.rightTitle());
  };
  const QList<QWidget *> minimaps = pane.findChildren<QWidget *>("minimap");
  QObject::connect(view, &GraphView::sceneChanged, left, showTitles);
  for (const auto signal : {&Workbench::colouringChanged, &Workbench::diagnosisChanged})
    QObject::connect(&beside.right(), signal, left, showTitles);
  QObject::connect(&beside, &Beside::changed, left,
                   [=, &beside, &pane, wide = minimaps.front()->width()] {
                     constexpr int narrow = 52;
                     showTitles();
                     for (QWidget *minimap : minimaps)
                       minimap->setFixedWidth(beside.isOpen() ? narrow : wide);
                     if (!beside.isOpen() && left->isVisible()) {
                       pane.view().setFocus();
                       search->setOpen(false);
                     }
                     left->setVisible(beside.isOpen());
                     rightBar->setVisible(beside.isOpen());
                   });
}

} // namespace quantlens::ui
