#include "ui/Style.h"

#include "ui/Icons.h"
#include "ui/Themes.h"
#include "ui/panels/PageWriter.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QIcon>
#include <QLabel>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QStyle>
#include <QToolButton>

namespace quantlens::ui {
namespace {

/// Takes the theme's colours as late as it can, so that its text may have been written any time.
class RichLabel : public QLabel {
protected:
  void paintEvent(QPaintEvent *event) override {
    setText(inTheme(text()));
    QLabel::paintEvent(event);
  }
};

} // namespace

QColor toQColor(drawing::Colour colour) {
  return QColor::fromRgb(Themes::isDark() ? colour.dark : colour.light);
}

QIcon icon(const QString &name) {
  return svgIcon(":/icons/" + name + ".svg");
}

QLabel *plainLabel(const QString &text, const char *role) {
  auto *label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

void setRole(QWidget &widget, const char *role) {
  widget.setProperty("role", role);
  widget.style()->polish(&widget);
}

QLabel *richLabel(const QString &name) {
  auto *label = new RichLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::RichText);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::LinksAccessibleByMouse);
  label->setWordWrap(true);
  // A long word must not widen the panel.
  label->setMinimumWidth(1);
  return label;
}

QAction *makeAction(QWidget *owner, const char *name, const QString &text, const QString &hint,
                    const QString &shortcut, std::function<void()> perform) {
  auto *action = new QAction(icon(name), text, owner);
  action->setObjectName(name);
  action->setShortcut(QKeySequence(shortcut));
  action->setToolTip(shortcut.isEmpty() ? hint : hint + " (" + shortcut + ")");
  QObject::connect(action, &QAction::triggered, owner, std::move(perform));
  return action;
}

void bind(QAbstractButton *button, QAction *action) {
  button->setToolTip(action->toolTip());
  button->setEnabled(action->isEnabled());
  QObject::connect(button, &QAbstractButton::clicked, action, &QAction::trigger);
  QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
}

QToolButton *toolButton(QAction *action, Qt::ToolButtonStyle style) {
  auto *button = new QToolButton;
  button->setDefaultAction(action);
  button->setToolButtonStyle(style);
  return button;
}

QPushButton *pushButton(const QString &name, const QString &text) {
  auto *button = new QPushButton(text);
  button->setObjectName(name);
  // Once disabled, it would pass the focus on to a text field, which takes Ctrl+Z for itself.
  button->setFocusPolicy(Qt::TabFocus);
  return button;
}

QPushButton *buttonFor(QAction *action, const QString &text, const char *name) {
  QPushButton *button = pushButton(name, text);
  button->setIcon(action->icon());
  bind(button, action);
  return button;
}

QAbstractButton *linkButton(const char *name, const QString &text) {
  auto *button = new QToolButton;
  button->setObjectName(name);
  button->setText(text);
  button->setProperty("role", "link");
  return button;
}

QBoxLayout *headingRow(QLabel *heading, const QList<QWidget *> &links) {
  auto *row = new QHBoxLayout;
  row->setSpacing(0);
  row->addWidget(heading, 1);
  for (QWidget *link : links)
    row->addWidget(link);
  return row;
}

QBoxLayout *barAbove(QWidget &panel, QWidget *content) {
  auto *bar = new QFrame;
  bar->setObjectName("panelBar");
  auto *controls = new QHBoxLayout(bar);
  controls->setContentsMargins(8, 3, 6, 3);
  controls->setSpacing(4);
  auto *layout = new QVBoxLayout(&panel);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(bar);
  layout->addWidget(content, 1);
  return controls;
}

QBoxLayout *scrollingColumn(QScrollArea &area) {
  auto *page = new QWidget;
  auto *layout = new QVBoxLayout(page);
  area.setFrameShape(QFrame::NoFrame);
  area.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area.setWidgetResizable(true);
  page->setObjectName("page");
  area.setWidget(page);
  return layout;
}

void showProgress(QProgressBar &bar, size_t done, size_t total) {
  constexpr int steps = 1000;
  bar.setMaximum(total == 0 ? 0 : steps);
  bar.setValue(total == 0 ? 0 : static_cast<int>(done * steps / total));
}

} // namespace quantlens::ui
