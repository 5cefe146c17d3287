#include "app/cli/WhyReport.h"

#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/NearestNames.h"
#include "core/support/Text.h"

#include <llvm/Support/JSON.h>

namespace quantlens::cli {
using namespace snapshot;
namespace json = llvm::json;

namespace {

struct Answer {
  const Tensor *tensor;
  Causes causes;
};

[[noreturn]] void failForName(const Snapshot &model, const std::string &name) {
  std::vector<llvm::StringRef> names;
  for (const Graph &graph : model.graphs)
    for (const Tensor &tensor : graph.tensors)
      names.emplace_back(tensor.name);
  fail("there is no tensor '{0}'{1}", printable(name), offerNearest(name, names));
}

void print(const Answer &answer, llvm::raw_ostream &out) {
  const Tensor &tensor = *answer.tensor;
  out << tensor.name << ": " << nameOf(tensor.type)
      << (tensor.params ? ", " + describe(*tensor.params) : ", beside a cast") << '\n';
  for (const Cause &cause : answer.causes)
    out.indent(2 + 2 * cause.depth) << '\'' << cause.tensor << "': " << cause.text
                                    << (cause.isInferred ? " (inferred)\n" : "\n");
}

json::Object toJson(const Answer &answer) {
  json::Array causes;
  for (const Cause &cause : answer.causes)
    causes.push_back(json::Object{{"kind", std::string(nameOf(cause.kind))},
                                  {"tensor", cause.tensor},
                                  {"text", cause.text},
                                  {"depth", cause.depth},
                                  {"source", cause.isSource()},
                                  {"inferred", cause.isInferred}});
  return json::Object{{"name", answer.tensor->name}, {"causes", std::move(causes)}};
}

} // namespace

bool hasQuantizedOps(const Snapshot &model) {
  return llvm::any_of(model.graphs, [](const Graph &graph) {
    return llvm::any_of(graph.nodes, [&](const Node &node) {
      return node.kind == NodeKind::Op && llvm::any_of(node.inputs, [&](const Port &input) {
               return input.tensor != none && graph.tensors[input.tensor].params;
             });
    });
  });
}

json::Object reportWhy(session::Session &session, const std::string &name, llvm::raw_ostream &out) {
  const std::shared_ptr<const Snapshot> model = session.state().snapshot;
  const std::string wanted = printable(name);
  std::vector<Answer> answers;
  for (const auto [graphIndex, graph] : llvm::enumerate(model->graphs))
    for (const auto [index, tensor] : llvm::enumerate(graph.tensors))
      if (name.empty() ? tensor.params.has_value() : tensor.name == wanted)
        answers.push_back(
            {&tensor, session.why(static_cast<Index>(graphIndex), static_cast<Index>(index))});
  if (!name.empty() && answers.empty())
    failForName(*model, name);
  std::erase_if(answers, [](const Answer &answer) { return answer.causes.empty(); });
  if (!name.empty() && answers.empty())
    fail("tensor '{0}' is not quantized, so it has no scale", wanted);

  json::Array tensors;
  for (const Answer &answer : answers) {
    tensors.push_back(toJson(answer));
    print(answer, out);
  }
  return json::Object{{"tensors", std::move(tensors)}};
}

} // namespace quantlens::cli
