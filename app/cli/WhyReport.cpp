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

[[noreturn]] void failForName(const Snapshot &model, const std::string &name) {
  std::vector<llvm::StringRef> names;
  for (const Graph &graph : model.graphs)
    for (const Tensor &tensor : graph.tensors)
      names.emplace_back(tensor.name);
  fail("there is no tensor '{0}'{1}", printable(name), offerNearest(name, names));
}

void printAnswer(const WhyReport::Answer &answer, llvm::raw_ostream &out) {
  const Tensor &tensor = *answer.tensor;
  out << tensor.name << ": " << nameOf(tensor.type)
      << (tensor.params ? ", " + describe(*tensor.params) : ", beside a cast") << '\n';
  for (const Cause &cause : answer.causes)
    out.indent(2 + 2 * cause.depth) << '\'' << cause.tensor << "': " << cause.text
                                    << (cause.isInferred ? " (inferred)\n" : "\n");
}

void write(const Cause &cause, json::OStream &out) {
  out.object([&] {
    out.attribute("depth", cause.depth);
    out.attribute("inferred", cause.isInferred);
    out.attribute("kind", llvm::StringRef(nameOf(cause.kind)));
    out.attribute("source", cause.isSource());
    out.attribute("tensor", llvm::StringRef(cause.tensor));
    out.attribute("text", llvm::StringRef(cause.text));
  });
}

} // namespace

bool isQuantized(const Tensor &tensor) {
  return tensor.params && tensor.params->scales != std::vector{0.0};
}

bool hasQuantizedOps(const Snapshot &model) {
  return llvm::any_of(model.graphs, [](const Graph &graph) {
    return llvm::any_of(graph.nodes, [&](const Node &node) {
      return node.kind == NodeKind::Op && llvm::any_of(node.inputs, [&](const Port &input) {
               return input.tensor != none && isQuantized(graph.tensors[input.tensor]);
             });
    });
  });
}

WhyReport::WhyReport(session::Session &session, const std::string &name)
    : model_(session.state().snapshot) {
  const std::string wanted = printable(name);
  for (const auto [graphIndex, graph] : llvm::enumerate(model_->graphs))
    for (const auto [index, tensor] : llvm::enumerate(graph.tensors))
      if (name.empty() ? tensor.params.has_value() : tensor.name == wanted)
        answers_.push_back(
            {&tensor, session.why(static_cast<Index>(graphIndex), static_cast<Index>(index))});
  if (!name.empty() && answers_.empty())
    failForName(*model_, name);
  std::erase_if(answers_, [](const Answer &answer) { return answer.causes.empty(); });
  if (!name.empty() && answers_.empty())
    fail("tensor '{0}' is not quantized, so it has no scale", wanted);
}

void WhyReport::print(llvm::raw_ostream &out) const {
  for (const Answer &answer : answers_)
    printAnswer(answer, out);
}

void WhyReport::addTo(json::OStream &out) const {
  out.attributeArray("tensors", [&] {
    for (const Answer &answer : answers_) {
      out.object([&] {
        out.attributeArray("causes", [&] {
          for (const Cause &cause : answer.causes)
            write(cause, out);
        });
        out.attribute("name", llvm::StringRef(answer.tensor->name));
      });
    }
  });
}

} // namespace quantlens::cli
