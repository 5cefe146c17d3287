#include "core/formats/tensorflow/Library.h"

#include "core/support/Error.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

namespace quantlens::tensorflow {
using llvm::StringRef;
using wire::NodeDef;

Function::Function(const wire::FunctionDef &definition) : def(definition), graph(def.node_def()) {
  llvm::StringMap<StringRef> returned;
  for (const wire::FunctionDef::NameEntry &entry : def.ret())
    returned[entry.key()] = entry.value();
  for (const wire::FunctionDef::Port &output : def.signature().output_arg()) {
    if (!returned.contains(output.name()))
      fail("it returns nothing for its result '{0}'", printable(output.name()));
    results.emplace_back(returned[output.name()]);
  }
}

bool Function::passesThrough(int position) const {
  if (position >= std::ssize(results) || position >= def.signature().input_arg_size())
    return false;
  const TensorName origin = graph.originOf(results[position]);
  return origin.port.empty() && origin.node == def.signature().input_arg(position).name();
}

Library::Library(const wire::GraphDef &graph, std::filesystem::path checkpoint)
    : top_(graph.node()), checkpointPath_(std::move(checkpoint)) {
  for (const wire::FunctionDef &function : graph.library().function())
    definitions_[function.signature().name()] = &function;
}

const Function *Library::find(StringRef name) {
  const wire::FunctionDef *definition = definitions_.lookup(name);
  if (!definition)
    return nullptr;
  std::unique_ptr<Function> &function = functions_[name];
  if (!function)
    function = concerning("function '" + printable(name) + "'",
                          [&] { return std::make_unique<Function>(*definition); });
  return function.get();
}

bool Library::writesVariable(const NodeDef &node) {
  return nodeWrites(node, 0);
}

bool Library::nodeWrites(const NodeDef &node, int depth) {
  const StringRef op = node.op();
  if ((op.starts_with("Assign") && op.ends_with("VariableOp")) ||
      op.starts_with("ResourceScatter") || op == "ResourceStridedSliceAssign")
    return true;
  const auto writes = [&](const wire::NameAttrList &callee) {
    return functionWrites(callee.name(), depth);
  };
  return functionWrites(op, depth) || llvm::any_of(node.attr(), [&](const wire::AttrEntry &entry) {
           return writes(entry.value().func()) || llvm::any_of(entry.value().list().func(), writes);
         });
}

bool Library::functionWrites(StringRef name, int depth) {
  const wire::FunctionDef *definition = definitions_.lookup(name);
  if (!definition || depth > limits::nesting)
    return false;
  if (writers_.try_emplace(name, false).second)
    writers_[name] = llvm::any_of(definition->node_def(),
                                  [&](const NodeDef &node) { return nodeWrites(node, depth + 1); });
  return writers_[name];
}

void Library::findKeys(const Graph &graph,
                       const llvm::StringMap<std::string> &variablesByArgument) {
  for (const NodeDef &node : graph.nodes()) {
    if ((node.op() != "Assign" && node.op() != "AssignVariableOp") || node.input_size() < 2)
      continue;
    const TensorName restored = graph.originOf(TensorName(node.input(1)));
    const NodeDef *restore = graph.find(restored.node);
    if (!restore || restore->op() != "RestoreV2" || restore->input_size() < 2)
      continue;
    const NodeDef *list = graph.find(TensorName(restore->input(1)).node);
    const wire::AttrValue *keys = list ? findAttr(*list, "value") : nullptr;
    const StringRef target = TensorName(node.input(0)).node;
    if (keys && std::cmp_less(restored.index, keys->tensor().string_val_size()))
      keys_[&graph == &top_ ? target.str() : variablesByArgument.lookup(target)] =
          keys->tensor().string_val(static_cast<int>(restored.index));
  }
}

mlir::ElementsAttr Library::valueOf(const NodeDef &variable, mlir::MLIRContext *context) {
  if (checkpointPath_.empty())
    return nullptr;
  if (!checkpoint_) {
    checkpoint_.emplace(checkpointPath_);
    // TensorFlow 1 restores in the graph itself, TensorFlow 2 in a function that takes the handles.
    findKeys(top_, {});
    for (const NodeDef &node : top_.nodes()) {
      const wire::AttrValue *callee = findAttr(node, "f");
      const Function *function = callee ? find(callee->func().name()) : nullptr;
      if (!function)
        continue;
      llvm::StringMap<std::string> variables;
      for (const auto [port, input] :
           llvm::zip(function->def.signature().input_arg(), node.input()))
        variables[port.name()] = TensorName(input).node;
      findKeys(function->graph, variables);
    }
  }
  mlir::ElementsAttr &value = values_[&variable];
  if (!value)
    value = concerning("variable '" + printable(variable.name()) + "'", [&] {
      return checkpoint_->read(keys_.try_emplace(variable.name(), variable.name()).first->second,
                               context);
    });
  return value;
}

} // namespace quantlens::tensorflow
