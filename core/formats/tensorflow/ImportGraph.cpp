#include "core/formats/tensorflow/ImportGraph.h"

#include "core/formats/tensorflow/Node.h"
#include "core/formats/tensorflow/NodeTypes.h"
#include "core/ir/Constants.h"
#include "core/ir/Dialects.h"
#include "core/ir/FunctionType.h"
#include "core/ir/tf/TfTypes.h"
#include "core/support/Error.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <mlir/IR/TypeUtilities.h>

namespace quantlens::tensorflow {
using namespace mlir;
using wire::NodeDef;

namespace {

/// A tensor of the graph. One that is a constant or a variable's handle knows that node, and gets
/// a value only once an op of the function at hand needs one.
struct Endpoint {
  Value value;
  const NodeDef *source = nullptr;

  bool isHandle() const { return source && source->op() == "VarHandleOp"; }
};

/// For each of a function's arguments, the node that moves in to replace it, or null.
using Bindings = std::vector<const NodeDef *>;
using VariableSet = DenseSet<const NodeDef *>;

/// What the functions of one module share.
struct ModuleImport {
  /// A loop's body also loses the results at the bound positions.
  func::FuncOp import(const Function &function, const Bindings &bindings, bool isLoopBody);
  func::FuncOp addFunction(StringRef name);
  ir::tfl::TensorInfoAttr infoFor(StringRef name) {
    return ir::tfl::TensorInfoAttr::get(context, nextIndex++, name, nullptr);
  }

  MLIRContext *context;
  Library &library;
  /// Those that some op needs the handle of. It grows as such ops are found.
  VariableSet &liveVariables;
  bool trustsRecordedShapes;
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context));
  SymbolTable symbols{*module};
  std::map<std::tuple<const Function *, Bindings, bool>, func::FuncOp> functions;
  DenseMap<const NodeDef *, ElementsAttr> constants{};
  uint32_t nextIndex = 0;
  int depth = 0;
};

/// Builds one function.
class BodyImport {
public:
  BodyImport(ModuleImport &shared, const Graph &graph, func::FuncOp function)
      : shared_(shared), graph_(graph), function_(function),
        builder_(OpBuilder::atBlockEnd(function.addEntryBlock())) {}

  void addArgument(const std::string &name, Type type) {
    fed_[name] = {function_.front().addArgument(type, builder_.getUnknownLoc())};
    argumentInfos_.push_back(
        builder_.getDictionaryAttr(NamedAttribute(ir::attr::tensors, shared_.infoFor(name))));
  }
  void bindArgument(const std::string &name, const NodeDef *source) {
    fed_[name] = {nullptr, source};
  }

  void build(const Graph::NodeList &nodes, ArrayRef<TensorName> results) {
    for (const NodeDef *node : nodes)
      for (const std::string &input : node->input())
        noteUse(TensorName(input));
    for (const TensorName &result : results)
      noteUse(result);
    for (const NodeDef *node : nodes) {
      try {
        addNode(*node);
      } catch (const Error &error) {
        // One name for each level of calls would bury the cause.
        if (isCall(*node))
          throw;
        fail("{0} '{1}': {2}", printable(node->op()), printable(node->name()), error.what());
      }
    }
    const auto returned =
        llvm::map_to_vector(results, [&](const TensorName &name) { return valueOf(lookUp(name)); });
    func::ReturnOp::create(builder_, builder_.getUnknownLoc(), returned);
    ir::updateFunctionType(function_);
    function_.setAllArgAttrs(argumentInfos_);
  }

private:
  struct Imported {
    SmallVector<Endpoint, 1> results;
    decltype(ResultTypes::ports) ports;
  };

  bool isCall(const NodeDef &node) {
    return node.op().ends_with("PartitionedCall") || shared_.library.find(node.op());
  }

  void noteUse(const TensorName &tensor) {
    size_t &count = usedResultCounts_[tensor.node];
    count = std::max(count, size_t{tensor.index} + 1);
  }

  Endpoint lookUp(const TensorName &tensor) {
    if (const auto fed = fed_.find(tensor.str()); fed != fed_.end() && tensor.port.empty())
      return fed->second;
    const auto found = imported_.find(tensor.node);
    if (found == imported_.end())
      return {backEdgeFrom(graph_.require(tensor.node))};
    size_t position = tensor.index;
    for (const auto &[port, first] : found->second.ports)
      position += port == tensor.port ? first : 0;
    if (position >= found->second.results.size())
      fail("there is no tensor '{0}': the node has {1}", printable(tensor.str()),
           formatCount(found->second.results.size(), "output"));
    return found->second.results[position];
  }

