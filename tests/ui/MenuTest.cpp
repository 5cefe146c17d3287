#include "tests/ui/MenuFixture.h"

#include "ui/ImportDialog.h"
#include "ui/PassDialog.h"
#include "ui/Strings.h"
#include "ui/Themes.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QDockWidget>
#include <QInputDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QTreeWidget>
#include <QtCore/qtestsupport_core.h>

namespace quantlens::ui {
namespace {

namespace fs = std::filesystem;
using snapshot::Precision;

constexpr std::string_view chainOfFive = R"(
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tfl.sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %1 = "tfl.cos"(%0) : (tensor<4xf32>) -> tensor<4xf32>
    %2 = "tfl.exp"(%1) : (tensor<4xf32>) -> tensor<4xf32>
    %3 = "tfl.neg"(%2) : (tensor<4xf32>) -> tensor<4xf32>
    %4 = "tfl.abs"(%3) : (tensor<4xf32>) -> tensor<4xf32>
    return %4 : tensor<4xf32>
  })";

MENU_TEST(FileOpensModels, "Open a built-in sample: Digit classifier",
          "Open a built-in sample: Digit detector", "open", "reload", "open-folder",
          "import-options", "Quit") {
  const auto shows = [&](const char *name) {
    return [&, name] { return workbench.document() && state().model.filename() == name; };
  };
  choose("Open a built-in sample: Digit classifier", shows("digits_cnn.tflite"));
  choose("Open a built-in sample: Digit detector", shows("digits_detector.tflite"));
  choose("open", shows("own.mlir"), [&] { chooseFile(scratch.write("own.mlir", chainOfFive)); });
  scratch.write("own.mlir", "func.func @main(%x: tensor<f32>) -> tensor<f32> {"
                            "return %x : tensor<f32> }");
  choose("reload", [&] { return state().snapshot->totals.ops == 0; });

  fs::create_directory(scratch / "saved");
  scratch.write("saved/saved_model.pbtxt", R"(meta_graphs {
    meta_info_def { tags: "serve" }
    graph_def {
      node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
      node { name: "hidden" op: "Relu" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
      node { name: "y" op: "Tanh" input: "hidden" attr { key: "T" value { type: DT_FLOAT } } } }
    signature_def { key: "serving_default" value {
      inputs { key: "x" value { name: "x:0" } } outputs { key: "y" value { name: "y:0" } } } } })");
  choose("open-folder", shows("saved"), [&] { chooseFile(scratch / "saved"); });
  choose(
      "import-options", [&] { return state().snapshot->totals.ops == 1; },
      [&] {
        QTest::keyClicks(&widget<QLineEdit>("outputs"), "hidden");
        QTest::keyClick(&openDialog<ImportDialog>(), Qt::Key_Return);
      });
  choose("Quit", [&] { return !window.isVisible(); });
}

MENU_TEST(FileRemembersModels, "recent-file", "Open recent: Clear the list") {
  const QString folder = toQt(scratch / "state");
  UserState(folder).addRecentFile(toQt(sample("digits_cnn.tflite")));
  MainWindow other(folder);
  other.show();
  chooseIn(other, "recent-file", [&] { return other.workbench().document() != nullptr; });
  chooseIn(other, "Open recent: Clear the list",
           [&] { return UserState(folder).recentFiles().isEmpty(); });
}

