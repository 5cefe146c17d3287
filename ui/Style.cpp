#include "ui/Style.h"

#include <QAction>
#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QLabel>
#include <QLocale>
#include <QPalette>
#include <QToolButton>

namespace quantlens::ui {

void applyStyle() {
  using namespace drawing;
  QApplication::setStyle("Fusion");
  // Qt's numbers stand next to ours, which are always written the English way.
  QLocale::setDefault(QLocale::English);
  const QColor accent = toQColor(colourOf(snapshot::Precision::Float32));
  QPalette colours(QColor(0xf3f5f8), toQColor(palette::paper));
  colours.setColor(QPalette::Highlight, accent);
  colours.setColor(QPalette::HighlightedText, toQColor(palette::paper));
  colours.setColor(QPalette::Link, accent);
  colours.setColor(QPalette::PlaceholderText, toQColor(palette::faintText));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    colours.setColor(role, toQColor(palette::text));
    colours.setColor(QPalette::Disabled, role, toQColor(tint(palette::faintText, 0.6)));
  }
  QApplication::setPalette(colours);

  QFile sheet(":/light.qss");
  if (sheet.open(QFile::ReadOnly))
    qApp->setStyleSheet(sheet.readAll());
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

QIcon icon(const QString &name) {
  return QIcon(":/icons/" + name + ".svg");
}

QLabel *plainLabel(const QString &text, const char *role) {
  auto *label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

QAction *makeAction(QWidget *owner, const char *name, const QString &text, const QString &hint,
                    const QString &shortcut, std::function<void()> perform) {
  auto *action = new QAction(icon(name), text, owner);
  action->setObjectName(name);
  action->setShortcut(QKeySequence(shortcut));
  action->setToolTip(hint + " (" + shortcut + ")");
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

} // namespace quantlens::ui
