#include "ui/panels/InspectorPage.h"

#include "core/drawing/Labels.h"
#include "core/snapshot/Describe.h"
#include "core/support/Text.h"
#include "ui/panels/WhyText.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include <map>

namespace quantlens::ui {

using namespace snapshot;

namespace {

/// Rich text is slow to lay out, so lists are cut short: first here, and on request there.
constexpr size_t shortList = 12;
constexpr size_t longList = 2048;

Markup inColourOf(Precision precision, std::string_view text) {
  return Markup(text).bold().coloured(drawing::inkOf(drawing::colourOf(precision)));
}

Markup typeAndShape(const Tensor &tensor) {
  return inColourOf(tensor.precision, nameOf(tensor.type)) + " [" + describeShape(tensor) + "]";
}

/// Names of fused ops run to thousands of characters.
Markup shortened(const std::string &text, bool showAll) {
  const std::string shown = showAll ? text : drawing::elided(text, {}, 600);
  return shown == text ? Markup(text) : Markup(shown) + " " + Markup("more").linkedTo(showAllLink);
}

/// The tensor that a node stands for: its first result or, for an Output, its operand.
Index mainTensorOf(const Node &node) {
  if (node.kind == NodeKind::Output)
    return node.inputs.front().tensor;
  return node.outputs.empty() ? none : node.outputs.front();
}

class Page {
public:
  Page(const Document &document, const Explanation *explanation, const Unfolded &unfolded)
      : document_(document), model_(document.picture->snapshot()), explanation_(explanation),
        unfolded_(unfolded), showAll_(unfolded.longLists) {}

  std::string aboutModel() {
    const Totals &totals = model_.totals;
    out_.title(document_.state.model.filename().string(), {});
    out_.paragraph(Markup("Select an op to see its tensors.").faint());
    out_.heading("This step");
    out_.row("in all", formatCount(totals.ops, "op"));
    writeOpCounts();
    out_.row("casts", formatCount(totals.chains, "chain"));
    out_.row("constants", formatByteCount(totals.constantBytes));
    for (const Signature &signature : model_.signatures)
      writeSignature(signature);
    if (model_.signatures.empty() && !model_.graphs.empty())
      writeInterface(model_.graphs.front());
    if (model_.graphs.size() > 1) {
      out_.heading("Subgraphs");
      list(model_.graphs.size(), [&](size_t at) { out_.paragraph(linkToGraph(at)); });
    }
    writeProperties("File", model_.properties);
    return out_.finish();
  }

  std::string aboutSeveral(const std::vector<NodeId> &nodes) {
    out_.title(formatCount(nodes.size(), "op"), Markup("selected").faint());
    out_.paragraph(Markup("Ctrl+L lifts them into a function.").faint());
    out_.heading("Selection");
    list(nodes.size(),
         [&](size_t at) { out_.paragraph(linkTo(*document_.picture->find(nodes[at]))); });
    return out_.finish();
  }

  std::string aboutNode(Location location) {
    const Graph &graph = model_.graphs[location.graph];
    const Node &node = graph.nodes[location.node];
    node_ = &node;
    out_.title(node.type, Markup("#" + std::to_string(node.id)).faint());
    out_.row("precision", inColourOf(node.precision, nameOf(node.precision)));
    out_.row("activation", node.activation);
    if (node.change != Change::None)
      out_.row("in this step",
               Markup(drawing::wordFor(node.change)).coloured(drawing::colourOf(node.change)));
    if (node.chain != none)
      out_.row(std::string(nameOf(graph.chains[node.chain].kind)) + " chain",
               graph.chains[node.chain].path);
    for (const Index callee : node.callees)
      out_.row("calls", linkToGraph(callee));
    const std::vector<NodeId> &callers = document_.picture->callersOf(location.graph);
    for (size_t at = 0; at < shownOf(callers.size()); ++at)
      out_.row(at == 0 ? "inside" : "", linkTo(*document_.picture->find(callers[at])));
    writeWhyStillFloat(node);
    if (const Causes *causes = causesOf(mainTensorOf(node))) {
      out_.heading("Why this scale?");
      const Tensor &tensor = graph.tensors[mainTensorOf(node)];
      if (tensor.params)
        out_.paragraph(describe(*tensor.params));
      writeCauses(*causes);
    }

    if (!node.inputs.empty())
      out_.heading("Inputs");
    list(node.inputs.size(), [&](size_t at) { writeInput(graph, node.inputs[at], at); });
    if (!node.outputs.empty())
      out_.heading("Outputs");
    list(node.outputs.size(), [&](size_t at) { writeOutput(graph, node.outputs[at], at); });
    writeProperties("Options", node.options);
    return out_.finish();
  }

private:
  size_t shownOf(size_t count) const { return std::min(count, showAll_ ? longList : shortList); }

