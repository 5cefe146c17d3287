#include "tests/ui/MenuFixture.h"

#include "core/session/Session.h"
#include "ui/beside/Beside.h"

namespace quantlens::ui {
namespace {

/// A row of ops in the groups `block`, `inner` within it, and `top`.
std::string groupedModel() {
  const std::array ops = {std::pair("sin", "block/inner/a"), std::pair("cos", "block/inner/b"),
                          std::pair("exp", "block/c"),       std::pair("neg", "top/d"),
                          std::pair("abs", "top/e"),         std::pair("tanh", "top/f")};
  std::string text = "func.func @main(%0: tensor<4xf32>) -> tensor<4xf32> {\n";
  for (const auto [index, op] : llvm::enumerate(ops))
    text += formatted("%{0} = \"tfl.{1}\"(%{2}) {{tfl.tensors = [#tfl.tensor<{0}, \"{3}\">]} "
                      ": (tensor<4xf32>) -> tensor<4xf32>\n",
                      index + 1, op.first, index, op.second);
  return text + "return %6 : tensor<4xf32>\n}";
}

MENU_TEST(ViewFolds, "fold", "unfold", "fold-level", "unfold-level", "fold-all", "unfold-all",
          "show-groups") {
  openText(groupedModel());
  const auto has = [&](size_t frames, size_t folds) {
    return [=, this] {
      return view.scene()->frames.size() == frames && view.scene()->folds.size() == folds;
    };
  };
  workbench.select(firstOf("SIN"));
  choose("fold", has(2, 1));
  choose("unfold", has(3, 0));
  choose("fold-level", has(2, 1));
  choose("unfold-level", has(3, 0));
  choose("fold-all", has(0, 2));
  choose("unfold-all", has(3, 0));
  choose("show-groups", has(0, 0));
}

MENU_TEST(ViewShowsSideBySide, "beside-previous", "beside-pinned", "beside-reference",
          "beside-file", "next-difference", "previous-difference", "close-beside") {
  openClassifier();
  clickTool("run");
  Beside &beside = window.beside();
  const auto hasOnTheLeft = [&](size_t ops) {
    return [&, ops] {
      return beside.differences() && !beside.isBusy() &&
             beside.left().document()->state.snapshot->totals.ops == ops;
    };
  };
  choose("beside-previous", [&] { return beside.differences() != nullptr; });
  choose("beside-pinned", [&] { return beside.saved()->step == state().current; });
  choose("beside-file", hasOnTheLeft(6),
         [&] { chooseFile(scratch.write("other.mlir", groupedModel())); });
  choose("beside-reference", hasOnTheLeft(9));
  choose("next-difference", [&] { return beside.selectedDifference() == 0U; });
  choose("previous-difference",
         [&] { return beside.selectedDifference() == beside.differences()->all().size() - 1; });
  choose("close-beside", [&] { return !beside.isOpen(); });
}

MENU_TEST(SelectionExportsParts, "export-selection", "export-isolated") {
  openText(groupedModel());
  const auto holds = [&](const char *name, size_t ops) {
    return [=, this] {
      return exists(scratch / name) &&
             session::Session(scratch / name).state().snapshot->totals.ops == ops;
    };
  };
  workbench.select(firstOf("SIN"));
  choose("export-selection", holds("one.tflite", 1), [&] { chooseFile(scratch / "one.tflite"); });
  press(Qt::Key_K, Qt::ControlModifier);
  while (!view.showsPart())
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  choose("export-isolated", holds("part.tflite", 3), [&] { chooseFile(scratch / "part.tflite"); });
}

} // namespace
} // namespace quantlens::ui
