#include "ui/beside/Beside.h"
#include "core/drawing/DifferenceMarks.h"
#include "tests/ui/WindowFixture.h"
#include "ui/Strings.h"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QTabWidget>
#include <QtCore/qtestsupport_core.h>

namespace quantlens::ui {
namespace {

using snapshot::Aspect;
using snapshot::NodeId;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// A function of these ops in a row, over four floats.
std::string chainOf(const std::string &head, const std::vector<std::string> &ops) {
  std::string text = "func.func " + head + "(%0: tensor<4xf32>) -> tensor<4xf32> {\n";
  for (size_t index = 0; index < ops.size(); ++index) {
    const size_t brace = std::min(ops[index].find('{'), ops[index].size());
    text += formatted("%{0} = \"{1}\"(%{2}) {3} : (tensor<4xf32>) -> tensor<4xf32>\n", index + 1,
                      ops[index].substr(0, brace), index, ops[index].substr(brace));
  }
  return text + formatted("return %{0} : tensor<4xf32>\n", ops.size()) + "}\n";
}

class SideBySide : public WindowFixture {
protected:
  void wait() {
    settle();
    while (beside.isBusy())
      QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    settle();
  }
  void trigger(const char *action) {
    ASSERT_TRUE(widget<QAction>(action).isEnabled()) << action;
    widget<QAction>(action).trigger();
    wait();
  }
  void goTo(size_t step) {
    workbench.goTo(step);
    wait();
  }

  /// The left has twelve SIN first, and the right one COS last; their SOFTMAX differs.
  void openTwoVersions() {
    std::vector<std::string> ops(12, "tfl.sin");
    std::vector<std::string> shared = {"tfl.exp", "tfl.neg", "tfl.softmax{beta = 1.0 : f32}"};
    shared.insert(shared.end(), 20, "tfl.abs");
    ops.insert(ops.end(), shared.begin(), shared.end());
    shared[2] = "tfl.softmax{beta = 2.0 : f32}";
    shared.emplace_back("tfl.cos");
    openText(chainOf("@main", shared));
    trigger("beside-file");
    chooseFile(scratch.write("old.mlir", chainOf("@main", ops)));
    wait();
  }

  GraphView &left() { return widget<GraphView>("leftGraph"); }
  std::string title(const char *name) {
    return widget<QWidget>(name).accessibleName().toStdString();
  }
  NodeId leftOf(std::string_view type) {
    return std::ranges::find(left().scene()->graph->nodes, type, &snapshot::Node::type)->id;
  }
  QPoint leftPlaceOf(NodeId id) {
    const layout::Rect &card =
        left().scene()->cardOf(beside.left().document()->picture->locate(id)->node).rect;
    const layout::Point place = left().camera().toScreen({card.centre().x, card.top + 8});
    return QPointF(place.x, place.y).toPoint();
  }
  /// How far an op is lower on the screen on the left than on the right.
  int dropOf(std::string_view type) {
    return left().mapToGlobal(leftPlaceOf(leftOf(type))).y() -
           view.mapToGlobal(placeOf(firstOf(type))).y();
  }
  std::string leftSelection() {
    const snapshot::Node *node = beside.left().document()->picture->find(beside.left().selection());
    return node ? node->type : "";
  }
  static size_t marksIn(const GraphView &graph, Aspect aspect) {
    return std::ranges::count_if(graph.differences()->items, [&](snapshot::Aspects aspects) {
      return aspects.test(static_cast<size_t>(aspect));
    });
  }

  void dragAndDrop(const std::filesystem::path &file, QPoint place) {
    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(toQt(file))});
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent release(place, Qt::CopyAction, &files, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    EXPECT_TRUE(widget<QLabel>("dropZone").isVisible());
    QApplication::sendEvent(&window, &release);
    EXPECT_FALSE(widget<QLabel>("dropZone").isVisible());
    wait();
  }

