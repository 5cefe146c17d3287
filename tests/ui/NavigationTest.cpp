#include "tests/ui/WindowFixture.h"

#include <QAction>
#include <QLabel>

namespace quantlens::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

class Navigation : public WindowFixture {
protected:
  /// SIN, COS, EXP and NEG in a row, with ABS beside them.
  void openFork() {
    openText(R"(
      func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
        %0 = "tfl.sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
        %1 = "tfl.cos"(%0) : (tensor<4xf32>) -> tensor<4xf32>
        %2 = "tfl.exp"(%1) : (tensor<4xf32>) -> tensor<4xf32>
        %3 = "tfl.neg"(%2) : (tensor<4xf32>) -> tensor<4xf32>
        %4 = "tfl.abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
        return %3, %4 : tensor<4xf32>, tensor<4xf32>
      })");
  }

  /// The ops that are drawn and not faded.
  std::vector<std::string> clearOps() {
    std::vector<std::string> types;
    const drawing::Scene &scene = *view.scene();
    for (size_t item = 0; item < scene.items.size(); ++item)
      if (const snapshot::Node &node = scene.graph->nodes[scene.items[item].node];
          !scene.items[item].isStub() && node.kind == snapshot::NodeKind::Op &&
          (!view.trace() || view.trace()->items[item]))
        types.push_back(node.type);
    return types;
  }
};

TEST_F(Navigation, ATraceFadesWhatIsOffTheWayUntilEscape) {
  openFork();
  EXPECT_FALSE(widget<QAction>("trace-upstream").isEnabled());
  clickNode(firstOf("COS"));
  const QRgb clear = fillOf(firstOf("ABS"));
  auto &minimap = widget<QWidget>("minimap");
  press(Qt::Key_Up, Qt::AltModifier);
  EXPECT_THAT(clearOps(), ElementsAre("SIN", "COS"));
  EXPECT_EQ(fillOf(firstOf("SIN")), clear);
  EXPECT_NE(fillOf(firstOf("ABS")), clear);
  EXPECT_THAT(textOf("focus"), HasSubstr("upstream of COS"));
  const QImage upstream = minimap.grab().toImage();
  press(Qt::Key_Down, Qt::AltModifier);
  EXPECT_THAT(clearOps(), ElementsAre("COS", "EXP", "NEG"));
  EXPECT_NE(minimap.grab().toImage(), upstream);
  press(Qt::Key_B, Qt::ControlModifier);
  clickNode(firstOf("ABS"));
  EXPECT_THAT(clearOps(), ElementsAre("SIN", "COS", "EXP", "NEG"));

  press(Qt::Key_Escape);
  EXPECT_EQ(fillOf(firstOf("ABS")), clear);
  EXPECT_EQ(selected().type, "ABS");
  EXPECT_FALSE(widget<QWidget>("focusBar").isVisible());
}

TEST_F(Navigation, ANeighbourhoodIsIsolatedResizedAndLeft) {
  openFork();
  clickNode(firstOf("SIN"));
  press(Qt::Key_K, Qt::ControlModifier);
  EXPECT_THAT(clearOps(), ElementsAre("SIN", "COS", "EXP"));
  clickButton("fewerNeighbours");
  EXPECT_THAT(clearOps(), ElementsAre("SIN", "COS"));
  clickButton("moreNeighbours");
  EXPECT_THAT(clearOps(), ElementsAre("SIN", "COS", "EXP"));
  const QPoint place = placeOf(firstOf("SIN"));
  clickButton("leaveFocus");
  EXPECT_EQ(clearOps().size(), 5U);
  EXPECT_LE((placeOf(firstOf("SIN")) - place).manhattanLength(), 1);

  press(Qt::Key_K, Qt::ControlModifier);
  workbench.select(firstOf("ABS"));
  EXPECT_EQ(clearOps().size(), 5U);
  EXPECT_FALSE(widget<QWidget>("focusBar").isVisible());
}

TEST_F(Navigation, AnIsolationOutlastsStepsAndAChainKeepsItsEnds) {
  openClassifier();
  clickNode(firstOf("CONV_2D"));
  EXPECT_FALSE(widget<QAction>("isolate-chain").isEnabled());
  press(Qt::Key_K, Qt::ControlModifier);
  const std::vector<std::string> ops = clearOps();
  press(Qt::Key_F10);
  press(Qt::Key_F10);
  ASSERT_TRUE(view.showsPart());
  EXPECT_EQ(clearOps(), ops);

  press(Qt::Key_Down, Qt::ControlModifier);
  press(Qt::Key_K, Qt::ControlModifier | Qt::ShiftModifier);
  EXPECT_THAT(clearOps(), ElementsAre("CONV_2D", "DEPTHWISE_CONV_2D", "ADD"));
  EXPECT_EQ(std::ranges::count(view.scene()->items, false, &drawing::Scene::Item::isStub), 5);
  press(Qt::Key_Escape);
  EXPECT_FALSE(view.showsPart());
}

TEST_F(Navigation, TheBreadcrumbLeadsBackToEachCall) {
  openText(R"(
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      "tfl.call_once"() <{init_subgraph_index = @outer}> : () -> ()
      return %x : tensor<4xf32>
    }
    func.func private @outer() {
      "tfl.call_once"() <{init_subgraph_index = @"<i>inner"}> : () -> ()
      return
    }
    func.func private @"<i>inner"() { return })");
  auto &path = widget<QLabel>("breadcrumb");
  EXPECT_FALSE(path.isVisible());
  const snapshot::NodeId outermost = firstOf("CALL_ONCE");
  for (int depth = 0; depth < 2; ++depth) {
    clickNode(firstOf("CALL_ONCE"));
    press(Qt::Key_Right, Qt::AltModifier);
  }
  EXPECT_THAT(textOf("breadcrumb"),
              MatchesRegex("main: CALL_ONCE .*›.*outer: CALL_ONCE .*›.*<i>inner"));
  QTest::mouseClick(&path, Qt::LeftButton, {}, {12, path.height() / 2});
  QApplication::processEvents();
  EXPECT_EQ(workbench.selection(), outermost);
  EXPECT_EQ(view.graphIndex(), 0);
  EXPECT_FALSE(path.isVisible());
}

} // namespace
} // namespace quantlens::ui
