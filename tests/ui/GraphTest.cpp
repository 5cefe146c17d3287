#include "tests/ui/WindowFixture.h"

#include "ui/panels/PageWriter.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QWheelEvent>

namespace quantlens::ui {
namespace {

using ::testing::HasSubstr;

using Graph = WindowFixture;

TEST_F(Graph, AClickedOpIsInspectedAndKeepsItsPlaceAcrossSteps) {
  openClassifier();
  EXPECT_TRUE(view.rect().contains(placeOf(firstOf("INPUT"))));
  const QPoint place = placeOf(firstOf("CONV_2D"));
  QTest::mouseClick(&view, Qt::LeftButton, {}, place);
  EXPECT_THAT(inspectorText(), AllOf(HasSubstr("CONV_2D"), HasSubstr("weights · float32")));

  for (const Qt::Key key : {Qt::Key_F10, Qt::Key_F10, Qt::Key_F10, Qt::Key_F9, Qt::Key_F5}) {
    press(key);
    EXPECT_EQ(selected().type, "CONV_2D") << stepTitle();
    EXPECT_LE((placeOf(selected().id) - place).manhattanLength(), 1) << stepTitle();
  }
  EXPECT_THAT(inspectorText(), AllOf(HasSubstr("weights · int8"), HasSubstr("zero point"),
                                     HasSubstr("scales along axis 0")));

  QTest::mouseClick(&view, Qt::LeftButton, {}, {3, 3});
  EXPECT_EQ(workbench.selection(), 0U);
  EXPECT_THAT(inspectorText(), HasSubstr("digits_cnn.tflite"));
}

TEST_F(Graph, MouseAndKeysPanAndZoom) {
  openClassifier();
  const snapshot::NodeId op = firstOf("CONV_2D");
  const QPoint start = placeOf(op);
  const QPoint end = start + QPoint(40, 30);
  QTest::mousePress(&view, Qt::LeftButton, {}, start);
  QTest::mouseMove(&view, end);
  QTest::mouseRelease(&view, Qt::LeftButton, {}, end);
  EXPECT_EQ(placeOf(op), end);
  EXPECT_EQ(workbench.selection(), 0U);

  const double zoom = view.camera().zoom();
  QWheelEvent wheel(end, view.mapToGlobal(end), {}, {0, 120}, {}, Qt::ControlModifier,
                    Qt::NoScrollPhase, false);
  QApplication::sendEvent(&view, &wheel);
  EXPECT_GT(view.camera().zoom(), zoom);
  EXPECT_LE((placeOf(op) - end).manhattanLength(), 2);

  press(Qt::Key_Down);
  EXPECT_LT(placeOf(op).y(), end.y() - 10);
  press(Qt::Key_0, Qt::ControlModifier);
  const layout::Rect area = view.camera().visibleArea();
  EXPECT_EQ(area.united(view.scene()->bounds), area);
  press(Qt::Key_Home);
  EXPECT_EQ(placeOf(op), start);
  QTest::mouseClick(&widget<QWidget>("minimap"), Qt::LeftButton);
  EXPECT_LT(placeOf(op).y(), start.y());
}

TEST_F(Graph, SearchAndLinksMoveTheSelection) {
  openClassifier();
  press(Qt::Key_F, Qt::ControlModifier);
  QTest::keyClicks(QApplication::focusWidget(), "conv_2d");
  const snapshot::NodeId first = selected().id;
  EXPECT_EQ(first, firstOf("CONV_2D"));
  press(Qt::Key_Return);
  EXPECT_NE(selected().id, first);
  press(Qt::Key_Return, Qt::ShiftModifier);
  EXPECT_EQ(selected().id, first);

  auto &inspector = widget<QWidget>("inspector");
  inspector.setFocus();
  press(Qt::Key_Tab);
  press(Qt::Key_Return);
  EXPECT_EQ(selected().type, "INPUT");
  view.setFocus();
  press(Qt::Key_Down, Qt::ControlModifier);
  EXPECT_EQ(selected().id, first);
}

TEST_F(Graph, TablesShareTheSelection) {
  openClassifier();
  press(Qt::Key_F10);
  press(Qt::Key_F10);
  QAbstractItemView &chains = showTable("Chains");
  clickRow(chains, chains.model()->rowCount() - 1);
  EXPECT_NE(selected().chain, snapshot::none);
  EXPECT_TRUE(view.rect().contains(placeOf(selected().id)));
  clickRow(showTable("Changes"), 0);
  EXPECT_NE(selected().change, snapshot::Change::None);

  EXPECT_EQ(widget<QAbstractItemView>("IR").model()->rowCount(), 0) << "printed while hidden";
  QAbstractItemView &ir = showTable("IR");
  EXPECT_THAT(ir.currentIndex().data().toString().toStdString(), ::testing::StartsWith("+ "));
  workbench.select(firstOf("CONV_2D"));
  const QModelIndex line = ir.currentIndex();
  EXPECT_THAT(line.data().toString().toStdString(), HasSubstr("conv_2d"));
  workbench.select(0);
  clickRow(ir, line.row());
  EXPECT_EQ(selected().type, "CONV_2D");
}

TEST_F(Graph, SubgraphsOpenByDoubleClickAndFromTheChooser) {
  openText(R"(
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      "tfl.call_once"() <{init_subgraph_index = @"<b>set up"}> : () -> ()
      return %x : tensor<4xf32>
    }
    func.func private @"<b>set up"() { return })");
  QTest::mouseDClick(&view, Qt::LeftButton, {}, placeOf(firstOf("CALL_ONCE")));
  auto &chooser = widget<QComboBox>("graphChooser");
  EXPECT_EQ(view.graphIndex(), 1);
  EXPECT_EQ(chooser.currentText().toStdString(), "<b>set up");
  EXPECT_THAT(inspectorText(), HasSubstr("<b>set up"));
  settle();
  QTest::keyClick(&chooser, Qt::Key_Up);
  EXPECT_EQ(view.graphIndex(), 0);
}

TEST_F(Graph, AWarningLeadsToItsOp) {
  openText(R"(
    func.func @main(%x: tensor<1x8x8x1xf32>) -> tensor<1x8x8x1xf32> {
      %0 = "tfl.sin"(%x) : (tensor<1x8x8x1xf32>) -> tensor<1x8x8x1xf32>
      return %0 : tensor<1x8x8x1xf32>
    })");
  workbench.setSamples({sample("digits.npz")});
  workbench.run();
  settle();
  ASSERT_EQ(message(), "");
  clickRow(showTable("Log"), 0);
  EXPECT_EQ(selected().type, "SIN");
}

TEST(Markup, ModelTextStaysText) {
  EXPECT_EQ(Markup("<a href='x'>&").bold().html(), "<b>&lt;a href=&apos;x&apos;&gt;&amp;</b>");
}

} // namespace
} // namespace quantlens::ui
