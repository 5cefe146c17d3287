#include "tests/ui/WindowFixture.h"

#include "ui/ImportDialog.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

namespace quantlens::ui {
namespace {

using ::testing::HasSubstr;

class TensorFlow : public WindowFixture {
protected:
  void type(const char *field, const QString &text) {
    auto &edit = widget<QLineEdit>(field);
    edit.selectAll();
    QTest::keyClicks(&edit, text);
  }

  void reopen() {
    QTest::keyClick(&openDialog<ImportDialog>(), Qt::Key_Return);
    settle();
  }

  const std::filesystem::path graph = scratch.write("graph.pbtxt", R"(
    node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "hidden" op: "Relu" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "y" op: "Tanh" input: "hidden" attr { key: "T" value { type: DT_FLOAT } } })");
};

TEST_F(TensorFlow, TheDialogReopensWithOtherOutputsAndShapes) {
  clickTool("open");
  chooseFile(graph);
  ASSERT_EQ(message(), "");
  EXPECT_EQ(state().snapshot->totals.ops, 2U);

  press(Qt::Key_I, Qt::ControlModifier);
  type("tensorFilter", "hidd");
  clickRow(widget<QAbstractItemView>("tensors"), 0);
  clickButton("addOutput");
  type("inputShapes", "1xmany");
  reopen();
  EXPECT_THAT(widget<QLabel>("importFault").text().toStdString(), HasSubstr("many"));
  type("inputShapes", "1x7");
  reopen();
  ASSERT_EQ(message(), "");
  EXPECT_EQ(state().snapshot->totals.ops, 1U);
  EXPECT_THAT(inspectorText(), AllOf(HasSubstr("output hidden"), HasSubstr("[1x7]")));
}

TEST_F(TensorFlow, AWrongNameKeepsTheModelAndTheTyping) {
  workbench.open(graph);
  settle();
  const auto before = state().snapshot;
  press(Qt::Key_I, Qt::ControlModifier);
  type("outputs", "nowhere");
  reopen();
  EXPECT_THAT(message(), HasSubstr("nowhere"));
  EXPECT_EQ(state().snapshot, before);
  press(Qt::Key_I, Qt::ControlModifier);
  EXPECT_EQ(widget<QLineEdit>("outputs").text(), "nowhere");
}

TEST_F(TensorFlow, ADroppedSavedModelOpensWithTheChosenSignature) {
  const auto signature = [](const std::string &key, const std::string &output) {
    return "signature_def { key: '" + key +
           "' value { inputs { key: 'in' value { name: 'x:0' } } " +
           "outputs { key: 'out' value { name: '" + output + ":0' } } } }";
  };
  create_directory(scratch / "saved");
  scratch.write("saved/saved_model.pbtxt",
                "meta_graphs { graph_def { " + testing::contentsOf(graph) + " } " +
                    signature("serving_default", "y") + signature("features", "hidden") + " }");
  drop({scratch / "saved/"});
  ASSERT_EQ(message(), "");
  EXPECT_THAT(window.windowTitle().toStdString(), ::testing::StartsWith("saved "));

  press(Qt::Key_I, Qt::ControlModifier);
  QTest::keyClicks(&widget<QComboBox>("importSignature"), "features");
  reopen();
  ASSERT_EQ(message(), "");
  EXPECT_EQ(state().snapshot->totals.ops, 1U);
}

TEST_F(TensorFlow, OtherModelsHaveNoImportOptions) {
  openClassifier();
  EXPECT_FALSE(widget<QAction>("import-options").isEnabled());
}

TEST_F(TensorFlow, TheProgramTakesImportOptions) {
  const std::string png = scratch / "window.png";
  EXPECT_EQ(runProgram("quantlens", {graph, "--inputs", "hidden", "--input-shapes", "1x7",
                                     "--outputs", "y", "--screenshot", png}),
            0)
      << testing::contentsOf(scratch / "stderr");
  EXPECT_EQ(runProgram("quantlens", {graph, "--outputs", "nowhere", "--screenshot", png}), 2);
  EXPECT_THAT(testing::contentsOf(scratch / "stderr"), HasSubstr("nowhere"));
}

} // namespace
} // namespace quantlens::ui