  /// A value must be defined before its use, so the edge that closes a TensorFlow 1 loop is cut.
  Value backEdgeFrom(const NodeDef &next) {
    const ResultTypes types =
        resultTypesOf(next, attributesOf(next, shared_.context), 1, builder_.getF32Type());
    return create("NextIterationSource", next.name() + "/source", types.types, {})->getResult(0);
  }

  Operation *create(StringRef kind, StringRef name, TypeRange results, ValueRange operands,
                    ArrayRef<NamedAttribute> attributes = {}) {
    Operation *op =
        ir::tf::createOp(builder_, builder_.getUnknownLoc(), kind, results, operands, attributes);
    SmallVector<Attribute> infos;
    for (size_t index = 0; index < results.size(); ++index)
      infos.push_back(shared_.infoFor(index ? formatted("{0}:{1}", name, index) : name.str()));
    if (!infos.empty())
      op->setDiscardableAttr(ir::attr::tensors, builder_.getArrayAttr(infos));
    return op;
  }

  Value createConstant(StringRef name, ElementsAttr data) {
    return create("Const", name, data.getType(), {}, NamedAttribute("value", data))->getResult(0);
  }

  /// Null for a variable without a checkpoint.
  ElementsAttr dataOf(const NodeDef &source) {
    if (isVariable(source))
      return shared_.library.valueOf(source, shared_.context);
    ElementsAttr &data = shared_.constants[&source];
    const wire::AttrValue *value = findAttr(source, "value");
    if (!value || !value->has_tensor())
      fail("it has no value");
    if (!data)
      data = elementsFrom(value->tensor(), shared_.context);
    return data;
  }

  Value constantFor(const NodeDef &source) {
    Value &constant = constants_[&source];
    if (!constant)
      constant = createConstant(source.name(), dataOf(source));
    return constant;
  }

  Value valueOf(const Endpoint &tensor) {
    if (tensor.value)
      return tensor.value;
    const NodeDef &source = *tensor.source;
    if (!tensor.isHandle())
      return constantFor(source);
    shared_.liveVariables.insert(&source);
    Value &handle = handles_[&source];
    if (!handle) {
      NamedAttrList attributes = attributesOf(source, shared_.context);
      attributes.set("shared_name", builder_.getStringAttr(source.name()));
      if (const ElementsAttr data = dataOf(source))
        attributes.set(initialValueAttr, data);
      const Type type = RankedTensorType::get({}, ir::tf_type::ResourceType::get(shared_.context));
      handle = create("VarHandleOp", source.name(), type, {}, attributes)->getResult(0);
    }
    return handle;
  }

  /// Reads the variable that is the first of `inputs` for `node`, and finishes what that op does.
  /// Null if the node is not one that only reads.
  Value readVariable(const NodeDef &node, ArrayRef<Endpoint> inputs, TypeRange types) {
    const StringRef op = node.op();
    const bool gathers = op.starts_with("ResourceGather") && inputs.size() == 2;
    if (inputs.empty() || !inputs[0].isHandle() || types.size() != 1 ||
        (op != "ReadVariableOp" && op != "VariableShape" && !gathers))
      return nullptr;
    const NodeDef &variable = *inputs[0].source;
    const ElementsAttr data = dataOf(variable);
    if (!data)
      return nullptr;
    const Value value =
        shared_.liveVariables.contains(&variable)
            ? create("ReadVariableOp", node.name(), data.getType(), valueOf(inputs[0]))
                  ->getResult(0)
            : constantFor(variable);
    if (op == "ReadVariableOp")
      return value;
    if (!gathers)
      return create("Shape", node.name(), types, value)->getResult(0);
    if (op == "ResourceGatherNd")
      return create("GatherNd", node.name(), types, {value, valueOf(inputs[1])})->getResult(0);
    const wire::AttrValue *stated = findAttr(node, "batch_dims");
    const int64_t batchRank = stated ? stated->i() : 0;
    const Value axis = createConstant(
        node.name() + "/axis",
        DenseElementsAttr::get(RankedTensorType::get({}, builder_.getI64Type()), batchRank));
    return create("GatherV2", node.name(), types, {value, valueOf(inputs[1]), axis},
                  NamedAttribute("batch_dims", builder_.getI64IntegerAttr(batchRank)))
        ->getResult(0);
  }

