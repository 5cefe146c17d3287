#include "core/exec/kernels/Families.h"
#include "core/support/Limits.h"

namespace quantlens::exec {
namespace {

/// Counts the rounds of an op together with those of the loops and calls within it, since nesting
/// multiplies them.
class Rounds {
public:
  Rounds() {
    if (depth++ == 0)
      count = 0;
  }
  Rounds(const Rounds &) = delete;
  ~Rounds() { --depth; }

  std::vector<Tensor> run(Call &call, std::string_view callee, std::vector<Tensor> arguments) {
    limits::checkLoopRounds(++count);
    return call.invoke(call.callee(callee), std::move(arguments));
  }

private:
  static inline thread_local size_t depth = 0;
  static inline thread_local size_t count = 0;
};

void setOutputs(Call &call, std::vector<Tensor> results) {
  if (results.size() != call.outputCount())
    fail("it has {0}, but its subgraph returns {1}", formatCount(call.outputCount(), "result"),
         results.size());
  for (const auto [index, result] : llvm::enumerate(results))
    call.setOutput(std::move(result), index);
}

bool isTrue(llvm::ArrayRef<Tensor> condition) {
  if (condition.size() != 1 || condition[0].type() != ElementType::Bool ||
      condition[0].count() != 1)
    fail("its condition is not a single bool");
  return *condition[0].data<bool>();
}

void ifElse(Call &call) {
  const char *branch = isTrue(call.input()) ? "then_subgraph_index" : "else_subgraph_index";
  std::vector<Tensor> arguments = call.inputs();
  arguments.erase(arguments.begin());
  setOutputs(call, Rounds().run(call, branch, std::move(arguments)));
}

void whileLoop(Call &call) {
  std::vector<Tensor> carried = call.inputs();
  for (Rounds rounds; isTrue(rounds.run(call, "cond_subgraph_index", carried));)
    carried = call.invoke(call.callee("body_subgraph_index"), std::move(carried));
  setOutputs(call, std::move(carried));
}

void composite(Call &call) {
  setOutputs(call, Rounds().run(call, "decomposition_subgraph_index", call.inputs()));
}

void callOnce(Call &call) {
  const size_t function = call.callee("init_subgraph_index");
  if (llvm::is_contained(call.state().functionsCalledOnce, function))
    return;
  call.state().functionsCalledOnce.push_back(function);
  call.invoke(function, {});
}

void varHandle(Call &call) {
  State &state = call.state();
  const std::pair<std::string, std::string> name(call.options().text("container"),
                                                 call.options().text("shared_name"));
  const auto [entry, isNew] = state.handlesByName.try_emplace(name, state.resources.size());
  if (isNew)
    state.resources.emplace_back();
  *call.allocate({}).writable<int32_t>() = entry->second;
}

Tensor &resourceOf(Call &call) {
  requireCount(call.input(), 1, "its handle");
  std::vector<Tensor> &resources = call.state().resources;
  const auto handle = static_cast<size_t>(*call.input().data<int32_t>());
  if (handle >= resources.size())
    fail("its handle names no variable");
  return resources[handle];
}

void readVariable(Call &call) {
  if (!resourceOf(call))
    fail("its variable has not been assigned");
  call.setOutput(resourceOf(call));
}

} // namespace

std::span<const Kernel> controlFlowKernels() {
  static constexpr Kernel kernels[] = {
      {"ASSIGN_VARIABLE", "r q ->", [](Call &call) { resourceOf(call) = call.input(1); }, stateful},
      {"CALL_ONCE", "->", callOnce, stateful},
      {"IF", "b q* -> q*", ifElse},
      {"READ_VARIABLE", "r -> q", readVariable, stateful},
      {"STABLEHLO_COMPOSITE", "q* -> q*", composite},
      {"VAR_HANDLE", "-> r", varHandle, stateful},
      {"WHILE", "q* -> q*", whileLoop},
  };
  return kernels;
}

} // namespace quantlens::exec