  Beside &beside = window.beside();
};

TEST_F(SideBySide, BothSidesFoldAlike) {
  drop({sample("digits_detector.tflite")});
  trigger("fold-all");
  trigger("beside-pinned");
  const auto haveFolds = [&](size_t count) {
    return QTest::qWaitFor([&] {
      return left().scene()->folds.size() == count && view.scene()->folds.size() == count;
    });
  };
  EXPECT_TRUE(haveFolds(2));
  left().setFolded({left().scene()->folds.front().group}, false);
  EXPECT_TRUE(haveFolds(1));
  trigger("unfold-all");
  EXPECT_TRUE(haveFolds(0));
}

TEST_F(SideBySide, TheLeftFollowsItsFile) {
  openTwoVersions();
  for (const size_t count : {1U, 2U}) {
    std::filesystem::rename(
        scratch.write("new.mlir", chainOf("@main", std::vector<std::string>(count, "tfl.sin"))),
        scratch / "old.mlir");
    EXPECT_TRUE(QTest::qWaitFor(
        [&] { return beside.left().document()->state.snapshot->totals.ops == count; }, 20000));
  }
}

TEST_F(SideBySide, TheGraphStaysInTheMiddleWhenItNarrows) {
  openClassifier();
  view.zoomBy(1.1);
  const double middle = view.camera().visibleArea().centre().x;
  trigger("beside-pinned");
  EXPECT_NEAR(view.camera().visibleArea().centre().x, middle, 1);
}

TEST_F(SideBySide, TheSelectedOpStaysInSightWhenTheGraphNarrows) {
  openClassifier();
  workbench.select(firstOf("CONV_2D"));
  const layout::Point middle = view.camera().visibleArea().centre();
  view.centreOn({middle.x - view.width() / 2.0 + 180, middle.y});
  const auto isInSight = [&] {
    const layout::Rect area = view.camera().visibleArea();
    const snapshot::Index node = workbench.document()->picture->locate(selected().id)->node;
    return area.united(view.scene()->cardOf(node).rect) == area;
  };
  ASSERT_TRUE(isInSight());
  trigger("beside-pinned");
  EXPECT_TRUE(isInSight());
}

TEST_F(SideBySide, ThePreviousStepFollowsAndClosingLeavesAllAsItWas) {
  EXPECT_FALSE(widget<QAction>("beside-previous").isEnabled());
  openClassifier();
  const QSize size = view.size();
  press(Qt::Key_D, Qt::ControlModifier | Qt::ShiftModifier);
  wait();
  EXPECT_EQ(title("leftTitle"), "import, no step comes before it");
  EXPECT_EQ(textOf("differenceCount"), "No differences");
  EXPECT_FALSE(widget<QAction>("next-difference").isEnabled());

  goTo(1);
  EXPECT_EQ(title("leftTitle"), "import, previous step");
  EXPECT_EQ(title("rightTitle"), "calibrate, current step");
  EXPECT_EQ(marksIn(view, Aspect::OnlyRight), state().snapshot->totals.added);
  goTo(3);
  EXPECT_EQ(title("leftTitle"), "prepare-quantize, previous step");
  EXPECT_GT(marksIn(left(), Aspect::OnlyLeft), 0U);
  EXPECT_EQ(beside.differences()->right().counterpartOf(firstOf("CONV_2D")), leftOf("CONV_2D"));
  EXPECT_EQ(window.size(), QSize(1366, 768));

  press(Qt::Key_W, Qt::ControlModifier);
  EXPECT_FALSE(left().isVisible());
  EXPECT_EQ(view.differences(), nullptr);
  EXPECT_EQ(view.size(), size);
  EXPECT_EQ(stepTitle(), "quantize");
  EXPECT_EQ(widget<QTabWidget>("tables").currentIndex(), 0);
}

TEST_F(SideBySide, AStepIsPinnedFromItsOwnMenuWithoutMovingTheSession) {
  openClassifier();
  goTo(3);
  goTo(1);
  auto &steps = widget<QAbstractItemView>("steps");
  const auto offerFor = [&](int row) {
    Q_EMIT steps.customContextMenuRequested(
        steps.visualRect(steps.model()->index(row, 0)).center());
    widget<QMenu>("stepMenu").hide();
    return widget<QMenu>("stepMenu").actions().front();
  };
  EXPECT_FALSE(offerFor(4)->isEnabled());
  offerFor(3)->trigger();
  wait();
  EXPECT_EQ(title("leftTitle"), "quantize, pinned step");
  EXPECT_EQ(stepTitle(), "calibrate");
  EXPECT_TRUE(state().steps[3].hasRun);
  goTo(3);
  EXPECT_EQ(textOf("differenceCount"), "No differences");
}

TEST_F(SideBySide, APinnedStepOutlivesTheEditThatReplacesIt) {
  openClassifier();
  goTo(99);
  trigger("beside-pinned");
  recipe::Recipe recipe = state().recipe;
  recipe.io = recipe::IoType::Int8;
  workbench.setRecipe(recipe);
  wait();
  EXPECT_THAT(title("leftTitle"), HasSubstr("since replaced"));
  EXPECT_EQ(marksIn(left(), Aspect::OnlyLeft), 2U);
  EXPECT_EQ(marksIn(view, Aspect::Type), 2U);
  EXPECT_EQ(beside.differences()->all().size(), 4U);
}

TEST_F(SideBySide, TheFloatReferenceIsTheImportOrAFile) {
  openClassifier();
  goTo(99);
  trigger("beside-reference");
  EXPECT_EQ(title("leftTitle"), "import, float reference");
  const size_t count = beside.differences()->all().size();
  EXPECT_EQ(beside.differences()->countOf(Aspect::Weights), 0U);

  workbench.exportModel(scratch / "int8.tflite", false);
  settle();
  workbench.open(scratch / "int8.tflite");
  wait();
  EXPECT_FALSE(left().isVisible());
  workbench.compareWith(sample("digits_cnn.tflite"));
  wait();
  trigger("beside-reference");
  EXPECT_EQ(title("leftTitle"), "digits_cnn.tflite, float reference");
  EXPECT_EQ(title("rightTitle"), "int8.tflite, open model");
  EXPECT_EQ(beside.differences()->all().size(), count);
}

TEST_F(SideBySide, SelectingMovingAndZoomingOnEitherSideKeepsOpsAtOneHeight) {
  openTwoVersions();
  clickNode(firstOf("NEG"));
  EXPECT_EQ(leftSelection(), "NEG");
  EXPECT_NEAR(dropOf("NEG"), 0, 1);

  QTest::mouseClick(&left(), Qt::LeftButton, {}, leftPlaceOf(leftOf("EXP")));
  settle();
  EXPECT_EQ(selected().type, "EXP");
  EXPECT_NEAR(dropOf("EXP"), 0, 1);

  const int before = placeOf(firstOf("EXP")).y();
  QTest::keyClick(&left(), Qt::Key_Down);
  EXPECT_LT(placeOf(firstOf("EXP")).y(), before);
  EXPECT_NEAR(dropOf("EXP"), 0, 2);

  workbench.select(0);
  EXPECT_EQ(leftSelection(), "");
  view.zoomBy(0.8);
  QTest::keyClick(&view, Qt::Key_PageDown);
  EXPECT_DOUBLE_EQ(left().camera().zoom(), view.camera().zoom());
  EXPECT_NEAR(dropOf("ABS"), 0, 3);
}

TEST_F(SideBySide, EachSideCanBeSearched) {
  openTwoVersions();
  QTest::keyClicks(&widget<QLineEdit>("search"), "softmax");
  EXPECT_EQ(leftSelection(), "SOFTMAX");
  EXPECT_NEAR(dropOf("SOFTMAX"), 0, 1);

  left().setFocus();
  press(Qt::Key_F, Qt::ControlModifier);
  ASSERT_EQ(QApplication::focusWidget(), &widget<QLineEdit>("searchLeft"));
  QTest::keyClicks(QApplication::focusWidget(), "sin");
  EXPECT_EQ(leftSelection(), "SIN");
  EXPECT_EQ(workbench.selection(), 0U);
  press(Qt::Key_Escape);
  EXPECT_TRUE(widget<QWidget>("leftTitle").isVisible());
}

TEST_F(SideBySide, DifferencesAreMarkedListedAndVisitedInOrder) {
  openTwoVersions();
  EXPECT_EQ(textOf("differenceCount"), "14 differences");
  EXPECT_EQ(marksIn(left(), Aspect::OnlyLeft), 12U);
  EXPECT_EQ(marksIn(left(), Aspect::Options), 1U);
  EXPECT_EQ(marksIn(view, Aspect::Options), 1U);
  auto &list = widget<QAbstractItemView>("Differences");
  const QAbstractItemModelTester tester(list.model(),
                                        QAbstractItemModelTester::FailureReportingMode::Fatal);
  ASSERT_TRUE(list.isVisible());

  press(Qt::Key_F7);
  EXPECT_EQ(leftSelection(), "SIN");
  EXPECT_EQ(list.currentIndex().row(), 0);
  press(Qt::Key_F7, Qt::ShiftModifier);
  EXPECT_EQ(selected().type, "COS");
  clickRow(list, 3);
  EXPECT_EQ(beside.selectedDifference(), 3U);
  workbench.select(firstOf("ABS"));
  trigger("previous-difference");
  const int row = list.currentIndex().row();
  EXPECT_THAT((std::array{cellOf(list, row, 1), cellOf(list, row, 2), cellOf(list, row, 3),
                          cellOf(list, row, 4)}),
              ElementsAre("options", "beta", "1", "2"));

  clickButton("show-only_in_a");
  EXPECT_EQ(marksIn(left(), Aspect::OnlyLeft), 0U);
  EXPECT_EQ(list.model()->rowCount(), 2);
  trigger("next-difference");
  trigger("next-difference");
  EXPECT_EQ(selected().type, "SOFTMAX");
  trigger("close-beside");
  EXPECT_FALSE(list.isVisible());
}

TEST_F(SideBySide, EnteringAndLeavingASubgraphIsFollowed) {
  const std::string main = chainOf("@main", {"func.call{callee = @inner}"});
  const std::string inner = chainOf("private @inner", {"tfl.sin"});
  openText(main + inner);
  beside.showFile(scratch.write("old.mlir", main + chainOf("private @spare", {"tfl.cos"}) + inner));
  wait();
  QTest::mouseDClick(&left(), Qt::LeftButton, {}, leftPlaceOf(left().scene()->graph->nodes[1].id));
  settle();
  EXPECT_EQ(left().scene()->graph->name, "inner");
  EXPECT_EQ(view.scene()->graph->name, "inner");
  EXPECT_NEAR(dropOf("SIN"), 0, 1);
  press(Qt::Key_Left, Qt::AltModifier);
  EXPECT_EQ(left().graphIndex(), 0);
}

TEST_F(SideBySide, AModelDroppedOnTheLeftHalfGoesBesideAndABadOneChangesNothing) {
  openClassifier();
  const QPoint leftHalf = view.mapTo(&window, QPoint(60, 60));
  dragAndDrop(scratch.write("bad.tflite", "no model"), leftHalf);
  EXPECT_THAT(message(), HasSubstr("bad.tflite"));
  EXPECT_FALSE(left().isVisible());

  dragAndDrop(sample("digits_detector.tflite"), leftHalf);
  dragAndDrop(scratch / "bad.tflite", leftHalf);
  EXPECT_EQ(title("leftTitle"), "digits_detector.tflite, other model");
  EXPECT_EQ(state().model.filename(), "digits_cnn.tflite");
  EXPECT_NE(beside.differences(), nullptr);

  dragAndDrop(sample("digits_detector.tflite"), view.mapTo(&window, view.rect().center()));
  EXPECT_EQ(state().model.filename(), "digits_detector.tflite");
  EXPECT_FALSE(left().isVisible());
}

TEST_F(SideBySide, ASessionBringsBackWhatWasBeside) {
  openTwoVersions();
  press(Qt::Key_S, Qt::ControlModifier);
  chooseFile(scratch / "work.qlens");
  trigger("close-beside");
  workbench.openSession(scratch / "work.qlens");
  wait();
  EXPECT_EQ(title("leftTitle"), "old.mlir, other model");
  EXPECT_EQ(textOf("differenceCount"), "14 differences");
}

TEST_F(SideBySide, TheProgramTakesItAsAnOption) {
  const auto shoot = [&](const std::string &what) {
    return runProgram("quantlens", {sample("digits_cnn.tflite"), "--beside", what, "--screenshot",
                                    scratch / "shot.png", "--size", "1366x768"});
  };
  EXPECT_EQ(shoot("2"), 2);
  EXPECT_THAT(testing::contentsOf(scratch / "stderr"), HasSubstr("step 2 has not run"));
  ASSERT_EQ(shoot(sample("digits_detector.tflite")), 0);
  const QImage withFile(toQt(scratch / "shot.png"));
  ASSERT_EQ(shoot("previous"), 0);
  EXPECT_NE(QImage(toQt(scratch / "shot.png")), withFile);
}

} // namespace
} // namespace quantlens::ui