  const Function &functionNamed(Attribute attribute) {
    const auto symbol = dyn_cast_if_present<FlatSymbolRefAttr>(attribute);
    const Function *function = symbol ? shared_.library.find(symbol.getValue()) : nullptr;
    if (!function)
      fail("the graph calls the function '{0}', which its library lacks",
           symbol ? printable(symbol.getValue()) : "");
    return *function;
  }

  /// Imports the functions that the op names, and returns which of `inputs` moved into them.
  Bindings importCallees(StringRef op, NamedAttrList &attributes, ArrayRef<Endpoint> inputs) {
    const bool isLoop = op == "While" || op == "StatelessWhile";
    const bool isBranch = op == "If" || op == "StatelessIf";
    const bool passesInputs = isLoop || isBranch || op.ends_with("PartitionedCall");
    const size_t first = isBranch && !inputs.empty();
    Bindings moved(inputs.size());
    for (size_t index = first; passesInputs && index < inputs.size(); ++index)
      if (!isLoop || functionNamed(attributes.get("body")).passesThrough(static_cast<int>(index)))
        moved[index] = inputs[index].source;

    for (const NamedAttribute attribute : NamedAttrList(attributes)) {
      const auto rename = [&](FlatSymbolRefAttr symbol) -> Attribute {
        if (!passesInputs && !shared_.library.find(symbol.getValue()))
          return symbol;
        const Function &callee = functionNamed(symbol);
        const Bindings bindings = passesInputs ? Bindings(moved.begin() + first, moved.end())
                                               : Bindings(callee.def.signature().input_arg_size());
        return SymbolRefAttr::get(
            shared_.import(callee, bindings, isLoop && attribute.getName() == "body"));
      };
      if (isa<FlatSymbolRefAttr, ArrayAttr>(attribute.getValue()))
        attributes.set(attribute.getName(), attribute.getValue().replace(rename));
    }
    if (passesInputs)
      for (const StringRef stale : {"T", "Tin", "Tout", "output_shapes"})
        attributes.erase(stale);
    return moved;
  }

  ResultTypes resultTypesOfCall(const Function &callee) {
    ResultTypes results;
    for (const wire::FunctionDef::Port &port : callee.def.signature().output_arg()) {
      results.ports.emplace_back(port.name(), results.types.size());
      results.types.push_back(UnrankedTensorType::get(typeFrom(port.type(), shared_.context)));
    }
    return results;
  }

  void addNode(const NodeDef &node) {
    if (node.op() == "Const" || node.op() == "VarHandleOp" || (isVariable(node) && dataOf(node))) {
      if (node.op() == "Const")
        dataOf(node);
      imported_[node.name()] = {{Endpoint{nullptr, &node}}};
      return;
    }
    SmallVector<Endpoint> inputs;
    for (const std::string &input : node.input())
      if (const TensorName tensor(input); !tensor.isControl)
        inputs.push_back(lookUp(tensor));
    if (node.op() == "Identity" && inputs.size() == 1 && inputs[0].source) {
      imported_[node.name()] = {{inputs[0]}};
      return;
    }

    StringRef op = node.op();
    NamedAttrList attributes = attributesOf(node, shared_.context);
    const Type guess = !inputs.empty() && inputs[0].value ? getElementTypeOrSelf(inputs[0].value)
                                                          : builder_.getF32Type();
    ResultTypes results = resultTypesOf(node, attributes, usedResultCounts_[node.name()], guess);
    // Old graphs call a function by using its name as the op.
    if (const Function *callee = shared_.library.find(op)) {
      results = resultTypesOfCall(*callee);
      attributes = {};
      attributes.set("f", FlatSymbolRefAttr::get(shared_.context, op));
      op = "StatefulPartitionedCall";
    }
    if (shared_.trustsRecordedShapes)
      applyRecordedShapes(node, results.types);
    Imported imported{{}, results.ports};
    if (const Value value = readVariable(node, inputs, results.types))
      imported.results.push_back({value});
    else
      imported.results = addOp(op, node.name(), inputs, results.types, attributes);
    imported_[node.name()] = std::move(imported);
  }

