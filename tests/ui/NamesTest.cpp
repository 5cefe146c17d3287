#include "tests/ui/WindowFixture.h"

#include "ui/MenuEntries.h"

#include <QAbstractItemView>
#include <QClipboard>
#include <QDialog>
#include <QHelpEvent>
#include <QLabel>
#include <QMenuBar>
#include <QTabWidget>
#include <QTableView>
#include <QTextBrowser>
#include <QToolTip>

namespace quantlens::ui {
namespace {

using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

/// Short, so that no place cuts it off. Read as markup, its rule would vanish.
constexpr const char *inFile = R"(=<hr>\22'&a\0A)";
constexpr const char *asShown = R"(=<hr>"'&a\n)";

class Names : public WindowFixture {
protected:
  /// All its tensors are named so.
  void openModel() {
    QString text = R"(
      !row = tensor<1x2xf32>
      func.func @main(%x: !row {tfl.tensors = #tfl.tensor<0, "NAME0">}) -> tensor<1x4xf32> {
        %w = "tfl.pseudo_const"() <{value = dense<[[1.0, 900.0], [0.5, -700.0]]> : tensor<2x2xf32>}>
            {tfl.tensors = [#tfl.tensor<1, "NAME1">]} : () -> tensor<2x2xf32>
        %none = "tfl.no_value"() <{value}> : () -> none
        %wide = "tfl.fully_connected"(%x, %w, %none) {tfl.tensors = [#tfl.tensor<2, "NAME2">]}
            : (!row, tensor<2x2xf32>, none) -> !row
        %narrow = "tfl.logistic"(%x) {tfl.tensors = [#tfl.tensor<3, "NAME3">]} : (!row) -> !row
        %y = "tfl.concatenation"(%wide, %narrow) <{axis = 1 : i32}>
            {tfl.tensors = [#tfl.tensor<4, "NAME4">]} : (!row, !row) -> tensor<1x4xf32>
        return %y : tensor<1x4xf32>
      })";
    workbench.open(scratch.write("<hr>.mlir", text.replace("NAME", inFile).toStdString()),
                   {.randomCount = 8});
    settle();
    ASSERT_EQ(message(), "");
  }

  void expectText(const std::string &place, const QString &text, Qt::TextFormat format) {
    QString read = text;
    if (format == Qt::RichText || (format == Qt::AutoText && Qt::mightBeRichText(text))) {
      EXPECT_THAT(text.toStdString(), Not(HasSubstr("<hr"))) << place;
      QTextDocument page;
      page.setHtml(text);
      read = page.toPlainText();
    }
    if (read.contains(asShown))
      seenIn.insert(place);
  }

  void expectCopiesToBeText(QTableView &table) {
    for (int row = 0; row < table.model()->rowCount(); ++row) {
      table.selectionModel()->blockSignals(true);
      table.setCurrentIndex(table.model()->index(row, 0));
      table.selectionModel()->blockSignals(false);
      expectCopyToBeText(table);
    }
  }

  void expectCopyToBeText(QWidget &part) {
    QApplication::clipboard()->clear();
    QTest::keyClick(&part, Qt::Key_C, Qt::ControlModifier);
    const QString copied = QApplication::clipboard()->text();
    EXPECT_FALSE(copied.contains('\n')) << copied.toStdString();
    for (const QString &cell : copied.split('\t'))
      EXPECT_FALSE(cell.startsWith('=')) << copied.toStdString();
    expectText("copy from " + part.objectName().toStdString(), copied, Qt::PlainText);
  }

  void lookAt(QAbstractItemView &table) {
    const QAbstractItemModel &model = *table.model();
    const std::string name = table.objectName().toStdString();
    for (int row = 0; row < model.rowCount(); ++row)
      for (int column = 0; model.index(row, column).isValid(); ++column) {
        const QModelIndex cell = model.index(row, column);
        expectText(name, cell.data().toString(), Qt::PlainText);
        expectText("tip in " + name, cell.data(Qt::ToolTipRole).toString(), Qt::AutoText);
      }
    if (auto *rows = dynamic_cast<QTableView *>(&table))
      expectCopiesToBeText(*rows);
  }

  void lookEverywhere() {
    for (QWidget *part : window.findChildren<QWidget *>()) {
      const std::string name = part->objectName().toStdString();
      expectText("tip of " + name, part->toolTip(), Qt::AutoText);
      if (const auto *label = dynamic_cast<QLabel *>(part))
        expectText(name, label->text(), label->textFormat());
      else if (const auto *page = dynamic_cast<QTextEdit *>(part))
        expectText(name, page->toHtml(), Qt::RichText);
      else if (auto *table = dynamic_cast<QAbstractItemView *>(part))
        lookAt(*table);
    }
    for (const auto &[name, menu, action] : entriesOf(*window.menuBar())) {
      expectText("menu", name, Qt::PlainText);
      expectText("tip of an action", action->toolTip(), Qt::AutoText);
    }
  }

  void lookAtEachOp() {
    for (const snapshot::Node &node : view.scene()->graph->nodes) {
      if (node.castsConstant)
        continue;
      workbench.select(node.id);
      settle();
      QHelpEvent hover(QEvent::ToolTip, placeOf(node.id), view.mapToGlobal(placeOf(node.id)));
      QApplication::sendEvent(&view, &hover);
      expectText("tip of a card", QToolTip::text(), Qt::AutoText);
      QToolTip::hideText();
      widget<QAction>("copy").trigger();
      EXPECT_THAT(QApplication::clipboard()->text().toStdString(), ::testing::StartsWith("'="));
      lookEverywhere();
    }
  }

  void lookAtDialog() {
    settle();
    lookEverywhere();
    openDialog<QDialog>().reject();
    settle();
  }

  std::set<std::string> seenIn;
};

TEST_F(Names, StayTextInEveryPartOfTheWindow) {
  openModel();
  showTable("IR");
  widget<QTabWidget>("inspectorTabs").setCurrentIndex(2);
  workbench.goTo(2);
  settle();
  showTable("IR");
  lookEverywhere();
  showTab("Findings");
  clickTool("run");
  lookEverywhere();
  lookAtEachOp();

  showTab("Sensitivity");
  clickButton("rank");
  clickRow(widget<QAbstractItemView>("Sensitivity"), 0);
  clickButton("widen");
  lookEverywhere();
  auto &rules = widget<QAbstractItemView>("rules");
  clickRow(rules, 0);
  expectCopyToBeText(rules);
  workbench.setRecipe({.rules = {{.text = asShown, .precision = recipe::Precision::Float}}});
  settle();
  lookEverywhere();

  for (const char *action : {"samples", "commands", "keys", "tune"}) {
    widget<QAction>(action).trigger();
    lookAtDialog();
  }
  window.close();
  lookAtDialog();

  EXPECT_THAT(seenIn,
              IsSupersetOf({"inspector", "errorText", "findingText", "message", "menu", "rules",
                            "commands", "Layers", "Weights", "Sensitivity", "Chains", "Changes",
                            "tip in Layers", "tip in rules", "tip of a card", "tip of constants",
                            "tip of an action", "copy from Layers", "copy from Changes"}));
}

} // namespace
} // namespace quantlens::ui
