#include "core/exec/Pruning.h"

#include "core/exec/Kernel.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

namespace quantlens::exec {
namespace {

/// Why ops and the functions that they call cannot be executed; empty where they can.
class Obstacles {
public:
  explicit Obstacles(const Program &program)
      : program_(program), byFunction_(program.functions.size()) {}

  std::string of(const Op &op) {
    try {
      selectKernel(op, program_);
    } catch (const Error &error) {
      return error.what();
    }
    for (const auto &[option, callee] : op.callees)
      if (!of(callee).empty())
        return of(callee);
    return "";
  }

  const std::string &of(size_t function) {
    std::optional<std::string> &known = byFunction_[function];
    if (known)
      return *known;
    for (const Op &op : program_.functions[function].ops)
      if (const std::string reason = of(op); !reason.empty())
        return known.emplace(formatted("it calls {0}, and {1}", program_.describe(op), reason));
    return known.emplace();
  }

private:
  const Program &program_;
  std::vector<std::optional<std::string>> byFunction_;
};

/// For each op, the position of the op that keeps it from running.
std::vector<std::optional<size_t>> findCauses(const Program &program,
                                              llvm::ArrayRef<std::string> obstacles) {
  const std::vector<Op> &ops = program.functions.front().ops;
  std::vector<std::optional<size_t>> causes(ops.size());
  llvm::DenseMap<TensorId, size_t> causeOfTensor;
  // A lost write spoils the reads of the next sample, which may come earlier in the graph.
  std::optional<size_t> causeOfState;
  for (int round = 0; round < 2; ++round) {
    for (const auto [index, op] : llvm::enumerate(ops)) {
      std::optional<size_t> &cause = causes[index];
      for (const TensorId input : op.inputs)
        if (const auto found = causeOfTensor.find(input); !cause && found != causeOfTensor.end())
          cause = found->second;
      if (!obstacles[index].empty())
        cause = index;
      if ((cause || causeOfState) && touchesResource(program, op))
        causeOfState = cause = cause ? cause : causeOfState;
      if (cause)
        for (const TensorId output : op.outputs)
          causeOfTensor[output] = *cause;
    }
  }
  return causes;
}

} // namespace

bool touchesResource(const Program &program, const Op &op) {
  const auto isResource = [&](TensorId id) {
    return id != noTensor && program.tensors[id].type == ElementType::Resource;
  };
  llvm::SmallSetVector<size_t, 4> reached;
  const auto touches = [&](const Op &each) {
    reached.insert_range(llvm::make_second_range(each.callees));
    return llvm::any_of(each.inputs, isResource);
  };
  bool isFound = touches(op);
  for (size_t next = 0; !isFound && next < reached.size(); ++next)
    isFound = llvm::any_of(program.functions[reached[next]].ops, touches);
  return isFound;
}

std::vector<OmittedOp> leaveOutUnrunnable(Program &program) {
  Function &function = program.functions.front();
  Obstacles obstacles(program);
  std::vector<std::string> reasons;
  reasons.reserve(function.ops.size());
  for (const Op &op : function.ops)
    reasons.push_back(obstacles.of(op));
  const std::vector<std::optional<size_t>> causes = findCauses(program, reasons);

  std::vector<OmittedOp> omitted;
  std::vector<Op> kept;
  for (const auto [index, op, cause] : llvm::enumerate(function.ops, causes)) {
    if (!cause)
      kept.push_back(op);
    else if (*cause == index)
      omitted.push_back({op, reasons[index]});
    else
      omitted.push_back({op, "it depends on " + program.describe(function.ops[*cause]), true});
  }
  function.ops = std::move(kept);
  for (const OmittedOp &entry : omitted)
    for (const TensorId output : entry.op.outputs)
      std::erase(function.outputs, output);
  for (size_t callee = 1; callee < program.functions.size(); ++callee)
    if (!obstacles.of(callee).empty())
      program.functions[callee] = {};
  return omitted;
}

std::vector<std::string> describeCauses(const Program &program, llvm::ArrayRef<OmittedOp> omitted) {
  std::vector<std::string> sentences;
  for (const OmittedOp &entry : omitted)
    if (!entry.isDependent)
      sentences.push_back(program.describe(entry.op) + " cannot be executed: " + entry.reason);
  return sentences;
}

} // namespace quantlens::exec
