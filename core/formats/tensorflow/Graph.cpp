#include "core/formats/tensorflow/Graph.h"

#include "core/ir/tf/OpRegistry.h"
#include "core/support/Error.h"
#include "core/support/NearestNames.h"
#include "core/support/Text.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace quantlens::tensorflow {
using llvm::ArrayRef;
using llvm::StringRef;
using wire::NodeDef;

TensorName::TensorName(StringRef text) : isControl(text.consume_front("^")) {
  const auto [before, number] = text.rsplit(':');
  if (const bool isNoNumber = number.getAsInteger(10, index); !isNoNumber)
    text = before;
  std::tie(node, port) = text.split(':');
}

std::string TensorName::str() const {
  return index == 0 ? node.str() : formatted("{0}:{1}", node, index);
}

bool isVariable(const NodeDef &node) {
  return node.op() == "VarHandleOp" || node.op() == "VariableV2" || node.op() == "Variable";
}

bool isPlaceholder(const NodeDef &node) {
  return node.op() == "Placeholder" || node.op() == "PlaceholderV2";
}

Graph::Graph(const Nodes &nodes) : nodes_(nodes) {
  for (const NodeDef &node : nodes) {
    if (node.op().empty())
      fail("node '{0}' has no op", printable(node.name()));
    if (!byName_.try_emplace(node.name(), &node).second)
      fail("two nodes are named '{0}'", printable(node.name()));
  }
}

const NodeDef &Graph::require(StringRef name) const {
  if (const NodeDef *node = find(name))
    return *node;
  std::vector<StringRef> names;
  for (const NodeDef &node : nodes_)
    names.emplace_back(node.name());
  fail("the graph has no node '{0}'{1}", printable(name), offerNearest(name, names, 3));
}

TensorName Graph::originOf(TensorName tensor) const {
  // Counted, as a damaged graph may have a cycle of them.
  for (int step = 0; step < nodes_.size(); ++step) {
    const NodeDef *node = find(tensor.node);
    if (!node || node->op() != "Identity" || node->input().empty())
      break;
    tensor = TensorName(node->input(0));
  }
  return tensor;
}

namespace {

/// Walks against the edges without recursion: graphs are deep.
class Scheduler {
public:
  Scheduler(const Graph &graph, const std::set<std::string> &fed) : graph_(graph), fed_(fed) {}

  /// Null for a tensor that is fed, and for a control edge from nowhere.
  const NodeDef *producerOf(const TensorName &tensor) const {
    if (tensor.port.empty() && fed_.contains(tensor.str()))
      return nullptr;
    const NodeDef *node = graph_.find(tensor.node);
    if (!node && !tensor.isControl)
      fail("the graph reads '{0}', but has no such node", printable(tensor.node));
    return node;
  }

  /// All that the roots depend on, by data or by control.
  Graph::NodeList sortedFrom(Graph::NodeList roots) {
    for (size_t next = 0; next < roots.size(); ++next) {
      enter(roots[next]);
      while (!path_.empty()) {
        auto &[node, inputsDone] = path_.back();
        if (inputsDone == node->input_size()) {
          isFinished_[node] = true;
          sorted_.push_back(node);
          path_.pop_back();
        } else if (const NodeDef *input = producerOf(TensorName(node->input(inputsDone++)))) {
          if (input->op() == "NextIteration")
            roots.push_back(input);
          else
            enter(input);
        }
      }
    }
    return std::move(sorted_);
  }

  /// The roots and all that they read.
  llvm::DenseSet<const NodeDef *> readBy(Graph::NodeList pending) const {
    llvm::DenseSet<const NodeDef *> read;
    while (!pending.empty()) {
      const NodeDef *node = pending.back();
      pending.pop_back();
      if (!node || !read.insert(node).second)
        continue;
      for (const std::string &input : node->input())
        if (const TensorName tensor(input); !tensor.isControl)
          pending.push_back(producerOf(tensor));
    }
    return read;
  }

private:
  void enter(const NodeDef *node) {
    if (!node)
      return;
    const auto [entry, isNew] = isFinished_.try_emplace(node, false);
    if (isNew)
      path_.emplace_back(node, 0);
    else if (!entry->second)
      fail("the graph has a cycle through '{0}' that is not a loop", printable(node->name()));
  }

  const Graph &graph_;
  const std::set<std::string> &fed_;
  llvm::DenseMap<const NodeDef *, bool> isFinished_;
  std::vector<std::pair<const NodeDef *, int>> path_;
  Graph::NodeList sorted_;
};

bool hasResults(const NodeDef &node) {
  const ir::tf::OpDef *def = ir::tf::findOpDef(node.op());
  return !def ||
         (!def->outputs.empty() && std::ranges::none_of(def->inputs, &ir::tf::PortDef::isRef));
}

} // namespace

Graph::NodeList Graph::schedule(ArrayRef<TensorName> wanted, const std::set<std::string> &fed,
                                llvm::function_ref<bool(const NodeDef &)> mustRun) const {
  Scheduler scheduler(*this, fed);
  NodeList roots;
  NodeList needed;
  for (const TensorName &tensor : wanted) {
    roots.push_back(scheduler.producerOf(tensor));
    if (!tensor.isControl)
      needed.push_back(roots.back());
  }
  NodeList sorted = scheduler.sortedFrom(std::move(roots));
  llvm::copy_if(sorted, std::back_inserter(needed), [&](auto *node) { return mustRun(*node); });
  const llvm::DenseSet<const NodeDef *> read = scheduler.readBy(std::move(needed));
  std::erase_if(sorted, [&](const NodeDef *node) { return !read.contains(node); });
  return sorted;
}

Graph::NodeList Graph::likelyOutputs() const {
  llvm::StringSet<> read;
  llvm::StringSet<> awaited;
  for (const NodeDef &node : nodes_)
    for (const std::string &input : node.input())
      (input.starts_with('^') ? awaited : read).insert(TensorName(input).node);
  const auto isLeftover = [&](const NodeDef *node) {
    const NodeDef *origin = find(originOf(TensorName(node->name())).node);
    return !origin || awaited.contains(node->name()) || isVariable(*origin) ||
           isPlaceholder(*node) || origin->op().ends_with("Summary") ||
           llvm::is_contained<StringRef>(
               {"Const", "Switch", "ReadVariableOp", "VarIsInitializedOp"}, origin->op()) ||
           node->op() == "Exit";
  };
  NodeList unread;
  for (const NodeDef &node : nodes_)
    if (!read.contains(node.name()) && hasResults(node))
      unread.push_back(&node);
  if (!llvm::all_of(unread, isLeftover))
    std::erase_if(unread, isLeftover);
  return unread;
}

} // namespace quantlens::tensorflow
