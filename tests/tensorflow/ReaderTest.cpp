#include "core/session/Session.h"
#include "tests/testing/Testing.h"

#include <random>

namespace quantlens::session {
namespace {

namespace fs = std::filesystem;
using formats::ImportOptions;
using ::testing::AllOf;
using testing::failsWith;
using ::testing::HasSubstr;
using ::testing::Not;

std::string node(const std::string &name, const std::string &op,
                 const std::vector<std::string> &inputs = {}, const std::string &more = "") {
  std::string text = "node { name: '" + name + "' op: '" + op + "' ";
  for (const std::string &input : inputs)
    text += "input: '" + input + "' ";
  return text + more + " }\n";
}

std::string attr(const std::string &key, const std::string &value) {
  return "attr { key: '" + key + "' value { " + value + " } } ";
}

std::string constant(const std::string &name, const std::string &tensor) {
  return node(name, "Const", {}, attr("value", "tensor { " + tensor + " }"));
}

const std::string input =
    node("x", "Placeholder", {}, attr("shape", "shape { dim { size: -1 } dim { size: 4 } }"));
const std::string chain = node("output", "Relu", {"hidden"}) + node("hidden", "Sin", {"x"}) + input;

class Reader : public ::testing::Test {
protected:
  std::string irOf(const fs::path &model, const ImportOptions &options = {}, bool lowers = false) {
    Session session(model, {}, options);
    if (lowers)
      session.lowerToTflite();
    session.exportModel(folder / "out.mlir");
    return testing::contentsOf(folder / "out.mlir");
  }

  fs::path graph(const std::string &text) { return folder.write("graph.pbtxt", text); }

