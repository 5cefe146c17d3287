#include "tests/ui/WindowFixture.h"

#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Themes.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAbstractSpinBox>
#include <QAccessible>
#include <QAction>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QTextEdit>

namespace quantlens::ui {
namespace {

using namespace drawing;

double shareOfLightPixels(const QImage &picture) {
  double count = 0;
  for (int y = 0; y < picture.height(); ++y)
    for (int x = 0; x < picture.width(); ++x)
      count += qGray(picture.pixel(x, y)) > 200 ? 1 : 0;
  return count / picture.width() / picture.height();
}

class Theming : public WindowFixture {
protected:
  ~Theming() override { Themes::instance().choose("system"); }

  void choose(const QString &theme) {
    widget<QAction>("theme-" + theme).trigger();
    settle();
  }
};

TEST_F(Theming, EveryPartOfTheWindowFollowsAtOnce) {
  openClassifier();
  workbench.goTo(4);
  settle();
  workbench.select(firstOf("CONV_2D"));
  settle();
  EXPECT_GT(shareOfLightPixels(window.grab().toImage()), 0.8);
  choose("dark");
  for (QWidget *part : window.findChildren<QWidget *>())
    if (part->isVisible() && part->width() > 60 && part->height() > 20)
      EXPECT_LT(
          shareOfLightPixels(window.grab({part->mapTo(&window, QPoint()), part->size()}).toImage()),
          0.25)
          << part->metaObject()->className() << ' ' << part->objectName().toStdString();
  const std::string faint = toQColor(palette::faintText).name().toStdString();
  EXPECT_THAT(widget<QTextEdit>("inspector").toHtml().toStdString(), ::testing::HasSubstr(faint));
  EXPECT_THAT(widget<QLabel>("errorText").text().toStdString(), ::testing::HasSubstr(faint));
  choose("light");
  EXPECT_GT(shareOfLightPixels(window.grab().toImage()), 0.8);
}

TEST_F(Theming, IconsTakeTheThemesColours) {
  const QIcon close = icon("close");
  const auto centre = [&] { return close.pixmap(48).toImage().pixelColor(24, 24); };
  EXPECT_EQ(centre().alpha(), 255);
  EXPECT_LT(centre().lightness(), 100);
  choose("dark");
  EXPECT_GT(centre().lightness(), 180);
  choose("system");
  EXPECT_LT(centre().lightness(), 100);
}

TEST_F(Theming, ExportsStayLight) {
  openClassifier();
  choose("dark");
  for (const char *name : {"graph.svg", "graph.png"}) {
    widget<QAction>("export-graph").trigger();
    settle();
    chooseFile(scratch / name);
    EXPECT_EQ(QImage(toQt(scratch / name)).pixel(2, 2) & RGB_MASK, palette::background.light)
        << message();
  }
}

TEST_F(Theming, TheChoiceIsRemembered) {
  const QString folder = toQt(scratch / "state");
  MainWindow(folder).findChild<QAction *>("theme-dark")->trigger();
  Themes::instance().choose("light");
  const MainWindow next(folder);
  EXPECT_TRUE(Themes::isDark());
}

TEST_F(Theming, AScreenshotTakesItsThemeFromTheCommandLine) {
  const std::string png = (scratch / "shot.png").string();
  ASSERT_EQ(runProgram("quantlens", {"--theme", "dark", "--screenshot", png}), 0);
  EXPECT_LT(shareOfLightPixels(QImage(toQt(png))), 0.1);
  EXPECT_EQ(runProgram("quantlens", {"--theme", "blue", "--screenshot", png}), 2);
}

template <typename... Kinds>
bool isAnyOf(const QWidget *widget) {
  return (qobject_cast<const Kinds *>(widget) || ...);
}

void expectNamesIn(const QWidget &top) {
  int controls = 0;
  for (QWidget *part : top.findChildren<QWidget *>()) {
    const bool isControl = isAnyOf<QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox,
                                   QLineEdit, QSlider, QTextEdit>(part);
    // Qt makes these as parts of another control.
    const bool isInner =
        isAnyOf<QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit>(part->parentWidget()) ||
        part->objectName().startsWith("qt_") || part->window() != &top;
    if (!isControl || isInner)
      continue;
    ++controls;
    const QAccessibleInterface *spoken = QAccessible::queryAccessibleInterface(part);
    EXPECT_FALSE(spoken->text(QAccessible::Name).isEmpty())
        << part->metaObject()->className() << " '" << part->objectName().toStdString() << "' in "
        << part->parentWidget()->metaObject()->className() << " of "
        << top.windowTitle().toStdString();
  }
  EXPECT_GT(controls, 1);
}

using Accessibility = WindowFixture;

TEST_F(Accessibility, EveryControlHasAName) {
  openClassifier();
  expectNamesIn(window);
  for (const char *action : {"samples", "pass", "tune", "commands"}) {
    widget<QAction>(action).trigger();
    settle();
    auto &dialog = openDialog<QDialog>();
    expectNamesIn(dialog);
    dialog.reject();
    settle();
  }
}

} // namespace
} // namespace quantlens::ui
