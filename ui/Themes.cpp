#include "ui/Themes.h"

#include "ui/Style.h"

#include <QActionGroup>
#include <QApplication>
#include <QFile>
#include <QMenu>
#include <QToolTip>

namespace quantlens::ui {
namespace {

using namespace drawing;

bool &isThreadDark() {
  thread_local bool isDark = false;
  return isDark;
}

constexpr Colour bar{0xf3f6fa, 0x252b35};
constexpr Colour button{0xf3f5f8, 0x242a33};
constexpr Colour border{0xd0d6de, 0x4a5462};
constexpr Colour disabled{0x9fa6af, 0x7a8491};

QPalette widgetPalette() {
  QPalette colours(toQColor(button), toQColor(palette::paper));
  const auto set = [&](QPalette::ColorRole role, Colour colour) {
    colours.setColor(role, toQColor(colour));
  };
  set(QPalette::Base, palette::paper);
  set(QPalette::AlternateBase, palette::background);
  set(QPalette::Highlight, palette::accent);
  set(QPalette::HighlightedText, palette::paper);
  set(QPalette::Link, palette::accent);
  set(QPalette::PlaceholderText, palette::faintText);
  set(QPalette::ToolTipBase, bar);
  set(QPalette::ToolTipText, palette::text);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    set(role, palette::text);
    colours.setColor(QPalette::Disabled, role, toQColor(disabled));
  }
  return colours;
}

QString styleSheet() {
  const std::initializer_list<std::pair<QString, Colour>> colours = {
      {"accent", palette::accent},
      {"accentInk", inkOf(palette::accent)},
      {"added", palette::added},
      {"addedFill", tint(palette::added, 0.1)},
      {"background", palette::background},
      {"bar", bar},
      {"border", border},
      {"caution", palette::caution},
      {"cautionFill", tint(palette::caution, 0.12)},
      {"chosen", tint(palette::accent, 0.2)},
      {"disabled", disabled},
      {"faintRule", tint(palette::faintText, 0.14)},
      {"faintText", palette::faintText},
      {"hovered", tint(palette::accent, 0.1)},
      {"paper", palette::paper},
      {"removed", palette::removed},
      {"removedFill", tint(palette::removed, 0.1)},
      {"rule", tint(palette::faintText, 0.2)},
      {"text", palette::text},
      {"touched", palette::touched},
      {"touchedFill", tint(palette::touched, 0.06)},
  };
  QFile file(":/window.qss");
  QString sheet = file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
  for (const auto &[name, colour] : colours)
    sheet.replace("@" + name + ";", toQColor(colour).name() + ";");
  return sheet;
}

} // namespace

Themes &Themes::instance() {
  static Themes themes;
  return themes;
}

bool Themes::isDark() {
  return isThreadDark();
}

void Themes::choose(const QString &choice) {
  choice_ = choice == "light" || choice == "dark" ? choice : "system";
  if (wantsDark() != isDark())
    apply();
}

void Themes::followSystem() {
  // A palette with nothing set brings back the platform's, which is all that Qt 6.4 tells of it.
  QApplication::setPalette(QPalette());
  const QPalette system = QApplication::palette();
  isSystemDark_ = system.window().color().lightness() < system.windowText().color().lightness();
  apply();
}

void Themes::addMenu(QMenu &parent, const std::function<void(const QString &)> &remember) {
  QMenu *menu = parent.addMenu("&Theme");
  auto *group = new QActionGroup(menu);
  for (const QString title : {"System", "Light", "Dark"}) {
    const QString choice = title.toLower();
    QAction *action = menu->addAction("&" + title, menu, [this, choice, remember] {
      choose(choice);
      remember(choice);
    });
    action->setObjectName("theme-" + choice);
    action->setCheckable(true);
    group->addAction(action);
    connect(menu, &QMenu::aboutToShow, action,
            [this, action, choice] { action->setChecked(choice == choice_); });
  }
  parent.parentWidget()->window()->installEventFilter(this);
}

bool Themes::eventFilter(QObject * /*watched*/, QEvent *event) {
  if (event->type() == QEvent::ThemeChange)
    QMetaObject::invokeMethod(this, &Themes::followSystem, Qt::QueuedConnection);
  return false;
}

bool Themes::wantsDark() const {
  return choice_ == "system" ? isSystemDark_ : choice_ == "dark";
}

void Themes::apply() {
  isThreadDark() = wantsDark();
  const QPalette colours = widgetPalette();
  QApplication::setPalette(colours);
  QToolTip::setPalette(colours);
  qApp->setStyleSheet(styleSheet());
  Q_EMIT changed();
}

} // namespace quantlens::ui
