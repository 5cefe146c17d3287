#include "core/formats/mlir/MlirText.h"
#include "core/ir/OpId.h"
#include "core/propagation/GraphDriver.h"
#include "core/propagation/RegionContext.h"
#include "tests/testing/Testing.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::propagation {
namespace {
using ::testing::ElementsAre;
using Kind = Event::Kind;

constexpr llvm::StringLiteral graph = R"(
!f = tensor<1x2xf32>
!q = tensor<1x2x!quant.uniform<i8:f32, 0.5>>
func.func @main(%x: !f) -> tensor<2x2xf32> {
  %q = "tfl.quantize"(%x) <{qtype = !q}> {volatile} : (!f) -> !q
  %d = "tfl.dequantize"(%q) : (!q) -> !f
  %moved = "tfl.reshape"(%d) : (!f) -> !f
  %w = "tfl.pseudo_const"() <{value = dense<[[1.0e-6, 0.0], [0.0, 1.0]]> : tensor<2x2xf32>}> : () -> tensor<2x2xf32>
  %b = "tfl.pseudo_const"() <{value = dense<[100.0, 1.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %dense = "tfl.fully_connected"(%moved, %w, %b) : (!f, tensor<2x2xf32>, tensor<2xf32>) -> !f
  %gate = "tfl.logistic"(%dense) : (!f) -> !f
  %both = "tfl.concatenation"(%d, %gate) : (!f, !f) -> tensor<2x2xf32>
  return %both : tensor<2x2xf32>
})";

class Propagation : public ::testing::Test {
protected:
  Propagation() {
    ir::assignIds(*module);
    for (mlir::Operation &op : function.getOps())
      names[ir::idOf(op.getLoc()).self] = ir::displayName(&op);
  }

  Trace run() {
    Trace trace;
    auto constraintsOf = [](mlir::Operation *op) {
      const ir::OpFacts *facts = ir::factsOf(op);
      return facts && facts->int8 == ir::Support::Runs ? facts : nullptr;
    };
    propagateOverGraph(function, {.constraintsOf = constraintsOf}, trace);
    return trace;
  }

  std::string nameOf(PortId port) {
    return formatted("{0}.{1}{2}", names[port.op], port.isResult ? "out" : "in", port.index);
  }

  std::unique_ptr<mlir::MLIRContext> context = ir::makeContext();
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir_text::importModel(Bytes::borrow(llvm::arrayRefFromStringRef(graph)), context.get());
  mlir::func::FuncOp function = *module->getOps<mlir::func::FuncOp>().begin();
  std::map<uint32_t, std::string> names;
};

TEST_F(Propagation, TraceNamesTheRuleAndCausesOfEachType) {
  std::vector<std::tuple<Kind, Rule, std::string>> changes;
  for (const Event &event : run()) {
    if (!event.type)
      continue;
    std::string text = nameOf(event.port);
    for (const PortId &cause : event.causes)
      text += " < " + nameOf(cause);
    changes.emplace_back(event.kind, event.rule, text);
  }
  using Change = std::tuple<Kind, Rule, std::string>;
  EXPECT_THAT(
      changes,
      ElementsAre(Change(Kind::Seed, Rule::Calibrated, "RESHAPE.in0"),
                  Change(Kind::Seed, Rule::Calibrated, "CONCATENATION.in0"),
                  Change(Kind::Fill, Rule::SameScale, "CONCATENATION.in1 < CONCATENATION.in0"),
                  Change(Kind::Fill, Rule::SameScale, "CONCATENATION.out0 < CONCATENATION.in0"),
                  Change(Kind::Requantize, Rule::FixedOutput, "LOGISTIC.out0"),
                  Change(Kind::Fill, Rule::Weights, "FULLY_CONNECTED.in1"),
                  Change(Kind::Fill, Rule::SameScale, "RESHAPE.out0 < RESHAPE.in0"),
                  Change(Kind::Revise, Rule::BiasOverflow,
                         "FULLY_CONNECTED.in1 < FULLY_CONNECTED.in0 < FULLY_CONNECTED.in2"),
                  Change(Kind::Fill, Rule::Bias,
                         "FULLY_CONNECTED.in2 < FULLY_CONNECTED.in0 < FULLY_CONNECTED.in1")));
}

TEST_F(Propagation, TraceReplaysTheWorklist) {
  std::vector<uint32_t> stack;
  std::vector<std::string> visits;
  for (const Event &event : run()) {
    if (event.kind == Kind::Schedule) {
      stack.push_back(event.port.op);
    } else if (event.kind == Kind::Visit) {
      ASSERT_EQ(stack.back(), event.port.op);
      stack.pop_back();
      visits.push_back(names[event.port.op]);
    }
  }
  EXPECT_THAT(stack, ElementsAre());
  EXPECT_THAT(visits, ElementsAre("CONCATENATION", "LOGISTIC", "LOGISTIC", "FULLY_CONNECTED",
                                  "RESHAPE", "FULLY_CONNECTED"));
}

// D11
TEST_F(Propagation, APortWithoutAStateIsAnError) {
  Trace trace;
  const StateStore store(trace);
  EXPECT_THROW(store.stateAt(Port::result(&function.front().front(), 0)), std::logic_error);
}

// D9
TEST_F(Propagation, TheRegionListOutlivesItsContext) {
  const auto wrapped = mlir_text::importModel(Bytes::borrow(llvm::arrayRefFromStringRef(R"(
func.func @main() {
  "quantfork.region"() <{input_specs = [], output_specs = [], logical_kernel = "k"}> ({
    "quantfork.return"() : () -> ()
  }) : () -> ()
  return
})")),
                                              context.get());
  Trace trace;
  auto regions =
      RegionContext(*wrapped.get().getOps<mlir::func::FuncOp>().begin(), DeviceTarget(), trace)
          .regions();
  ASSERT_EQ(regions.size(), 1);
  EXPECT_EQ(regions.front().getLogicalKernel(), "k");
}

TEST(DeviceTarget, AFileExtendsABuiltInTargetAndReplacesItsKernels) {
  const testing::ScratchFolder folder;
  const DeviceTarget target = DeviceTarget::load(folder.write("npu.json", "\xEF\xBB\xBF"
                                                                          R"({"extends": "tflite",
    "kernels": [{"name": "tfl.add", "constraint": "OutputInputSameScale"}]})"
                                                                          "\r\n"));
  EXPECT_TRUE(target.find("tfl.add", {}, {})->constraints.sameScale);
  EXPECT_TRUE(target.find("tfl.conv_2d", {}, {})->constraints.bias);
}

TEST(DeviceTarget, FaultsNameTheFileAndThePlace) {
  const testing::ScratchFolder folder;
  const std::string mul = R"({"name": "m", "constraint": "OutputInputFreeScale"})";
  const std::string twice = R"({"kernels": [)" + mul + "," + mul + "]}";
  for (const auto &[json, message] : std::map<std::string, std::string>{
           {"{", "t.json: this is not valid JSON"},
           {R"({"version": 2})", "it has version 2"},
           {R"({"kernel": []})", "'kernel' is none of"},
           {R"({"kernels": [{"name": "m"}]})", "kernel 1: 'constraint' is missing"},
           {R"({"kernels": [{"name": "m", "inputs": ["i8"]}]})", "'i8' in inputs is none of"},
           {twice, "kernel 2: 'm' is listed twice"},
           {R"({"kernels": [], "extends": "gpu"})", "not 'gpu'"}})
    EXPECT_THAT([&] { DeviceTarget::load(folder.write("t.json", json)); },
                testing::failsWith(message));
}

} // namespace
} // namespace quantlens::propagation