  SmallVector<Endpoint, 1> addOp(StringRef kind, StringRef name, ArrayRef<Endpoint> inputs,
                                 ArrayRef<Type> types, NamedAttrList &attributes) {
    const Bindings moved = importCallees(kind, attributes, inputs);
    SmallVector<Value> operands;
    for (const auto [input, source] : llvm::zip_equal(inputs, moved))
      if (!source)
        operands.push_back(valueOf(input));
    // What moved into a loop is no longer among its results either.
    SmallVector<Endpoint, 1> results(types.size());
    SmallVector<Type> keptTypes;
    for (auto [index, result] : llvm::enumerate(results)) {
      result.source = kind.ends_with("While") && index < moved.size() ? moved[index] : nullptr;
      if (!result.source)
        keptTypes.push_back(types[index]);
    }
    auto next = create(kind, name, keptTypes, operands, attributes)->result_begin();
    for (Endpoint &result : results)
      if (!result.source)
        result.value = *next++;
    return results;
  }

  ModuleImport &shared_;
  const Graph &graph_;
  func::FuncOp function_;
  OpBuilder builder_;
  llvm::StringMap<Endpoint> fed_;
  llvm::StringMap<Imported> imported_;
  llvm::StringMap<size_t> usedResultCounts_;
  DenseMap<const NodeDef *, Value> constants_;
  DenseMap<const NodeDef *, Value> handles_;
  SmallVector<DictionaryAttr> argumentInfos_;
};

func::FuncOp ModuleImport::addFunction(StringRef name) {
  auto function = func::FuncOp::create(UnknownLoc::get(context), name.empty() ? "function" : name,
                                       FunctionType::get(context, {}, {}));
  symbols.insert(function);
  return function;
}

func::FuncOp ModuleImport::import(const Function &function, const Bindings &bindings,
                                  bool isLoopBody) {
  const wire::FunctionDef::Signature &signature = function.def.signature();
  func::FuncOp &imported = functions[{&function, bindings, isLoopBody}];
  if (imported)
    return imported;
  limits::checkCallDepth(++depth);
  if (signature.input_arg_size() != std::ssize(bindings))
    fail("function '{0}' takes {1} but is given {2}", printable(signature.name()),
         formatCount(signature.input_arg_size(), "argument"), bindings.size());
  imported = addFunction(signature.name());
  imported.setPrivate();

  BodyImport body(*this, function.graph, imported);
  std::set<std::string> fed;
  for (const auto [port, source] : llvm::zip_equal(signature.input_arg(), bindings)) {
    fed.insert(port.name());
    if (source)
      body.bindArgument(port.name(), source);
    else
      body.addArgument(port.name(), UnrankedTensorType::get(typeFrom(port.type(), context)));
  }
  std::vector<TensorName> results;
  for (const auto [index, result] : llvm::enumerate(function.results))
    if (!isLoopBody || index >= bindings.size() || !bindings[index])
      results.push_back(result);
  std::vector<TensorName> wanted = results;
  for (const wire::FunctionDef::NameEntry &entry : function.def.control_ret())
    wanted.emplace_back(entry.value()).isControl = true;
  body.build(function.graph.schedule(
                 wanted, fed, [&](const NodeDef &node) { return library.writesVariable(node); }),
             results);
  --depth;
  return imported;
}

} // namespace

Graph::NodeList nodesWithin(const Boundary &boundary, Library &library) {
  std::set<std::string> fed;
  for (const Boundary::Input &input : boundary.inputs)
    fed.insert(input.tensor.str());
  return library.topGraph().schedule(
      boundary.outputs, fed, [&](const NodeDef &node) { return library.writesVariable(node); });
}

OwningOpRef<ModuleOp> importGraph(const Boundary &boundary, Library &library,
                                  MLIRContext *context) {
  const Graph::NodeList nodes = nodesWithin(boundary, library);
  VariableSet liveVariables;
  while (true) {
    const size_t liveCount = liveVariables.size();
    ModuleImport import{context, library, liveVariables, boundary.trustsRecordedShapes};
    func::FuncOp main = import.addFunction("main");
    BodyImport body(import, library.topGraph(), main);
    for (const Boundary::Input &input : boundary.inputs)
      body.addArgument(input.tensor.str(), input.type);
    body.build(nodes, boundary.outputs);
    // A variable that turned out to be written may have been frozen earlier on.
    if (liveVariables.size() != liveCount)
      continue;
    main.setAllResultAttrs(llvm::map_to_vector(boundary.outputs, [&](const TensorName &output) {
      return DictionaryAttr::get(
          context, NamedAttribute(ir::attr::name, StringAttr::get(context, output.str())));
    }));
    return std::move(import.module);
  }
}

} // namespace quantlens::tensorflow
