// A user who does anything at any time. QUANTLENS_WALK_MOVES lengthens each walk, and
// QUANTLENS_WALK_SEED takes other ones.

#include "tests/ui/WindowFixture.h"

#include "ui/Diagnosis.h"
#include "ui/MenuEntries.h"
#include "ui/Strings.h"
#include "ui/TuneDialog.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QSlider>
#include <QTabBar>
#include <QtCore/qtestsupport_core.h>

#include <random>

namespace quantlens::ui {
namespace {

namespace fs = std::filesystem;

int setting(const char *name, int usual) {
  return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : usual;
}

class RandomWalk : public WindowFixture, public ::testing::WithParamInterface<int> {
protected:
  RandomWalk() {
    QObject::connect(&workbench, &Workbench::failed, &view, [](const QString &message) {
      // The standard library's complaints are our bugs, whatever the user did.
      EXPECT_THAT(message.toStdString(), Not(::testing::ContainsRegex("std::|::at|_M_|bad[_ ]")));
    });
  }

  size_t below(size_t count) { return random() % count; }

  template <typename Items>
  auto anyOf(const Items &items) {
    return items[below(items.size())];
  }

  /// Calls `use` with one of the controls of that kind that a user could reach, if there is one.
  template <typename Control>
  void withAny(const QWidget &top, const std::function<void(Control &)> &use) {
    QList<Control *> controls = top.findChildren<Control *>();
    controls.removeIf([&](const Control *control) {
      return !control->isVisible() || !control->isEnabled() || control->window() != &top;
    });
    if (controls.isEmpty())
      return;
    Control &control = *anyOf(controls);
    note(control.metaObject()->className() + (" " + control.objectName()));
    use(control);
  }

  void note(const QString &move) {
    if (qEnvironmentVariableIsSet("QUANTLENS_WALK_SEED"))
      std::cerr << move.toStdString() << '\n';
  }

  void triggerAnAction() {
    const MenuEntry entry = anyOf(entriesOf(*window.menuBar()));
    // A theme takes long to apply, and would outlast the test.
    if (entry.name == "Quit" || entry.name.startsWith("Theme") || !entry.action->isVisible() ||
        !entry.action->isEnabled())
      return;
    note(entry.name);
    entry.action->trigger();
  }

  void useAControl(const QWidget &top) {
    switch (below(5)) {
    case 0: return withAny<QAbstractButton>(top, [](auto &button) { button.click(); });
    case 1:
      return withAny<QComboBox>(
          top, [&](auto &box) { QTest::keyClick(&box, below(2) ? Qt::Key_Down : Qt::Key_Up); });
    case 2:
      return withAny<QAbstractItemView>(top, [&](auto &table) {
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, placeIn(*table.viewport()));
      });
    case 3:
      return withAny<QTabBar>(top, [&](auto &tabs) { tabs.setCurrentIndex(below(tabs.count())); });
    default:
      return withAny<QLineEdit>(top, [&](auto &edit) {
        edit.selectAll();
        QTest::keyClicks(&edit, anyOf(QStringList{"conv", "type:int8", "-1", "0.5", "1,0", " "}));
        QTest::keyClick(&edit, Qt::Key_Return);
      });
    }
  }

  QPoint placeIn(const QWidget &part) {
    return QPoint(below(std::max(1, part.width())), below(std::clamp(part.height(), 1, 120)));
  }

  void selectSomeOps() {
    const std::vector<snapshot::Node> &nodes = anyOf(graphs())->nodes;
    std::vector<snapshot::NodeId> chosen;
    for (size_t at = below(nodes.size()), count = 1 + below(5) / 3; count > 0 && at < nodes.size();
         --count)
      chosen.push_back(nodes[at++].id);
    note("select");
    workbench.selectAll(chosen);
  }

  std::vector<const snapshot::Graph *> graphs() {
    std::vector<const snapshot::Graph *> all;
    for (const snapshot::Graph &graph : state().snapshot->graphs)
      all.push_back(&graph);
    return all;
  }