MENU_TEST(FileMeasuresAndSaves, "samples", "random", "compare", "drop-reference", "save", "save-as",
          "save-recipe", "load-recipe", "export", "report", "export-graph") {
  workbench.open(sample("digits_cnn.tflite"));
  settle();
  choose(
      "samples", [&] { return state().sampleContents.count > 0; },
      [&] { chooseSamples(sample("digits.npz")); });
  choose("random", [&] { return state().samples.isRandom(); });
  workbench.setRecipe({.perTensor = true});
  clickTool("run");
  for (const auto &[action, name] : {std::pair("save", "first.qlens"),
                                     {"save-as", "second.qlens"},
                                     {"save-recipe", "recipe.json"},
                                     {"report", "report.csv"},
                                     {"export-graph", "graph.svg"},
                                     {"export", "int8.tflite"}}) {
    const fs::path file = scratch / name;
    choose(action, [&] { return fs::exists(file); }, [&] { chooseFile(file); });
  }

  drop({sample("digits_cnn.tflite")});
  choose(
      "load-recipe", [&] { return state().recipe.perTensor; },
      [&] { chooseFile(scratch / "recipe.json"); });
  choose(
      "compare", [&] { return state().reference.filename() == "digits_cnn.tflite"; },
      [&] { chooseFile(scratch / "int8.tflite"); });
  choose("drop-reference", [&] { return state().reference.empty(); });
}

MENU_TEST(EditChangesTheModel, "int8", "int16", "float", "per-axis", "undo", "redo", "tune") {
  workbench.open(sample("digits_cnn.tflite"), {.randomCount = 4});
  workbench.run();
  settle();
  workbench.select(firstOf("DEPTHWISE_CONV_2D"));
  const auto computesIn = [&](Precision precision) {
    return [&, precision] { return selected().precision == precision; };
  };
  choose("int16", computesIn(Precision::Int16));
  choose("float", computesIn(Precision::Float32));
  choose("undo", computesIn(Precision::Int16));
  choose("redo", computesIn(Precision::Float32));
  choose("int8", computesIn(Precision::Int8));
  choose("per-axis",
         [&] { return !view.scene()->graph->tensors[selected().inputs[1].tensor].params->axis; });
  choose("tune", [&] { return state().tuning != nullptr; }, [&] { clickButton("startTuning"); });
}

