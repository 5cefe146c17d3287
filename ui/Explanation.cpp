#include "ui/Explanation.h"

namespace quantlens::ui {

using namespace snapshot;

Explanation explain(session::Session &session, const Picture &picture, NodeId node,
                    const Job &job) {
  Explanation explanation{.declines = session.whyUnchanged(node)};
  const Index graph = picture.locate(node)->graph;
  std::vector<Index> tensors = picture.find(node)->outputs;
  for (const Port &input : picture.find(node)->inputs)
    if (input.tensor != none)
      tensors.push_back(input.tensor);
  for (const Index tensor : tensors) {
    job.throwIfCancelled();
    if (Causes causes = session.why(graph, tensor); !causes.empty())
      explanation.causes[tensor] = std::move(causes);
  }
  return explanation;
}

} // namespace quantlens::ui