  fs::path savedModel() {
    fs::copy(testing::sourcePath("tests/tensorflow/saved_model"), folder / "saved",
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    return folder / "saved";
  }

  /// Whether the model could be exported. Anything but an Error escapes.
  bool exports(const fs::path &model) {
    try {
      Session(model).exportModel(folder / "out.tflite");
      return true;
    } catch (const Error &) {
      return false;
    }
  }

  testing::ScratchFolder folder;
};

TEST_F(Reader, SortsTheNodesAndFindsTheEndsAndShapes) {
  const std::string ir =
      irOf(graph(chain + node("unused", "Placeholder") + node("init", "NoOp", {"^x"}) +
                 constant("c", "dtype: DT_FLOAT")));
  EXPECT_THAT(ir, ::testing::ContainsRegex(R"(tf\.Sin.*tf\.Relu)"));
  EXPECT_THAT(ir, HasSubstr(R"(-> (tensor<?x4xf32> {tfl.name = "output"}))"));
  EXPECT_THAT(ir, AllOf(Not(HasSubstr("unused")), Not(HasSubstr("tf.Const"))));
}

TEST_F(Reader, CutsAtAnyTensorAndKnowsItsShape) {
  const std::string ir = irOf(graph(chain), {.inputs = {"hidden:0"}});
  EXPECT_THAT(ir, AllOf(HasSubstr("%arg0: tensor<?x4xf32>"), Not(HasSubstr("tf.Sin"))));
  EXPECT_THAT(irOf(graph(chain), {.outputs = {"hidden"}, .inputShapes = {{3, 4}}}),
              HasSubstr(R"(-> (tensor<3x4xf32> {tfl.name = "hidden"}))"));
}

TEST_F(Reader, ExplainsAWrongChoice) {
  const auto open = [&](const ImportOptions &options) {
    return [=, this] { irOf(graph(chain), options); };
  };
  EXPECT_THAT(open({.outputs = {"hiden"}}), failsWith("the nearest names are 'hidden', "));
  EXPECT_THAT(open({.outputs = {"hidden:1"}}), failsWith("the node has 1 output"));
  EXPECT_THAT(open({.inputs = {"x", "x:0"}}), failsWith("'x' is an input twice"));
  EXPECT_THAT(open({.inputShapes = {{1}, {2}}}), failsWith("2 input shapes given for 1 input: x"));
}

TEST_F(Reader, RepeatsTheLastListedElement) {
  EXPECT_THAT(irOf(graph(constant(
                  "c", "dtype: DT_INT16 tensor_shape { dim { size: 3 } } int_val: [7, -2]"))),
              HasSubstr("dense<[7, -2, -2]> : tensor<3xi16>"));
}

TEST_F(Reader, RefusesBrokenGraphsByName) {
  const std::string huge = "tensor_shape { dim { size: 2000000000 } }";
  const std::pair<std::string, std::string> cases[] = {
      {"node { name: ", "line 1, column"},
      {"versions {}", "it has no nodes"},
      {input + input, "two nodes are named 'x'"},
      {node("a", "Sin", {"gone"}), "the graph reads 'gone'"},
      {node("a", "Sin", {"b"}) + node("b", "Sin", {"a"}) + node("c", "Sin", {"a"}), "has a cycle"},
      {node("c", "Const"), "Const 'c': it has no value"},
      {constant("c", "dtype: DT_FLOAT tensor_content: 'abc'"), "needs 4 bytes but has 3"},
      {constant("c", "dtype: DT_FLOAT float_val: [1, 2] " + huge), "would unpack to"},
      {constant("c", "dtype: 77"), "data type 77 is unknown"},
      {input + node("s", "Split", {"x", "x"}, attr("num_split", "i: 99999999999")), "cannot have"},
      {input + node("call", "PartitionedCall", {"x"},
                    attr("f", "func { name: 'f' }") + attr("Tout", "list { type: DT_FLOAT }")),
       "function 'f', which its library lacks"},
  };
  for (const auto &[text, message] : cases) {
    const fs::path path = graph(text);
    EXPECT_THAT([&] { irOf(path); }, AllOf(failsWith(message), failsWith("graph.pbtxt: "))) << text;
  }
  EXPECT_THAT([&] { irOf(folder.write("a.pb", "\xff\xff")); },
              failsWith("not a TensorFlow GraphDef"));
  EXPECT_THAT([&] { irOf(folder.path()); }, failsWith("holds no saved_model.pb"));
}

TEST_F(Reader, OpensWhatCannotBeExportedAndExportNamesTheOp) {
  const std::string loop =
      node("enter", "Enter", {"x"}) + node("merge", "Merge", {"enter", "next"}) +
      node("switch", "Switch", {"merge", "x"}) + node("next", "NextIteration", {"switch:1"}) +
      node("exit", "Exit", {"switch"});
  const std::pair<std::string, std::string> cases[] = {
      {input + loop,
       "tf.Enter 'enter' cannot be exported: it belongs to TensorFlow 1 control flow"},
      {input + node("mine", "MyOp", {"x"}) + node("y", "Sin", {"mine:2"}),
       "tf.MyOp 'mine' cannot be exported: TensorFlow does not define this op"},
      {input + node("v", "VariableV2") + node("y", "Mul", {"x", "v"}),
       "tf.VariableV2 'v' cannot be exported: the file holds no value"},
  };
  for (const auto &[text, message] : cases) {
    Session session(graph(text));
    EXPECT_THAT([&] { session.exportModel(folder / "out.tflite"); }, failsWith(message));
  }
}

TEST_F(Reader, OpensAGraphThatIsDeeperThanTheStack) {
  std::string text = input + node("n0", "Identity", {"x"});
  for (int index = 1; index < 50000; ++index)
    text += node("n" + std::to_string(index), "Identity", {"n" + std::to_string(index - 1)});
  EXPECT_TRUE(exports(graph(text)));
}

TEST_F(Reader, FreezesTheVariablesOfASavedModel) {
  const std::string ir = irOf(savedModel() / "saved_model.pb");
  EXPECT_THAT(ir, AllOf(HasSubstr("func.func private"), HasSubstr(R"(key = "serving_default")"),
                        HasSubstr("[4.000000e+00, 5.000000e+00, 6.000000e+00]"),
                        Not(HasSubstr("resource"))));
  EXPECT_THAT(irOf(savedModel(), {.inputs = {"x"}, .outputs = {"y"}}, true),
              AllOf(HasSubstr("tfl.fully_connected"), HasSubstr(R"("RELU")"),
                    HasSubstr("dense<-6.000000e+00> : tensor<3xf32>")));
}

TEST_F(Reader, KeepsAVariableThatTheSignatureWrites) {
  EXPECT_THAT(irOf(savedModel(), {.signature = "count"}, true),
              AllOf(HasSubstr("tfl.call_once"), HasSubstr("tfl.assign_variable"),
                    HasSubstr("dense<10> : tensor<i32>")));
  EXPECT_THAT([&] { irOf(savedModel(), {.signature = "train"}); },
              failsWith("no signature 'train'; it has 'count', 'serving_default'"));
}

TEST_F(Reader, LowersInSmallStepsToTheSameEnd) {
  const std::string atOnce = irOf(savedModel(), {}, true);
  Session session(savedModel());
  session.stepInto();
  const auto steps = session.state().inside->steps;
  EXPECT_THAT(*steps,
              ::testing::Contains(::testing::Field(&SmallStep::rule, "fold shift into bias")));
  for (size_t position = 1; position <= steps->size(); ++position) {
    session.seek(position);
    EXPECT_EQ(session.state().inside->position, position);
  }
  session.exportModel(folder / "stepped.mlir");
  EXPECT_EQ(testing::contentsOf(folder / "stepped.mlir"), atOnce);
}

TEST_F(Reader, NoticesADamagedCheckpoint) {
  const fs::path model = savedModel();
  const std::string name = "saved/variables/variables.data-00000-of-00001";
  std::string data = testing::contentsOf(folder / name);
  data[1] ^= 1;
  folder.write(name, data);
  EXPECT_THAT([&] { irOf(model); }, failsWith("variable 'kernel': its data in the checkpoint is"));
  folder.write(name, "abc");
  EXPECT_THAT([&] { irOf(model); }, failsWith("cut short"));
  fs::remove(model / "variables/variables.index");
  EXPECT_THAT([&] { irOf(model); }, failsWith("variables.index: cannot be read"));
}

TEST_F(Reader, SurvivesRandomDamage) {
  const fs::path model = savedModel();
  std::mt19937 random(1);
  for (const std::string name : {"saved/saved_model.pb", "saved/variables/variables.index"}) {
    const std::string whole = testing::contentsOf(folder / name);
    constexpr int rounds = 100;
    int exported = 0;
    for (int round = 0; round < rounds; ++round) {
      std::string damaged = whole;
      for (int count = 0; count < 3; ++count)
        damaged[random() % damaged.size()] = static_cast<char>(random() % 128);
      folder.write(name, damaged);
      exported += exports(model);
    }
    EXPECT_THAT(exported, AllOf(::testing::Gt(0), ::testing::Lt(rounds))) << name;
    folder.write(name, whole);
  }
}

} // namespace
} // namespace quantlens::session
