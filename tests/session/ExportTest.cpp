#include "core/session/ExportRequest.h"
#include "core/session/Project.h"
#include "core/session/SavedSession.h"
#include "core/session/SessionFile.h"
#include "core/snapshot/Comparison.h"
#include "core/snapshot/Describe.h"
#include "core/snapshot/ExportSummary.h"
#include "tests/testing/Faults.h"
#include "tests/testing/Testing.h"

#include <random>

namespace quantlens::session {
namespace {
namespace fs = std::filesystem;
using namespace snapshot;
using testing::contentsOf;
using ::testing::ElementsAre;
using testing::failsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

const auto builtIn = testing::sourcePath("resources/samples");

class Export : public ::testing::Test {
protected:
  Export() {
    fs::copy(builtIn / "digits_detector.tflite", model);
    fs::copy(builtIn / "digits.npz", digits);
    project = std::make_unique<Project>(model, Job());
    session().setSamples({digits});
  }

  Session &session() { return project->session(); }
  const Graph &graph() { return session().state().snapshot->graphs.front(); }
  const Node &firstOf(std::string_view type) {
    return *std::ranges::find(graph().nodes, type, &Node::type);
  }
  ExportSummary exportPart(Part part) {
    return session().exportModel({.path = out, .part = std::move(part)});
  }
  void openText(std::string_view text) {
    project = std::make_unique<Project>(folder.write("text.mlir", text), Job());
  }
  static std::vector<std::string> portsOf(const ExportSummary &summary) {
    std::vector<std::string> ports;
    ports.reserve(summary.ports.size());
    for (const PortChange &port : summary.ports)
      ports.push_back((port.isInput ? "in " : "out ") + port.latest().name);
    return ports;
  }

