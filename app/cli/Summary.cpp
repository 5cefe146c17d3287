#include "app/cli/Summary.h"

#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::cli {
using namespace snapshot;
namespace json = llvm::json;

namespace {

std::string listOf(const std::map<std::string, size_t> &counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto &[name, count] : counts)
    parts.push_back(formatted("{0:N} {1}", count, name));
  return parts.empty() ? "none" : llvm::join(parts, ", ");
}

/// A graph's inputs and outputs, under their tensors' names.
Signature interfaceOf(const Snapshot &model) {
  Signature interface{"", 0, {}, {}};
  for (const Node &node : model.graphs.front().nodes) {
    if (node.kind == NodeKind::Input && !node.outputs.empty())
      interface.inputs.push_back({node.name, node.outputs.front()});
    else if (node.kind == NodeKind::Output)
      interface.outputs.push_back({node.name, node.inputs.front().tensor});
  }
  return interface;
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
      json::Object entry{{"name", binding.name}};
      if (const Tensor *tensor = tensorOf(model, signature, binding)) {
        entry["tensor"] = tensor->name;
        entry["type"] = std::string(nameOf(tensor->type));
        entry["shape"] = tensor->shape;
        if (tensor->params && tensor->paramsFault.empty()) {
          entry["scales"] = tensor->params->scales;
          entry["zero_points"] = tensor->params->zeroPoints;
        }
      }
      list.push_back(std::move(entry));
    }
    return list;
  };
  return json::Object{{"inputs", bindingsJson(signature.inputs)},
                      {"outputs", bindingsJson(signature.outputs)}};
}

json::Object countsJson(const std::map<std::string, size_t> &counts) {
  json::Object object;
  for (const auto &[name, count] : counts)
    object[name] = count;
  return object;
}

json::Array propertiesJson(const std::vector<Property> &properties, const char *nameKey,
                           const char *valueKey) {
  json::Array list;
  for (const Property &property : properties)
    list.push_back(json::Object{{nameKey, property.name}, {valueKey, property.value}});
  return list;
}

} // namespace

Summary::Summary(const Snapshot &model) : model_(model) {
  for (const Graph &graph : model.graphs) {
    for (const Node &node : graph.nodes) {
      if (node.kind != NodeKind::Op && !isCast(node.kind))
        continue;
      const std::string precision(nameOf(node.precision));
      ++precisionsByType_[node.type][precision];
      if (node.type.starts_with("Flex"))
        ++flexOps_[node.type];
      ++(isCast(node.kind) ? casts_ : precisions_[precision]);
    }
    for (const Chain &chain : graph.chains)
      ++chains_[std::string(nameOf(chain.kind))];
    for (const Tensor &tensor : graph.tensors)
      if (!tensor.paramsFault.empty())
        faults_.push_back({tensor.name, tensor.paramsFault});
  }
}

std::string Summary::headline() const {
  std::string line = formatCount(model_.totals.ops, "op");
  if (!precisions_.empty())
    line += ", " + listOf(precisions_);
  return casts_ == 0 ? line : line + ", " + formatCount(casts_, "cast");
}

void Summary::print(llvm::raw_ostream &out) const {
  out << formatted("{0}; {1}; {2} of constants\n", headline(),
                   formatCount(model_.graphs.size(), "graph"),
                   formatByteCount(model_.totals.constantBytes));
  out << "\nInterface\n";
  printBindings(out, model_, interfaceOf(model_));
  for (const Signature &signature : model_.signatures) {
    out << "\nSignature " << signature.key << '\n';
    printBindings(out, model_, signature);
  }
  out << "\nOps\n";
  for (const auto &[type, precisions] : precisionsByType_)
    out << formatted("  {0,-28} {1}\n", type, listOf(precisions));
  out << "\nChains\n  " << listOf(chains_) << '\n';
  for (const auto &[title, properties] :
       {std::pair("Metadata", &model_.properties), std::pair("Invalid quantization", &faults_)}) {
    if (!properties->empty())
      out << '\n' << title << '\n';
    for (const Property &property : *properties)
      out << "  " << property.name << ": " << property.value << '\n';
  }
}

void Summary::printFlexOps(llvm::raw_ostream &out) const {
  if (!flexOps_.empty())
    out << "These need TensorFlow's Flex delegate at run time: " << listOf(flexOps_) << '\n';
}

json::Object Summary::toJson() const {
  json::Object result = signatureJson(model_, interfaceOf(model_));
  json::Array signatures;
  for (const Signature &signature : model_.signatures) {
    json::Object entry = signatureJson(model_, signature);
    entry["key"] = signature.key;
    signatures.push_back(std::move(entry));
  }
  result["signatures"] = std::move(signatures);
  result["graphs"] = model_.graphs.size();
  result["ops"] = model_.totals.ops;
  result["casts"] = casts_;
  json::Object types;
  for (const auto &[type, precisions] : precisionsByType_)
    types[type] = countsJson(precisions);
  result["op_types"] = std::move(types);
  result["precisions"] = countsJson(precisions_);
  result["chains"] = countsJson(chains_);
  result["flex_ops"] = countsJson(flexOps_);
  result["constant_bytes"] = model_.totals.constantBytes;
  result["metadata"] = propertiesJson(model_.properties, "name", "value");
  result["invalid_quantization"] = propertiesJson(faults_, "tensor", "message");
  return result;
}

} // namespace quantlens::cli
