#include "tests/ui/WindowFixture.h"

#include <QContextMenuEvent>
#include <QInputDialog>
#include <QLineEdit>
#include <QMenu>

namespace quantlens::ui {
namespace {

using snapshot::NodeId;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Lift : public WindowFixture {
protected:
  Lift() {
    openText(R"(
      func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
        %0 = "tfl.sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
        %1 = "tfl.cos"(%0) : (tensor<4xf32>) -> tensor<4xf32>
        %2 = "tfl.abs"(%1) : (tensor<4xf32>) -> tensor<4xf32>
        return %2 : tensor<4xf32>
      })");
  }

  std::vector<std::string> shownOps() {
    std::vector<std::string> types;
    for (const snapshot::Node &node : view.scene()->graph->nodes)
      if (node.kind == snapshot::NodeKind::Op)
        types.push_back(node.callees.empty() ? node.type : "call");
    return types;
  }

  void chooseFromContextMenu(NodeId node, const char *action) {
    const QPoint place = placeOf(node);
    QTest::mouseClick(&view, Qt::RightButton, {}, place);
    QContextMenuEvent request(QContextMenuEvent::Mouse, place, view.mapToGlobal(place));
    QApplication::sendEvent(&view, &request);
    auto &menu = widget<QMenu>("selectionMenu");
    ASSERT_TRUE(menu.isVisible());
    QTest::mouseClick(&menu, Qt::LeftButton, {},
                      menu.actionGeometry(&widget<QAction>(action)).center());
    settle();
  }

  void nameTheFunction(const QString &name) {
    auto *edit = openDialog<QInputDialog>().findChild<QLineEdit *>();
    QTest::keyClicks(edit, name);
    QTest::keyClick(edit, Qt::Key_Return);
    settle();
  }
};

TEST_F(Lift, ClicksAndARubberBandSelectSeveralOps) {
  clickNode(firstOf("SIN"));
  clickNode(firstOf("ABS"), Qt::ControlModifier);
  clickNode(firstOf("COS"), Qt::ShiftModifier);
  EXPECT_THAT(inspectorText(), HasSubstr("3 ops selected"));
  clickNode(firstOf("ABS"), Qt::ControlModifier);
  EXPECT_THAT(workbench.selectedNodes(), ElementsAre(firstOf("SIN"), firstOf("COS")));

  press(Qt::Key_Escape);
  const QPoint from = placeOf(firstOf("ABS")) + QPoint(150, 0);
  const QPoint to = placeOf(firstOf("COS"));
  QTest::mousePress(&view, Qt::LeftButton, Qt::ShiftModifier, from);
  QMouseEvent move(QEvent::MouseMove, to, view.mapToGlobal(to), Qt::NoButton, Qt::LeftButton,
                   Qt::ShiftModifier);
  QApplication::sendEvent(&view, &move);
  QTest::mouseRelease(&view, Qt::LeftButton, Qt::ShiftModifier, to);
  EXPECT_THAT(workbench.selectedNodes(), ElementsAre(firstOf("COS"), firstOf("ABS")));
  EXPECT_EQ(placeOf(firstOf("COS")), to);
}

TEST_F(Lift, ASelectionIsLiftedOpenedAndInlined) {
  clickNode(firstOf("SIN"));
  clickNode(firstOf("COS"), Qt::ControlModifier);
  EXPECT_FALSE(widget<QAction>("inline").isEnabled());
  chooseFromContextMenu(firstOf("SIN"), "lift");
  nameTheFunction("wave");
  ASSERT_THAT(shownOps(), ElementsAre("call", "ABS")) << message();
  ASSERT_EQ(selected().callees.size(), 1U);
  const NodeId call = selected().id;

  QTest::mouseDClick(&view, Qt::LeftButton, {}, placeOf(call));
  settle();
  EXPECT_THAT(shownOps(), ElementsAre("SIN", "COS"));
  clickButton("backToCall");
  EXPECT_THAT(shownOps(), ElementsAre("call", "ABS"));
  clickLink("wave", "calls");
  EXPECT_THAT(shownOps(), ElementsAre("SIN", "COS"));
  press(Qt::Key_Left, Qt::AltModifier);
  EXPECT_EQ(workbench.selection(), call);

  chooseFromContextMenu(call, "inline");
  EXPECT_THAT(shownOps(), ElementsAre("SIN", "COS", "ABS")) << message();
}

TEST_F(Lift, OpsWithAnotherBetweenThemAreRefused) {
  clickNode(firstOf("SIN"));
  clickNode(firstOf("ABS"), Qt::ControlModifier);
  press(Qt::Key_L, Qt::ControlModifier);
  nameTheFunction("apart");
  EXPECT_NE(message(), "");
  EXPECT_EQ(stepTitle(), "import");
  EXPECT_EQ(workbench.selectedNodes().size(), 2U);
}

} // namespace
} // namespace quantlens::ui
