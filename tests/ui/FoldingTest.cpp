#include "tests/ui/WindowFixture.h"

#include "core/drawing/Frames.h"
#include "core/drawing/Heat.h"
#include "tests/layout/BrokenGraphviz.h"
#include "ui/Diagnosis.h"
#include "ui/GraphExport.h"
#include "ui/Strings.h"

#include <QAction>

#include <regex>

namespace quantlens::ui {
namespace {

using snapshot::NodeId;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Folding : public WindowFixture {
protected:
  /// The classifier, with the groups `block`, `inner` within it, and `top`.
  void openGrouped() {
    const std::string path = (scratch / "grouped.mlir").string();
    ASSERT_EQ(runProgram("quantlens-cli", {"convert", sample("digits_cnn.tflite"), "-o", path}), 0);
    std::string text = testing::contentsOf(path);
    for (const auto &[names, scope] : {std::pair("depthwise|project", "block/inner"),
                                       {"residual", "block"},
                                       {"head|flatten|classes", "top"}})
      text = std::regex_replace(text, std::regex(formatted("\"({0})/", names)),
                                formatted("\"{0}/$1/", scope));
    drop({scratch.write("grouped.mlir", text), sample("digits.npz")});
    ASSERT_THAT(open(), ElementsAre("block", "inner", "top"));
  }

  std::vector<std::string> titlesOf(const auto &parts) {
    std::vector<std::string> titles;
    titles.reserve(parts.size());
    for (const auto &part : parts)
      titles.push_back(view.scene()->groups->all[part.group].title);
    return titles;
  }
  std::vector<std::string> open() { return titlesOf(view.scene()->frames); }
  std::vector<std::string> folded() { return titlesOf(view.scene()->folds); }

  layout::PlacedFrame placeOfGroup(std::string_view title) {
    const std::vector<drawing::Group> &groups = view.scene()->groups->all;
    return view.scene()
        ->placeOf(std::ranges::find(groups, title, &drawing::Group::title) - groups.begin())
        .value();
  }
  QPoint onScreen(layout::Point point) {
    const layout::Point place = view.camera().toScreen(point);
    return QPointF(place.x, place.y).toPoint();
  }
  QPoint titleOf(std::string_view group) {
    const layout::PlacedFrame place = placeOfGroup(group);
    return onScreen({place.spine, place.rect.top + 8});
  }

  void click(QPoint place) {
    QTest::mouseClick(&view, Qt::LeftButton, {}, place);
    settle();
  }
  /// With the click that comes before it.
  void doubleClick(QPoint place) {
    click(place);
    QTest::mouseDClick(&view, Qt::LeftButton, {}, place);
    settle();
  }
  void foldAll() { press(Qt::Key_Left, Qt::ControlModifier | Qt::ShiftModifier); }
  bool isEnabled(const char *action) { return widget<QAction>(action).isEnabled(); }
};

TEST_F(Folding, TheMouseFoldsAndUnfoldsAGroupInItsPlace) {
  openGrouped();
  const QPoint place = titleOf("block");
  doubleClick(place);
  EXPECT_THAT(folded(), ElementsAre("block"));
  EXPECT_EQ(titleOf("block"), place);
  click(place);
  EXPECT_EQ(workbench.selectedNodes().size(), 3U);
  EXPECT_THAT(folded(), ElementsAre("block"));
  doubleClick(place);
  EXPECT_THAT(folded(), IsEmpty());
  EXPECT_EQ(titleOf("block"), place);

  doubleClick(onScreen(drawing::foldSignOf(placeOfGroup("inner").rect).centre()));
  EXPECT_THAT(folded(), ElementsAre("inner"));
  click(onScreen(drawing::foldSignOf(placeOfGroup("inner").rect).centre()));
  EXPECT_THAT(folded(), IsEmpty());
}

TEST_F(Folding, TheKeysFoldOutwardsFromTheSelectionAndBack) {
  openGrouped();
  EXPECT_FALSE(isEnabled("fold") || isEnabled("unfold"));
  clickNode(firstOf("DEPTHWISE_CONV_2D"));
  press(Qt::Key_Left, Qt::ControlModifier);
  EXPECT_THAT(folded(), ElementsAre("inner"));
  press(Qt::Key_Left, Qt::ControlModifier);
  EXPECT_THAT(folded(), ElementsAre("block"));
  EXPECT_FALSE(isEnabled("fold"));
  press(Qt::Key_Right, Qt::ControlModifier);
  EXPECT_THAT(folded(), ElementsAre("inner"));
  press(Qt::Key_Right, Qt::ControlModifier);
  EXPECT_THAT(folded(), IsEmpty());
  EXPECT_EQ(selected().type, "DEPTHWISE_CONV_2D");
}

TEST_F(Folding, AllGroupsFoldByLevelsOrAtOnceAndCanBeHidden) {
  openGrouped();
  EXPECT_FALSE(isEnabled("unfold-all") || isEnabled("unfold-level"));
  press(Qt::Key_Comma, Qt::ControlModifier);
  EXPECT_THAT(folded(), ElementsAre("inner"));
  press(Qt::Key_Comma, Qt::ControlModifier);
  EXPECT_THAT(folded(), ElementsAre("block", "top"));
  EXPECT_FALSE(isEnabled("fold-all") || isEnabled("fold-level"));
  press(Qt::Key_Period, Qt::ControlModifier);
  EXPECT_THAT(folded(), ElementsAre("inner"));
  foldAll();
  EXPECT_THAT(folded(), ElementsAre("block", "top"));

  for (const size_t foldCount : {0U, 2U}) {
    widget<QAction>("show-groups").trigger();
    settle();
    EXPECT_EQ(folded().size(), foldCount);
    EXPECT_THAT(open(), IsEmpty());
  }
  press(Qt::Key_Right, Qt::ControlModifier | Qt::ShiftModifier);
  EXPECT_EQ(open().size(), 3U);
}

TEST_F(Folding, SelectingOrTouchingAHiddenOpRevealsIt) {
  openGrouped();
  foldAll();
  window.showFirstMatch("DEPTHWISE");
  settle();
  EXPECT_THAT(folded(), ElementsAre("top"));
  EXPECT_TRUE(view.rect().contains(placeOf(workbench.selection())));

  foldAll();
  workbench.runUntilChanged(*workbench.document()->picture->find(firstOf("FULLY_CONNECTED")));
  settle();
  const NodeId touched = workbench.document()->touched.at(0);
  EXPECT_THAT(open(), ::testing::Contains("top"));
  EXPECT_TRUE(view.rect().contains(placeOf(touched)));
}

TEST_F(Folding, AFoldOutlastsStepsAndEditsAndShowsItsWorstError) {
  openGrouped();
  doubleClick(titleOf("block"));
  click(titleOf("block"));
  const QPoint place = titleOf("block");
  for (int step = 0; step < 4; ++step) {
    press(Qt::Key_F10);
    EXPECT_THAT(folded(), ElementsAre("block"));
    EXPECT_LE((titleOf("block") - place).manhattanLength(), 1);
  }
  click(place);
  const auto sqnrOf = [&](NodeId node) { return *workbench.shownErrors()->localSqnrOf(node); };
  const double worst = sqnrOf(std::ranges::min(workbench.selectedNodes(), {}, sqnrOf));
  EXPECT_EQ(fillOf(firstOf("ADD")), drawing::heatOf(worst).light);

  exportGraph(workbench, view, toQt(scratch / "graph.svg"));
  settle();
  EXPECT_THAT(testing::contentsOf(scratch / "graph.svg"),
              AllOf(HasSubstr("Local SQNR"), HasSubstr("worst " + drawing::formatSqnr(worst)),
                    Not(HasSubstr(">inner<"))));

  press(Qt::Key_3, Qt::ControlModifier);
  ASSERT_THAT(folded(), ElementsAre("block"));
  EXPECT_EQ(view.scene()->folds.front().precision, snapshot::Precision::Float32);
}

TEST_F(Folding, ASessionKeepsItAndOneFromBeforeGroupsKeepsItsPicture) {
  openGrouped();
  clickNode(firstOf("DEPTHWISE_CONV_2D"));
  press(Qt::Key_Left, Qt::ControlModifier);
  const QPoint place = titleOf("inner");
  press(Qt::Key_S, Qt::ControlModifier);
  chooseFile(scratch / "work.qlens");
  drop({scratch / "grouped.mlir"});
  EXPECT_THAT(folded(), IsEmpty());
  drop({scratch / "work.qlens"});
  EXPECT_THAT(folded(), ElementsAre("inner"));
  EXPECT_LE((titleOf("inner") - place).manhattanLength(), 1);
  press(Qt::Key_R, Qt::ControlModifier);
  EXPECT_THAT(folded(), ElementsAre("inner"));

  drop({scratch.write("old.qlens", R"({"format": "quantlens-session", "version": 1,
      "model": {"path": "grouped.mlir"}, "view": {"camera": {"x": 0, "y": 300, "zoom": 1}}})")});
  EXPECT_FALSE(widget<QAction>("show-groups").isChecked());
  EXPECT_THAT(open(), IsEmpty());
}

TEST_F(Folding, AGraphThatGraphvizFailsOnIsStillDrawn) {
  const layout::BrokenGraphviz broken;
  constexpr int length = 23;
  std::string text = "func.func @main(%0: tensor<4xf32>) -> tensor<4xf32> {\n";
  for (int op = 0; op < length; ++op)
    text += formatted(
        "%{0} = \"tfl.maximum\"(%{1}, %{2}) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>\n",
        op + 1, op, op / 3);
  openText(text + formatted("return %{0} : tensor<4xf32> }", length));
  EXPECT_GT(layout::BrokenGraphviz::failureCount(), 0);
  EXPECT_EQ(view.scene()->items.size(), length + 2U);
  clickNode(firstOf("MAXIMUM"));
  EXPECT_EQ(selected().type, "MAXIMUM");
}

} // namespace
} // namespace quantlens::ui