MENU_TEST(EditFixesAll, "fix") {
  openText(R"(
    !fine = tensor<4x!quant.uniform<i8:f32, 0.25>>
    !coarse = tensor<4x!quant.uniform<i8:f32, 0.5>>
    func.func @main(%x: !fine) -> !coarse {
      %shape = "tfl.pseudo_const"() {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
      %y = "tfl.reshape"(%x, %shape) : (!fine, tensor<1xi32>) -> !coarse
      return %y : !coarse
    })");
  choose("fix", [&] { return state().snapshot->totals.ops == 2; });
}

MENU_TEST(EditFindsAndCopies, "find", "next-match", "previous-match", "copy") {
  openClassifier();
  auto &search = widget<QLineEdit>("search");
  choose("find", [&] { return search.hasFocus(); });
  QTest::keyClicks(&search, "conv");
  const snapshot::NodeId first = workbench.selection();
  choose("next-match", [&] { return workbench.selection() > first; });
  choose("previous-match", [&] { return workbench.selection() == first; });
  QApplication::clipboard()->clear();
  choose("copy", [&] { return QApplication::clipboard()->text() == toQt(selected().name); });
}

MENU_TEST(PipelineSteps, "step", "back", "run", "pass", "step-into", "small-step-back", "replay",
          "propagation", "run-until", "close") {
  workbench.open(sample("digits_cnn.tflite"), {.randomCount = 4});
  settle();
  const auto isAt = [&](const char *title) { return [&, title] { return stepTitle() == title; }; };
  const auto isInside = [&](size_t position) {
    return [&, position] { return state().inside && state().inside->position == position; };
  };
  choose("step", isAt("calibrate"));
  choose("step-into", isInside(1));
  choose("small-step-back", isInside(0));
  choose("propagation", [&] { return workbench.document()->isAtWorklistItem(); });
  choose("replay", isInside(0));
  workbench.select(firstOf("CONV_2D"));
  choose("run-until",
         [&] { return std::ranges::count(workbench.document()->touched, selected().id) > 0; });
  choose("run", isAt("post-quantize"));
  choose("back", isAt("quantize"));
  choose("pass", isAt("tfl-update-versions"), [&] {
    auto *filter = openDialog<PassDialog>().findChild<QLineEdit *>();
    QTest::keyClicks(filter, "tfl-update-versions");
    QTest::keyClick(filter, Qt::Key_Return);
  });
  settle();

  workbench.submit("Waiting", [](const Job &job) {
    while (!job.isCancelled())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  choose("close", [&] { return !workbench.isBusy(); });
}

MENU_TEST(SelectionLiftsOps, "lift", "open-call", "leave-call", "inline") {
  openText(chainOfFive);
  workbench.selectAll({firstOf("SIN"), firstOf("COS")});
  choose(
      "lift", [&] { return state().snapshot->graphs.size() == 2; },
      [&] { openDialog<QInputDialog>().accept(); });
  choose("open-call", [&] { return view.graphIndex() == 1; });
  choose("leave-call", [&] { return view.graphIndex() == 0; });
  choose("inline", [&] { return state().snapshot->graphs.size() == 1; });
}

MENU_TEST(SelectionTracesAndIsolates, "trace-upstream", "trace-downstream", "trace-both",
          "leave-focus", "isolate", "more-neighbours", "fewer-neighbours", "isolate-chain") {
  openText(chainOfFive);
  workbench.select(firstOf("COS"));
  const auto traces = [&](int cards) {
    return [&, cards] {
      return view.trace() && std::ranges::count(view.trace()->items, true) == cards;
    };
  };
  choose("trace-upstream", traces(3));
  choose("trace-downstream", traces(5));
  choose("trace-both", traces(7));
  choose("leave-focus", [&] { return !view.trace(); });
  const auto showsAbs = [&] {
    return view.scene()->shows(workbench.document()->picture->locate(firstOf("ABS"))->node);
  };
  choose("isolate", std::not_fn(showsAbs));
  choose("more-neighbours", showsAbs);
  choose("fewer-neighbours", std::not_fn(showsAbs));

  workbench.open(sample("digits_cnn.tflite"), {.randomCount = 4});
  workbench.goTo(2);
  settle();
  workbench.select(firstOf("QUANTIZE"));
  choose("isolate-chain", [&] { return view.showsPart(); });
}

MENU_TEST(ViewChangesTheWindow, "Zoom in", "Zoom out", "Fit the graph", "Pipeline", "Inspector",
          "Tables", "theme-dark", "theme-light", "theme-system", "commands") {
  openClassifier();
  const double zoom = view.camera().zoom();
  choose("Zoom in", [&] { return view.camera().zoom() > zoom * 1.1; });
  choose("Zoom out", [&] { return view.camera().zoom() < zoom * 1.1; });
  choose("Fit the graph", [&] { return view.rect().contains(placeOf(firstOf("OUTPUT"))); });
  for (const char *dock : {"Pipeline", "Inspector", "Tables"})
    choose(dock, [&] { return !widget<QDockWidget>(dock).isVisible(); });
  for (const char *light : {"theme-light", "theme-system"}) {
    choose("theme-dark", Themes::isDark);
    choose(light, std::not_fn(Themes::isDark));
  }
  choose("commands", [&] { return window.findChild<QTreeWidget *>("commands") != nullptr; });
}

MENU_TEST(HelpListsTheKeysAndTheVersion, "keys", "about") {
  choose("keys", [&] {
    const auto *list = window.findChild<QTreeWidget *>("keyList");
    return list && list->findItems("F10", Qt::MatchRecursive, 1).size() == 1;
  });
  openDialog<QDialog>().reject();
  choose("about", [&] { return window.findChild<QMessageBox *>() != nullptr; });
  EXPECT_THAT(openDialog<QMessageBox>().text().toStdString(),
              ::testing::ContainsRegex("QuantLens [0-9]+\\.[0-9]+"));
}

} // namespace
} // namespace quantlens::ui
