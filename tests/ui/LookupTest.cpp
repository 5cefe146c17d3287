#include "tests/ui/WindowFixture.h"
#include "ui/CommandPalette.h"
#include "ui/Diagnosis.h"
#include "ui/NodeSearch.h"
#include "ui/Strings.h"

#include <QLineEdit>
#include <QTreeWidget>

namespace quantlens::ui {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class Lookup : public WindowFixture {
protected:
  std::vector<snapshot::NodeId> found(const std::string &query) {
    return findNodes(query, *workbench.document(), workbench.diagnosis().findings.get());
  }

  QTreeWidget &typeCommand(const QString &text) {
    press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
    QTest::keyClicks(&widget<QLineEdit>("commandFilter"), text);
    return widget<QTreeWidget>("commands");
  }

  void pressInPalette(Qt::Key key) {
    QTest::keyClick(&widget<QLineEdit>("commandFilter"), key);
    settle();
  }

  void exportGraphAs(const char *name) {
    typeCommand("export graph");
    pressInPalette(Qt::Key_Return);
    chooseFile(scratch / name);
  }
};

TEST_F(Lookup, ThePaletteRunsACommandByItsName) {
  openClassifier();
  const QTreeWidget &list = typeCommand("pipeline step");
  EXPECT_EQ(list.currentItem()->text(0), "Step");
  EXPECT_EQ(list.currentItem()->text(2), "F10");
  pressInPalette(Qt::Key_Down);
  EXPECT_NE(list.currentItem()->text(0), "Step");
  pressInPalette(Qt::Key_Up);
  pressInPalette(Qt::Key_Return);
  EXPECT_EQ(state().current, 1U);
}

TEST_F(Lookup, ThePaletteListsButDoesNotRunWhatIsUnavailable) {
  const QTreeWidget &list = typeCommand("export graph");
  ASSERT_EQ(list.topLevelItemCount(), 1);
  EXPECT_TRUE(list.topLevelItem(0)->isDisabled());
  pressInPalette(Qt::Key_Return);
  EXPECT_TRUE(openDialog<CommandPalette>().isVisible());
  pressInPalette(Qt::Key_Escape);
  EXPECT_EQ(QApplication::activeModalWidget(), nullptr);
}

TEST_F(Lookup, SearchKnowsTypesAndCombinesWords) {
  openClassifier();
  EXPECT_THAT(found("conv_2d float32"), Contains(firstOf("CONV_2D")));
  EXPECT_THAT(found("conv_2d int8"), IsEmpty());
  press(Qt::Key_F5);
  EXPECT_THAT(found("op:conv_2d type:float"), IsEmpty());
  EXPECT_THAT(found("uint8"), IsEmpty());
  QTest::keyClicks(&widget<QLineEdit>("search"), "int8 op:fully");
  EXPECT_EQ(selected().type, "FULLY_CONNECTED");
}

TEST_F(Lookup, SearchKnowsStates) {
  openClassifier();
  EXPECT_THAT(found("state:"), IsEmpty());
  workbench.goTo(2);
  workbench.goToPropagation();
  settle();
  const std::vector<snapshot::NodeId> nodes = found("immutable");
  ASSERT_FALSE(nodes.empty());
  EXPECT_EQ(found("state:imm"), nodes);
  for (const snapshot::NodeId node : nodes)
    EXPECT_EQ(workbench.document()->states->ofNode(node), snapshot::PortState::Immutable);
}

TEST_F(Lookup, SearchKnowsFindings) {
  clickButton("digits_detector.tflite");
  press(Qt::Key_F5);
  const snapshot::Finding &finding = workbench.diagnosis().findings->found.at(0);
  EXPECT_THAT(found(finding.id), Contains(finding.nodes.at(0)));
  EXPECT_THAT(found("finding: op:concat"), ElementsAre(firstOf("CONCATENATION")));
}

TEST_F(Lookup, TheGraphIsExportedAsSvgOrPng) {
  openClassifier();
  exportGraphAs("graph.svg");
  EXPECT_THAT(testing::contentsOf(scratch / "graph.svg"), StartsWith("<svg"));
  EXPECT_THAT(testing::contentsOf(scratch / "graph.svg"), HasSubstr("FULLY_CONNECTED"));
  exportGraphAs("graph.png");
  const QImage picture(toQt(scratch / "graph.png"));
  EXPECT_GT(picture.height(), view.scene()->bounds.height());
  const QRgb card = fillOf(firstOf("CONV_2D"));
  int rowsOfCards = 0;
  for (int y = 0; y < picture.height(); ++y)
    rowsOfCards += (picture.pixel(picture.width() / 2, y) & RGB_MASK) == card ? 1 : 0;
  EXPECT_GT(rowsOfCards, 10);
  exportGraphAs("graph.jpg");
  EXPECT_THAT(message(), HasSubstr("must end in .svg or .png"));
}

TEST_F(Lookup, AGraphTooLargeForPngIsRefused) {
  constexpr int length = 900;
  std::string text = "func.func @main(%0: tensor<4xf32>) -> tensor<4xf32> {\n";
  for (int op = 0; op < length; ++op)
    text += formatted("%{0} = \"tfl.sin\"(%{1}) : (tensor<4xf32>) -> tensor<4xf32>\n", op + 1, op);
  openText(text + formatted("return %{0} : tensor<4xf32> }", length));
  exportGraphAs("graph.png");
  EXPECT_THAT(message(), HasSubstr("export it as SVG"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "graph.png"));
}

} // namespace
} // namespace quantlens::ui