  void answer(QFileDialog &dialog) {
    const bool saves = dialog.acceptMode() == QFileDialog::AcceptSave;
    if (below(4) == 0 || dialog.fileMode() == QFileDialog::Directory)
      return dialog.reject();
    if (saves)
      files.push_back(scratch /
                      (std::to_string(files.size()) + "." + dialog.defaultSuffix().toStdString()));
    const fs::path file = saves ? files.back() : anyOf(files);
    if (!saves && !fs::exists(file))
      return dialog.reject();
    note(toQt(file.filename()));
    auto *name = dialog.findChild<QLineEdit *>("fileNameEdit");
    name->setText(toQt(file));
    QTest::keyClick(name, Qt::Key_Return);
  }

  void answer(QDialog &dialog) {
    note("in " + dialog.windowTitle());
    if (auto *chooser = dynamic_cast<QFileDialog *>(&dialog))
      return answer(*chooser);
    if (auto *question = dynamic_cast<QMessageBox *>(&dialog))
      return anyOf(question->buttons())->click();
    if (dynamic_cast<TuneDialog *>(&dialog)) {
      // A whole tuning would take most of the walk's time.
      if (below(2))
        widget<QAbstractButton>("startTuning").click();
      QTest::qWait(static_cast<int>(below(80)));
      return dialog.reject();
    }
    // Enter in the palette may choose any command, Quit among them.
    if (below(3) == 0 || dialog.windowTitle() == "Commands")
      return dialog.reject();
    useAControl(dialog);
  }

  void move() {
    if (auto *dialog = dynamic_cast<QDialog *>(QApplication::activeModalWidget()))
      return answer(*dialog);
    const size_t roll = below(100);
    if (roll < 40)
      triggerAnAction();
    else if (roll < 65)
      useAControl(window);
    else if (roll < 78)
      selectSomeOps();
    else if (roll < 86)
      widget<QAction>(anyOf(QStringList{"step", "run", "step-into"})).trigger();
    else if (roll < 89)
      withAny<QSlider>(window, [&](auto &bar) { bar.setValue(below(bar.maximum() + 1)); });
    else if (roll < 95)
      widget<QAction>("close").trigger();
    else
      expectAllToAgree();
  }

  void expectAllToAgree() {
    note("settle");
    ASSERT_TRUE(QTest::qWaitFor([&] { return workbench.isIdle(); }, 100000));
    const std::shared_ptr<const Document> document = workbench.document();
    EXPECT_EQ(view.scene()->snapshot, &document->picture->snapshot());
    for (const snapshot::NodeId node : workbench.selectedNodes())
      EXPECT_TRUE(document->picture->find(node));
    EXPECT_FALSE(workbench.diagnosis().isMeasuring);
    EXPECT_FALSE(widget<QAction>("close").isEnabled());

    std::optional<session::State> held;
    workbench.whenIdle({"look",
                        [&](session::Session &session, const Job &) {
                          return [&, state = session.state()] { held = state; };
                        },
                        nullptr});
    ASSERT_TRUE(QTest::qWaitFor([&] { return workbench.isIdle(); }, 100000));
    // An answer that was on its way may have asked for more.
    if (workbench.document() != document)
      return;
    EXPECT_EQ(held->current, document->state.current);
    EXPECT_EQ(held->snapshot, document->state.snapshot);
    EXPECT_TRUE(held->recipe == document->state.recipe);
  }

  std::mt19937 random = std::mt19937(GetParam() + 3 * setting("QUANTLENS_WALK_SEED", 0));
  std::vector<fs::path> files = {sample("digits_cnn.tflite"), sample("digits_detector.tflite"),
                                 sample("digits.npz")};
};

TEST_P(RandomWalk, LeavesTheWindowShowingWhatTheSessionHolds) {
  workbench.open(files[GetParam() % 2], {.randomCount = 8});
  workbench.goTo(2 * GetParam());
  settle();
  for (int left = setting("QUANTLENS_WALK_MOVES", 150); left > 0 && !HasFailure(); --left) {
    move();
    // Often too short for the worker to answer.
    QTest::qWait(static_cast<int>(below(4) * below(4)));
  }
  expectAllToAgree();
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomWalk, ::testing::Range(0, 3));

} // namespace
} // namespace quantlens::ui