  testing::ScratchFolder folder;
  const fs::path model = folder / "model.tflite";
  const fs::path digits = folder / "digits.npz";
  const fs::path out = folder / "out.tflite";
  std::unique_ptr<Project> project;
};

TEST_F(Export, TheSummarySaysWhatChanged) {
  const ExportSummary same = session().exportModel({.path = out});
  EXPECT_TRUE(same.wasReadBack);
  EXPECT_FALSE(same.changesInterface() || same.outputSqnrDb);

  session().setRecipe({.io = recipe::IoType::Int8});
  session().run();
  const auto comparison = session().compare(Detail::Layers);
  const ExportSummary summary = session().exportModel({.path = out});
  EXPECT_EQ(summary.before->bytes, fs::file_size(model));
  EXPECT_EQ(summary.after.bytes, fs::file_size(out));
  EXPECT_THAT(summary.before->precisions, ElementsAre(Pair("float32", 13)));
  EXPECT_THAT(summary.after.precisions, ElementsAre(Pair("int8", 13)));
  EXPECT_EQ(summary.after.minRuntime, "1.14");
  EXPECT_THAT(contentsOf(out), HasSubstr(summary.after.minRuntime));
  EXPECT_EQ(summary.outputSqnrDb, comparison->outputSqnrDb);
  EXPECT_THAT(summary.errors, IsEmpty());
  ASSERT_THAT(portsOf(summary), ElementsAre("in image", "out detection"));
  EXPECT_TRUE(summary.changesInterface());
  EXPECT_EQ(describe(*summary.ports[0].before), "float32 1x8x8x1");
  EXPECT_EQ(adviceFor(summary.ports[0]),
            "Feed it round(value / 0.003921569) - 128, clamped to int8.");
}

TEST_F(Export, ASplitOutputIsGoneAndItsPartsAreNew) {
  session().run();
  session().runPasses("tfl-split-output");
  const ExportSummary summary = session().exportModel({.path = out});
  ASSERT_EQ(summary.ports.size(), 4);
  EXPECT_FALSE(summary.ports[0].isChanged());
  EXPECT_EQ(adviceFor(summary.ports[2]), "It is new, as output 1.");
  EXPECT_EQ(adviceFor(summary.ports[3]), "It is gone.");
}

TEST_F(Export, TheSummaryNamesWhatTheRuntimeNeedsAndWhatTheTargetRefuses) {
  openText(R"(func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
    %a = "tfl.custom"(%x) <{custom_code = "FlexErf"}> : (tensor<2xf32>) -> tensor<2xf32>
    %b = "tfl.custom"(%a) <{custom_code = "Sinh"}> : (tensor<2xf32>) -> tensor<2xf32>
    return %b : tensor<2xf32>
  })");
  EXPECT_EQ(describeErrors(session().exportModel({.path = out})), "no errors");
  const ExportSummary summary =
      session().exportModel({.path = out, .target = {Target::Kind::TfliteMicro}});
  EXPECT_THAT(summary.after.flexOps, ElementsAre(Pair("FlexErf", 1)));
  EXPECT_THAT(summary.after.customOps, ElementsAre(Pair("Sinh", 1)));
  EXPECT_EQ(describeErrors(summary), "2 errors for TensorFlow Lite Micro");
}

TEST_F(Export, TheTailFromAnyTensorGivesTheWholeModelsOutputsAtEveryStep) {
  session().setSamples({.randomCount = 3});
  for (;; session().step()) {
    const State state = session().state();
    session().writeOutputs(folder / "whole.npz", /*allTensors=*/false);
    for (const Node &node : graph().nodes) {
      if (node.kind != NodeKind::Op || node.type == "CONCATENATION")
        continue;
      SCOPED_TRACE(state.steps[state.current].title + ", from " + node.name);
      const Part tail{.inputs = {node.name}};
      EXPECT_EQ(portsOf(exportPart(tail)).front(), "in " + node.name);
      session().writePartInputs(tail, folder / "inputs.npz");
      Session piece(out);
      piece.setSamples({folder / "inputs.npz"});
      piece.writeOutputs(folder / "piece.npz", /*allTensors=*/false);
      EXPECT_TRUE(contentsOf(folder / "piece.npz") == contentsOf(folder / "whole.npz"));
    }
    if (state.current + 1 == state.steps.size())
      break;
  }
}

TEST_F(Export, AnyChoiceOfOpsIsASoundModelOfJustThose) {
  session().run();
  std::mt19937 random(7);
  for (int round = 0; round < 30; ++round) {
    Part part{{firstOf("CONV_2D").id}};
    for (const Node &node : graph().nodes)
      if (node.kind == NodeKind::Op && node.id != part.nodes.front() && random() % 2)
        part.nodes.push_back(node.id);
    const ExportSummary summary = exportPart(part);
    EXPECT_EQ(summary.after.ops, part.nodes.size());
    EXPECT_THAT(summary.errors, IsEmpty());
    for (const PortChange &port : summary.ports) {
      const auto original = std::ranges::find(graph().tensors, port.latest().name, &Tensor::name);
      ASSERT_NE(original, graph().tensors.end());
      EXPECT_EQ(describe(*port.after), describe(PortChange::Side{0, *original}));
    }
  }
}

TEST_F(Export, TheCastsOfConstantsAndTheRangesComeAlong) {
  session().step();
  exportPart({{firstOf("CONV_2D").id}});
  EXPECT_FALSE(Session(out).state().needsSamples);

  session().setRecipe({.mode = recipe::Mode::Fp16});
  session().run();
  const fs::path text = folder / "part.mlir";
  const ExportSummary summary =
      session().exportModel({.path = text, .part = Part{{firstOf("CONV_2D").id}}});
  EXPECT_EQ(describe(summary.after), "3 ops, 1 float32, 2 casts");
  EXPECT_EQ(summary.ports.size(), 2);
  EXPECT_EQ(Session(text).state().snapshot->totals.ops, 3);
}

TEST_F(Export, CalledGraphsComeAlongAndAPartOfOneCanBeCutToo) {
  openText(R"(!t = tensor<1xf32>
    func.func @main(%x: !t) -> !t {
      %a = "tfl.abs"(%x) : (!t) -> !t
      %w = "tfl.while"(%a) <{cond_subgraph_index = @cond, body_subgraph_index = @body}> : (!t) -> !t
      return %w : !t
    }
    func.func private @cond(%x: !t) -> tensor<1xi1> {
      %c = arith.constant dense<9.0> : !t
      %l = "tfl.less"(%x, %c) : (!t, !t) -> tensor<1xi1>
      return %l : tensor<1xi1>
    }
    func.func private @body(%x: !t) -> !t {
      %e = "tfl.exp"(%x) : (!t) -> !t
      return %e : !t
    })");
  session().setSamples({.randomCount = 1});
  exportPart({{firstOf("WHILE").id}});
  EXPECT_EQ(Session(out).state().snapshot->graphs.size(), 3);
  exportPart({{firstOf("ABS").id}});
  EXPECT_EQ(Session(out).state().snapshot->graphs.size(), 1);

  const Part inner{{session().state().snapshot->graphs[2].nodes[1].id}};
  EXPECT_EQ(describe(exportPart(inner).after), "1 op, 1 float32");
  EXPECT_THAT([&] { session().writePartInputs(inner, folder / "in.npz"); },
              failsWith("the called graph 'body'"));
  EXPECT_THAT([&] { exportPart({{inner.nodes[0], firstOf("ABS").id}}); },
              failsWith("must lie in one"));
}

TEST_F(Export, WhatIsNoPartIsRefused) {
  const std::string early = firstOf("CONV_2D").name;
  const std::string late = firstOf("LOGISTIC").name;
  EXPECT_THAT([&] { exportPart({{firstOf("INPUT").id}}); }, failsWith("no op is chosen"));
  EXPECT_THAT([&] { exportPart({.outputs = {"detectoin"}}); },
              failsWith("no tensor 'detectoin'; the nearest name is 'detection'"));
  EXPECT_THAT([&] { exportPart({.inputs = {late}, .outputs = {early}}); },
              failsWith("none of the outputs depends on"));
  EXPECT_THAT([&] { exportPart({.inputs = {late}, .outputs = {late}}); },
              failsWith("no op between"));
  EXPECT_FALSE(fs::exists(out));
}

TEST_F(Export, NoFileThatTheSessionReadsIsOverwrittenUnderAnyName) {
  const fs::path reference = folder / "reference.tflite";
  fs::copy(model, reference);
  session().setReference(reference);
  session().run();
  for (const auto &[file, what] :
       {std::pair(model, "the model"), {reference, "the float model"}, {digits, "the samples"}}) {
    const std::string before = contentsOf(file);
    fs::create_symlink(file, folder / "soft.tflite");
    fs::create_hard_link(file, folder / "hard.tflite");
    for (const char *name : {"soft.tflite", "hard.tflite"}) {
      EXPECT_THAT([&] { session().exportModel(folder / name); },
                  failsWith(std::string("would overwrite ") + what));
      fs::remove(folder / name);
    }
    EXPECT_THAT([&] { session().writeOutputs(file, false); }, failsWith("would overwrite"));
    EXPECT_TRUE(contentsOf(file) == before);
  }

  State ofFolder = session().state();
  ofFolder.samples = {folder.path()};
  EXPECT_THAT([&] { refuseToOverwrite(ofFolder, digits); }, failsWith("the samples"));
  EXPECT_NO_THROW(refuseToOverwrite(ofFolder, folder.write("earlier.tflite", "")));
}

TEST_F(Export, AKillDuringExportOrAutosaveLeavesTheEarlierFilesAndNoOthers) {
  const fs::path autosave = folder / "auto.qlens";
  session().exportModel(out);
  session().runPasses("tfl-store-float16");
  project->autosave(autosave, {});
  const std::string before = contentsOf(out) + contentsOf(autosave);
  session().runPasses("tfl-update-versions");
  EXPECT_TRUE(testing::isKilledAt(5000, [&] { session().exportModel(out); }));
  EXPECT_TRUE(testing::isKilledAt(200, [&] { project->autosave(autosave, {}); }));
  EXPECT_TRUE(contentsOf(out) + contentsOf(autosave) == before);
  EXPECT_THAT(testing::namesIn(folder.path()),
              ElementsAre("auto.qlens", "digits.npz", "model.tflite", "out.tflite"));
}

TEST_F(Export, ASessionSavedAfterItsSamplesWereRewrittenSaysSoOnReopening) {
  session().run();
  fs::last_write_time(digits, fs::last_write_time(digits) + std::chrono::seconds(5));
  project->save(folder / "work.qlens", {});
  EXPECT_THAT(Project(readSession(folder / "work.qlens"), {}).remarks(),
              ElementsAre(HasSubstr("digits.npz has changed")));
}

} // namespace
} // namespace quantlens::session
