#include "ui/Style.h"

#include "ui/Icons.h"
#include "ui/Themes.h"
#include "ui/panels/PageWriter.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QDialog>
#include <QIcon>
#include <QLabel>
#include <QLocale>
#include <QPainter>
#include <QProgressBar>
#include <QProxyStyle>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>
#include <QStyleOption>
#include <QToolButton>

#include <clocale>

namespace quantlens::ui {
namespace {

/// Fusion outlines fields darker than the window, which cannot be seen on a dark one.
class OutlinedFusion : public QProxyStyle {
public:
  OutlinedFusion() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption *option, QPainter *painter,
                     const QWidget *widget) const override {
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    const bool isRound = element == PE_IndicatorRadioButton;
    const bool isField = isRound || element == PE_IndicatorCheckBox || element == PE_FrameLineEdit;
    if (!isField || !Themes::isDark())
      return;
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(option->state.testFlag(State_HasFocus)
                        ? option->palette.highlight().color()
                        : option->palette.color(QPalette::Disabled, QPalette::Text));
    painter->setBrush(Qt::NoBrush);
    const QRectF outline = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
    const double radius = isRound ? outline.height() / 2 : 2;
    painter->drawRoundedRect(outline, radius, radius);
    if (isRound && option->state.testFlag(State_On)) {
      painter->setBrush(option->palette.highlight());
      painter->setPen(Qt::NoPen);
      painter->drawEllipse(outline.center(), radius / 2, radius / 2);
    }
    painter->restore();
  }

  int styleHint(StyleHint hint, const QStyleOption *option, const QWidget *widget,
                QStyleHintReturn *result) const override {
    // The light edge under disabled text blurs it.
    return hint == SH_EtchDisabledText ? 0 : QProxyStyle::styleHint(hint, option, widget, result);
  }

  /// A dialog must not be taller than a small screen, with its buttons out of reach.
  void polish(QWidget *widget) override {
    QProxyStyle::polish(widget);
    if (qobject_cast<QDialog *>(widget) && widget->testAttribute(Qt::WA_Resized))
      widget->resize(widget->size().boundedTo(widget->screen()->availableSize() - QSize(20, 50)));
  }
  using QProxyStyle::polish;
};

/// Takes the theme's colours as late as it can, so that its text may have been written any time.
class RichLabel : public QLabel {
protected:
  void paintEvent(QPaintEvent *event) override {
    setText(inTheme(text()));
    QLabel::paintEvent(event);
  }
};

} // namespace

void applyStyle() {
  QApplication::setStyle(new OutlinedFusion);
  // Qt has taken both locales from the environment. Files hold numbers with a point, and Qt's own
  // numbers stand next to those.
  std::setlocale(LC_NUMERIC, "C");
  QLocale::setDefault(QLocale::English);
  Themes::instance().followSystem();
  QApplication::setWindowIcon(icon("quantlens"));
}

void silencePlatformNotes() {
  static const QtMessageHandler print = qInstallMessageHandler(
      [](QtMsgType type, const QMessageLogContext &context, const QString &message) {
        if (!message.startsWith("This plugin does not support") &&
            !message.contains("XDG_RUNTIME_DIR not set"))
          print(type, context, message);
      });
}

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
