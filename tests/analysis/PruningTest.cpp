#include "core/exec/Pruning.h"
#include "tests/exec/Programs.h"

#include <gmock/gmock.h>

namespace quantlens::exec {
namespace {
using ::testing::ElementsAre;

std::vector<std::string> namesOf(const std::vector<OmittedOp> &omitted) {
  std::vector<std::string> names;
  std::ranges::transform(omitted, std::back_inserter(names),
                         [](const OmittedOp &entry) { return entry.op.name; });
  return names;
}

TEST(Pruning, ALostWriteTakesTheEarlierReadWithIt) {
  ProgramBuilder builder;
  const TensorId input = builder.input();
  const TensorId handle = builder.op("VAR_HANDLE", {}, {}, {.type = ElementType::Resource});
  const TensorId read = builder.op("READ_VARIABLE", {handle});
  const TensorId unknown = builder.op("Mystery", {input});
  builder.function().ops.push_back({"ASSIGN_VARIABLE", {handle, unknown}});
  const TensorId kept = builder.op("NEG", {input});
  builder.function().outputs = {read, kept};

  const std::vector<OmittedOp> omitted = leaveOutUnrunnable(builder.program);
  EXPECT_THAT(namesOf(omitted), ElementsAre("READ_VARIABLE", "Mystery", "ASSIGN_VARIABLE"));
  EXPECT_THAT(describeCauses(builder.program, omitted),
              ElementsAre(::testing::HasSubstr("Mystery")));
  EXPECT_THAT(valuesOf(builder.run({tensorOf({1}, {2})})), ElementsAre(-2));
}

TEST(Pruning, ACallOfWhatCannotRunIsLeftOut) {
  ProgramBuilder builder;
  const TensorId input = builder.input();
  const TensorId called = builder.op("STABLEHLO_COMPOSITE", {input});
  builder.function().ops.back().callees = {{"decomposition_subgraph_index", 1}};
  builder.function().outputs = {builder.op("NEG", {input}), called};
  builder.program.functions.emplace_back();
  builder.op("Mystery", {builder.input()});

  const std::vector<OmittedOp> omitted = leaveOutUnrunnable(builder.program);
  ASSERT_THAT(namesOf(omitted), ElementsAre("STABLEHLO_COMPOSITE"));
  EXPECT_THAT(omitted[0].reason, ::testing::HasSubstr("it calls Mystery"));
  EXPECT_THAT(valuesOf(builder.run({tensorOf({1}, {2})})), ElementsAre(-2));
}

} // namespace
} // namespace quantlens::exec
