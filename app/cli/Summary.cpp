#include "app/cli/Summary.h"

#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::cli {
using namespace snapshot;
namespace json = llvm::json;

namespace {

void forEachOp(const Snapshot &model, llvm::function_ref<void(const Graph &, const Node &)> visit) {
  for (const Graph &graph : model.graphs)
    for (const Node &node : graph.nodes)
      if (node.kind == NodeKind::Op || isCast(node.kind))
        visit(graph, node);
}

const Tensor *tensorOf(const Snapshot &model, const Signature &signature,
                       const Signature::Binding &binding) {
  return binding.tensor == none ? nullptr : &model.graphs[signature.graph].tensors[binding.tensor];
}

void printBindings(llvm::raw_ostream &out, const Snapshot &model, const Signature &signature) {
  for (const auto &[role, bindings] :
       {std::pair("input ", &signature.inputs), std::pair("output", &signature.outputs)}) {
    for (const Signature::Binding &binding : *bindings) {
      out << "  " << role << "  " << (binding.name.empty() ? "(unnamed)" : binding.name) << ": ";
      const Tensor *tensor = tensorOf(model, signature, binding);
      if (tensor)
        out << nameOf(tensor->type) << ' ' << describeShape(*tensor);
      else
        out << "broken, it names no input or output";
      out << (tensor && tensor->params ? ", " + describe(*tensor->params) : "") << '\n';
    }
  }
}

json::Object signatureJson(const Snapshot &model, const Signature &signature) {
  auto bindingsJson = [&](const std::vector<Signature::Binding> &bindings) {
    json::Array list;
    for (const Signature::Binding &binding : bindings) {
      json::Object entry;
      if (const Tensor *tensor = tensorOf(model, signature, binding)) {
        entry = toJson(*tensor);
        entry["tensor"] = tensor->name;
      }
      entry["name"] = binding.name;
      list.push_back(std::move(entry));
    }
    return list;
  };
  return json::Object{{"inputs", bindingsJson(signature.inputs)},
                      {"outputs", bindingsJson(signature.outputs)}};
}

json::Array propertiesJson(const std::vector<Property> &properties, const char *nameKey,
                           const char *valueKey) {
  json::Array list;
  for (const Property &property : properties)
    list.push_back(json::Object{{nameKey, property.name}, {valueKey, property.value}});
  return list;
}

} // namespace

json::Object toJson(const Tensor &tensor) {
  json::Object entry{{"type", std::string(nameOf(tensor.type))}, {"shape", tensor.shape}};
  if (tensor.params && tensor.paramsFault.empty()) {
    entry["scales"] = tensor.params->scales;
    entry["zero_points"] = tensor.params->zeroPoints;
  }
  return entry;
}

json::Object toJson(const Counts &counts) {
  json::Object object;
  for (const auto &[name, count] : counts)
    object[name] = count;
  return object;
}

Summary::Summary(const Snapshot &model) : model_(model), overview_(overviewOf(model)) {
  forEachOp(model, [&](const Graph &, const Node &node) {
    ++precisionsByType_[node.type][std::string(nameOf(node.precision))];
  });
  for (const Graph &graph : model.graphs) {
    for (const Chain &chain : graph.chains)
      ++chains_[std::string(nameOf(chain.kind))];
    for (const Tensor &tensor : graph.tensors)
      if (!tensor.paramsFault.empty())
        faults_.push_back({tensor.name, tensor.paramsFault});
  }
}

void Summary::print(llvm::raw_ostream &out) const {
  out << formatted("{0}; {1}; {2} of constants\n", describe(overview_),
                   formatCount(model_.graphs.size(), "graph"),
                   formatByteCount(model_.totals.constantBytes));
  out << "\nInterface\n";
  printBindings(out, model_, interfaceOf(model_, 0));
  for (const Signature &signature : model_.signatures) {
    out << "\nSignature " << signature.key << '\n';
    printBindings(out, model_, signature);
  }
  out << "\nOps\n";
  for (const auto &[type, precisions] : precisionsByType_)
    out << formatted("  {0,-28} {1}\n", type, describe(precisions));
  out << "\nChains\n  " << describe(chains_) << '\n';
  for (const auto &[title, properties] :
       {std::pair("Metadata", &model_.properties), std::pair("Invalid quantization", &faults_)}) {
    if (!properties->empty())
      out << '\n' << title << '\n';
    for (const Property &property : *properties)
      out << "  " << property.name << ": " << property.value << '\n';
  }
}

void Summary::printOps(llvm::raw_ostream &out) const {
  const Graph *last = nullptr;
  forEachOp(model_, [&](const Graph &graph, const Node &node) {
    if (std::exchange(last, &graph) != &graph)
      out << "\nGraph " << graph.name << '\n';
    out << formatted("  {0,7}  {1,-24} {2,-8} {3}\n", formatted("#{0}", node.id), node.type,
                     nameOf(node.precision), node.name);
  });
}

json::Array Summary::opsToJson() const {
  json::Array list;
  forEachOp(model_, [&](const Graph &graph, const Node &node) {
    list.push_back(json::Object{{"id", node.id},
                                {"graph", graph.name},
                                {"op", node.type},
                                {"precision", std::string(nameOf(node.precision))},
                                {"name", node.name}});
  });
  return list;
}

json::Object Summary::toJson() const {
  json::Object result = signatureJson(model_, interfaceOf(model_, 0));
  json::Array signatures;
  for (const Signature &signature : model_.signatures) {
    json::Object entry = signatureJson(model_, signature);
    entry["key"] = signature.key;
    signatures.push_back(std::move(entry));
  }
  result["signatures"] = std::move(signatures);
  result["graphs"] = model_.graphs.size();
  result["ops"] = model_.totals.ops;
  result["casts"] = overview_.casts;
  json::Object types;
  for (const auto &[type, precisions] : precisionsByType_)
    types[type] = cli::toJson(precisions);
  result["op_types"] = std::move(types);
  result["precisions"] = cli::toJson(overview_.precisions);
  result["chains"] = cli::toJson(chains_);
  result["flex_ops"] = cli::toJson(overview_.flexOps);
  result["constant_bytes"] = model_.totals.constantBytes;
  result["metadata"] = propertiesJson(model_.properties, "name", "value");
  result["invalid_quantization"] = propertiesJson(faults_, "tensor", "message");
  return result;
}

} // namespace quantlens::cli