  Markup more(size_t count) const {
    if (shownOf(count) == count)
      return {};
    const Markup text("and " + std::to_string(count - shownOf(count)) + " more");
    return showAll_ ? text.faint() : text.linkedTo(showAllLink);
  }

  void list(size_t count, llvm::function_ref<void(size_t)> write) {
    for (size_t at = 0; at < shownOf(count); ++at)
      write(at);
    out_.paragraph(more(count));
  }

  const Causes *causesOf(Index tensor) const {
    return explanation_ && explanation_->causes.contains(tensor) ? &explanation_->causes.at(tensor)
                                                                 : nullptr;
  }

  void writeCauses(const Causes &causes) {
    writeInferenceNote(out_, causes);
    list(causes.size(), [&](size_t at) { writeCause(out_, *document_.picture, causes[at]); });
  }

  /// The main tensor's causes are at the top of the page.
  void writeFoldedCauses(Index tensor) {
    const Causes *causes = causesOf(tensor);
    if (!causes || tensor == mainTensorOf(*node_))
      return;
    const bool isUnfolded = unfolded_.causes.contains(tensor);
    out_.paragraph(Markup(isUnfolded ? "▾ Why this scale?" : "▸ Why this scale?")
                       .linkedTo(whyLink + std::to_string(tensor)));
    if (isUnfolded)
      writeCauses(*causes);
  }

  void writeWhyStillFloat(const Node &node) {
    const bool isFloat =
        node.precision == Precision::Float32 || node.precision == Precision::Hybrid;
    if (!explanation_ || node.kind != NodeKind::Op || !isFloat || document_.state.current == 0)
      return;
    out_.heading("Why is it still float?");
    const std::vector<Property> &declines = explanation_->declines;
    if (declines.empty())
      out_.paragraph(Markup("No pattern has declined it so far.").faint());
    list(declines.size(), [&](size_t at) { writeDecline(out_, declines[at]); });
  }

  Markup linkToGraph(size_t index) const {
    const std::string title = drawing::titleOfGraph(model_, static_cast<Index>(index));
    const std::vector<Node> &nodes = model_.graphs[index].nodes;
    return nodes.empty() ? Markup(title) : linkTo(nodes.front(), title);
  }

  void writeProperties(std::string_view heading, const std::vector<Property> &properties) {
    if (!properties.empty())
      out_.heading(heading);
    list(properties.size(), [&](size_t at) {
      // As words, a long name can wrap.
      std::string name = properties[at].name;
      std::ranges::replace(name, '_', ' ');
      out_.row(name, shortened(properties[at].value, showAll_));
    });
  }

  void writeOpCounts() {
    std::map<Precision, size_t> counts;
    for (const Graph &graph : model_.graphs)
      for (const Node &node : graph.nodes)
        if (node.kind == NodeKind::Op)
          ++counts[node.precision];
    for (const auto &[precision, count] : counts)
      out_.row(inColourOf(precision, nameOf(precision)), formatCount(count, "op"));
  }

  void writeTerminal(const Graph &graph, const char *direction, const std::string &name,
                     Index index) {
    const std::string shown = name.empty() ? "unnamed" : name;
    if (index == none) {
      out_.subheading(Markup(direction).faint() + shown + " has no tensor");
      return;
    }
    const Tensor &tensor = graph.tensors[index];
    out_.subheading(
        Markup(direction).faint() +
        (tensor.producer == none ? shown : linkTo(graph.nodes[tensor.producer], shown)));
    out_.paragraph(typeAndShape(tensor));
    if (tensor.params)
      out_.paragraph(describe(*tensor.params));
  }

  void writeSignature(const Signature &signature) {
    out_.heading("Signature");
    out_.subheading(Markup(signature.key).bold());
    if (signature.graph == none)
      return;
    const auto write = [&](const char *direction, const std::vector<Signature::Binding> &all) {
      list(all.size(), [&](size_t at) {
        writeTerminal(model_.graphs[signature.graph], direction, all[at].name, all[at].tensor);
      });
    };
    write("input ", signature.inputs);
    write("output ", signature.outputs);
  }

  void writeInterface(const Graph &graph) {
    out_.heading("Inputs and outputs");
    for (const NodeKind kind : {NodeKind::Input, NodeKind::Output}) {
      std::vector<const Node *> nodes;
      for (const Node &node : graph.nodes)
        if (node.kind == kind)
          nodes.push_back(&node);
      list(nodes.size(), [&](size_t at) {
        const Node &node = *nodes[at];
        if (kind == NodeKind::Input)
          writeTerminal(graph, "input ", node.name, node.outputs.front());
        else
          writeTerminal(graph, "output ", node.name, node.inputs.front().tensor);
      });
    }
  }

  void writeInput(const Graph &graph, const Port &port, size_t position) {
    const std::string role = port.role.empty() ? "input " + std::to_string(position) : port.role;
    if (port.tensor == none) {
      out_.subheading(Markup(role).bold() + Markup(" left out").faint());
      return;
    }
    const Tensor &tensor = graph.tensors[port.tensor];
    writeTensor(role, tensor);
    if (tensor.constant != none)
      out_.paragraph(
          Markup("Show the values").linkedTo(valuesLink + std::to_string(tensor.constant)));
    writePortState(position, /*isResult=*/false);
    if (tensor.producer != none)
      writeProducer(graph, graph.nodes[tensor.producer]);
    writeFoldedCauses(port.tensor);
  }

  void writeProducer(const Graph &graph, const Node &producer) {
    out_.row("from", linkTo(producer));
    // What a float op reads through a dequantize has been rounded, and that is what matters.
    if (producer.kind == NodeKind::Dequantize && !producer.inputs.empty() &&
        producer.inputs.front().tensor != none) {
      const Tensor &stored = graph.tensors[producer.inputs.front().tensor];
      out_.row("stored as", inColourOf(stored.precision, nameOf(stored.type)));
      if (stored.params)
        writeParams(*stored.params);
    }
  }

  void writeOutput(const Graph &graph, Index index, size_t position) {
    const Tensor &tensor = graph.tensors[index];
    writeTensor("output " + std::to_string(position), tensor);
    writePortState(position, /*isResult=*/true);
    for (size_t at = 0; at < shownOf(tensor.consumers.size()); ++at)
      out_.row(at == 0 ? "read by" : "", linkTo(graph.nodes[tensor.consumers[at]]));
    out_.row({}, more(tensor.consumers.size()));
    writeFoldedCauses(index);
  }

  /// Only while propagation runs: after that, the graph's own casts say the same.
  void writePortState(size_t position, bool isResult) {
    const PropagationPort *port =
        document_.isAtWorklistItem() && document_.states
            ? document_.states->port(node_->id, static_cast<Index>(position), isResult)
            : nullptr;
    if (!port)
      return;
    out_.row("state", Markup(nameOf(port->state))
                          .bold()
                          .coloured(drawing::inkOf(drawing::colourOf(port->state))));
    out_.row("by rule", port->rule);
    out_.row("to become", port->type);
  }

  void writeTensor(const std::string &role, const Tensor &tensor) {
    out_.subheading(Markup(role).bold() + Markup(" · ").faint() + typeAndShape(tensor));
    out_.paragraph(shortened(tensor.name, showAll_).faint());
    if (tensor.params)
      writeParams(*tensor.params);
    out_.row("invalid", Markup(tensor.paramsFault).coloured(drawing::palette::removed));
    if (tensor.range)
      out_.row("calibrated", describe(*tensor.range));
    if (tensor.byteCount > 0)
      out_.row("data", formatByteCount(tensor.byteCount));
    for (const Property &property : tensor.properties)
      out_.row(property.name, property.value);
  }

  void writeParams(const quant::Params &params) {
    const auto zeroPoint = [&](size_t channel) {
      return channel < params.zeroPoints.size() ? std::to_string(params.zeroPoints[channel])
                                                : "missing";
    };
    if (params.scales.empty()) {
      out_.row("scale", "missing");
    } else if (!params.axis) {
      out_.row("scale", formatNumber(params.scales.front()));
      out_.row("zero point", zeroPoint(0));
      if (!params.zeroPoints.empty())
        out_.row("real range", describe(params.range()));
    } else {
      const auto [least, most] = std::ranges::minmax(params.scales);
      out_.row("per channel", Markup(describe(params)).linkedTo(showAllLink));
      out_.row("scales", describe(quant::Range{least, most}));
      if (!params.zeroPoints.empty()) {
        const auto [low, high] = std::ranges::minmax(params.zeroPoints);
        out_.row("zero points",
                 std::to_string(low) + (low == high ? "" : " to " + std::to_string(high)));
      }
      if (showAll_)
        list(params.scales.size(), [&](size_t channel) {
          out_.row("channel " + std::to_string(channel),
                   Markup(formatNumber(params.scales[channel])) +
                       Markup(", zero point " + zeroPoint(channel)).faint());
        });
    }
  }

  const Document &document_;
  const Snapshot &model_;
  const Explanation *explanation_;
  const Unfolded &unfolded_;
  bool showAll_;
  /// The one that the page is about, if any.
  const Node *node_ = nullptr;
  PageWriter out_;
};

} // namespace

std::string inspectorPage(const Document &document, const std::vector<NodeId> &selected,
                          const Explanation *explanation, const Unfolded &unfolded) {
  Page page(document, explanation, unfolded);
  if (selected.empty())
    return page.aboutModel();
  return selected.size() > 1 ? page.aboutSeveral(selected)
                             : page.aboutNode(*document.picture->locate(selected.front()));
}

} // namespace quantlens::ui
