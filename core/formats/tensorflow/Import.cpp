#include "core/formats/tensorflow/Import.h"

#include "core/formats/tensorflow/ImportGraph.h"
#include "core/formats/tensorflow/NodeTypes.h"
#include "core/formats/tensorflow/ShapeInference.h"
#include "core/ir/CheckLimits.h"
#include "core/ir/Signatures.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/TypeUtilities.h>

namespace quantlens::tensorflow {
using namespace mlir;
namespace fs = std::filesystem;
namespace protobuf = google::protobuf;
using formats::ImportOptions;
using wire::NodeDef;

namespace {

using SignatureEntry = wire::MetaGraphDef::SignatureEntry;
using SignaturePorts = protobuf::RepeatedPtrField<wire::SignatureDef::Entry>;

struct FirstFault : protobuf::io::ErrorCollector {
  void AddError(int line, int column, const std::string &message) override {
    if (text.empty())
      text = formatted("line {0}, column {1}: {2}", line + 1, column + 1,
                       printable(StringRef(message).take_front(200)));
  }

  std::string text;
};

void parse(const Bytes &file, bool isText, protobuf::Message &message) {
  const std::string &what = message.GetDescriptor()->name();
  if (file.empty())
    fail("the file is empty");
  if (!std::in_range<int>(file.size()))
    fail("a {0} cannot be larger than 2 GB", what);
  const StringRef contents = isText ? textOf(file) : StringRef(file.as<char>().data(), file.size());
  protobuf::io::ArrayInputStream stream(contents.data(), static_cast<int>(contents.size()));
  if (!isText) {
    if (!message.ParseFromZeroCopyStream(&stream))
      fail("this is not a TensorFlow {0}, or it is damaged or cut short", what);
    return;
  }
  FirstFault fault;
  protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&fault);
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(limits::nesting);
  if (!parser.Parse(&stream, &message))
    fail("this is not the text of a TensorFlow {0}: {1}", what, fault.text);
}

void refineTypes(ModuleOp module) {
  for (const auto &[value, known] : inferShapes(module))
    refineType(value, known);
}

/// Works out the inputs and outputs of one graph, and imports what lies between them.
class ModelImport {
public:
  ModelImport(const wire::GraphDef &graph, fs::path checkpoint, const SignatureEntry *signature,
              MLIRContext *context)
      : library_(graph, std::move(checkpoint)), graph_(library_.topGraph()), signature_(signature),
        context_(context), hasScalarPlaceholders_(graph.versions().producer() > 21) {
    if (graph.node().empty())
      fail("this is not a TensorFlow graph: it has no nodes");
    limits::checkOps(graph.node_size());
  }

  OwningOpRef<ModuleOp> run(const ImportOptions &options) {
    const wire::SignatureDef &ports =
        signature_ ? signature_->value() : wire::SignatureDef::default_instance();
    Boundary boundary{{}, chosen(options.outputs, ports.outputs())};
    if (boundary.outputs.empty())
      boundary.outputs = likelyOutputs();
    const bool cutsSignatureShort = options.inputs.empty() && !options.outputs.empty();
    if (!cutsSignatureShort)
      for (const TensorName &tensor : chosen(options.inputs, ports.inputs()))
        addInput(boundary, tensor);
    const size_t chosenCount = boundary.inputs.size();
    addPlaceholders(boundary);
    applyShapes(boundary, options.inputShapes, chosenCount);

    OwningOpRef<ModuleOp> module = importGraph(boundary, library_, context_);
    ir::checkLimits(*module);
    refineTypes(*module);
    if (signature_)
      addSignature(*module, boundary);
    return module;
  }

private:
  /// The tensors that the user named, also by the signature's names for them; else all of `ports`.
  std::vector<TensorName> chosen(ArrayRef<std::string> names, const SignaturePorts &ports) const {
    std::map<StringRef, StringRef> byKey;
    for (const wire::SignatureDef::Entry &port : ports)
      byKey[port.key()] = port.value().name();
    std::vector<TensorName> tensors;
    for (const std::string &name : names)
      tensors.emplace_back(byKey.contains(name) ? byKey[name] : StringRef(name));
    if (names.empty())
      for (const StringRef name : llvm::make_second_range(byKey))
        tensors.emplace_back(name);
    for (const TensorName &tensor : tensors)
      graph_.require(tensor.isControl || !tensor.port.empty() ? "" : tensor.node);
    return tensors;
  }

  std::vector<TensorName> likelyOutputs() const {
    std::vector<TensorName> outputs;
    for (const NodeDef *node : graph_.likelyOutputs()) {
      // The further results of these only serve training and control flow.
      const bool hasOneResult = node->op().starts_with("FusedBatchNorm") || node->op() == "Merge";
      const size_t count = hasOneResult ? 1 : declaredTypesOf(*node).size();
      for (unsigned index = 0; index < count; ++index)
        outputs.emplace_back(node->name()).index = index;
    }
    if (outputs.empty())
      fail("no node of the graph looks like an output; choose the outputs by name");
    return outputs;
  }

  SmallVector<Type, 1> declaredTypesOf(const NodeDef &node) const {
    return concerning("node '" + printable(node.name()) + "'", [&] {
      return resultTypesOf(node, attributesOf(node, context_), 1, Float32Type::get(context_)).types;
    });
  }

  TensorType placeholderType(const NodeDef &node) const {
    const auto type = cast<TensorType>(declaredTypesOf(node).front());
    const wire::AttrValue *shape = findAttr(node, "shape");
    if (!shape || (shape->shape().dim().empty() && !hasScalarPlaceholders_))
      return type;
    return tensorTypeFrom(shape->shape(), type.getElementType());
  }

  /// For a tensor inside the graph, the part that is cut off tells its type.
  TensorType typeOf(const TensorName &tensor) {
    const NodeDef &node = graph_.require(tensor.node);
    if (tensor.index == 0 && (isPlaceholder(node) || node.op() == "PlaceholderWithDefault"))
      return placeholderType(node);
    Boundary upstream{{}, {tensor}};
    addPlaceholders(upstream);
    const OwningOpRef<ModuleOp> module = importGraph(upstream, library_, context_);
    refineTypes(*module);
    return cast<TensorType>(ir::entryFunction(*module, "").getResultTypes().front());
  }

  void addInput(Boundary &boundary, const TensorName &tensor) {
    for (const Boundary::Input &input : boundary.inputs)
      if (input.tensor.str() == tensor.str())
        fail("'{0}' is an input twice", printable(tensor.str()));
    boundary.inputs.push_back({tensor, typeOf(tensor)});
  }

  /// Those that the outputs still need, in the file's order.
  void addPlaceholders(Boundary &boundary) {
    const Graph::NodeList nodes = nodesWithin(boundary, library_);
    const DenseSet<const NodeDef *> needed(nodes.begin(), nodes.end());
    for (const NodeDef &node : graph_.nodes())
      if (isPlaceholder(node) && needed.contains(&node))
        boundary.inputs.push_back({TensorName(node.name()), placeholderType(node)});
  }

  static void applyShapes(Boundary &boundary, ArrayRef<std::vector<int64_t>> shapes,
                          size_t chosenCount) {
    if (!shapes.empty() && shapes.size() != boundary.inputs.size() && shapes.size() != chosenCount)
      fail("{0} given for {1}: {2}", formatCount(shapes.size(), "input shape"),
           formatCount(boundary.inputs.size(), "input"),
           llvm::join(llvm::map_range(boundary.inputs,
                                      [](auto &input) { return printable(input.tensor.str()); }),
                      ", "));
    for (auto [input, given] : llvm::zip(boundary.inputs, shapes)) {
      std::vector<int64_t> shape = given;
      std::ranges::replace_if(shape, [](int64_t size) { return size < 0; }, ShapedType::kDynamic);
      const auto refines = [](int64_t size, int64_t declared) {
        return size == declared || ShapedType::isDynamic(declared);
      };
      if (input.type.hasRank() && !std::ranges::equal(shape, input.type.getShape(), refines))
        boundary.trustsRecordedShapes = false;
      input.type = input.type.clone(shape);
    }
  }

  void addSignature(ModuleOp module, const Boundary &boundary) const {
    ir::Signature signature{signature_->key(), ir::entryFunction(module, "")};
    const auto bind = [](auto &bindings, const TensorName &tensor, const SignaturePorts &ports) {
      std::set<std::string> keys;
      for (const wire::SignatureDef::Entry &port : ports)
        if (TensorName(port.value().name()).str() == tensor.str())
          keys.insert(port.key());
      for (const ir::Signature::Binding &taken : bindings)
        keys.erase(taken.name);
      bindings.push_back(
          {keys.empty() ? tensor.str() : *keys.begin(), static_cast<int>(bindings.size())});
    };
    for (const Boundary::Input &input : boundary.inputs)
      bind(signature.inputs, input.tensor, signature_->value().inputs());
    for (const TensorName &output : boundary.outputs)
      bind(signature.outputs, output, signature_->value().outputs());
    ir::setSignatures(module, signature);
  }

  Library library_;
  const Graph &graph_;
  const SignatureEntry *signature_;
  MLIRContext *context_;
  /// Early versions wrote an unknown shape as an empty one.
  bool hasScalarPlaceholders_;
};

/// Null if the graph has none.
const SignatureEntry *chooseSignature(const wire::MetaGraphDef &graph, const std::string &key) {
  std::map<std::string, const SignatureEntry *> signatures;
  for (const SignatureEntry &entry : graph.signature_def())
    if (!entry.key().starts_with("__saved_model_"))
      signatures[entry.key()] = &entry;
  if (const auto found = signatures.find(key.empty() ? "serving_default" : key);
      found != signatures.end())
    return found->second;
  if (key.empty())
    return signatures.empty() ? nullptr : signatures.begin()->second;
  const auto keys = llvm::map_range(
      signatures, [](const auto &entry) { return "'" + printable(entry.first) + "'"; });
  fail("the model has no signature '{0}'; it has {1}", printable(key),
       signatures.empty() ? "none" : llvm::join(keys, ", "));
}

OwningOpRef<ModuleOp> importSavedModel(const wire::SavedModel &model, const fs::path &folder,
                                       const ImportOptions &options, MLIRContext *context) {
  if (model.meta_graphs().empty())
    fail("the SavedModel holds no graph");
  const auto serving = llvm::find_if(model.meta_graphs(), [](const wire::MetaGraphDef &graph) {
    return llvm::is_contained(graph.meta_info_def().tags(), "serve");
  });
  const wire::MetaGraphDef &graph =
      serving == model.meta_graphs().end() ? model.meta_graphs(0) : *serving;
  const SignatureEntry *signature = chooseSignature(graph, options.signature);
  if (!signature && options.outputs.empty())
    fail("the SavedModel has no signature; save it with one, or choose the outputs by name");
  return ModelImport(graph.graph_def(), folder / "variables" / "variables", signature, context)
      .run(options);
}

fs::path modelFileIn(const fs::path &folder) {
  std::error_code ignored;
  for (const char *name : {"saved_model.pb", "saved_model.pbtxt"})
    if (fs::exists(folder / name, ignored))
      return folder / name;
  fail("{0}: this folder is not a SavedModel: it holds no saved_model.pb", folder.string());
}

} // namespace

bool isTensorFlowPath(const fs::path &path) {
  std::error_code ignored;
  const std::string extension = lowerCaseExtension(path);
  return extension == ".pb" || extension == ".pbtxt" || fs::is_directory(path, ignored);
}

OwningOpRef<ModuleOp> importModel(const fs::path &path, const ImportOptions &options,
                                  MLIRContext *context) {
  std::error_code ignored;
  const fs::path file = fs::is_directory(path, ignored) ? modelFileIn(path) : path;
  Bytes contents = readFile(file);
  const bool isText = lowerCaseExtension(file) == ".pbtxt";
  // A SavedModel starts with its version, field 1 as a number; in a GraphDef that field is a node.
  const bool isSavedModel =
      isText || contents.empty() ? file.stem() == "saved_model" : contents.data()[0] == 0x08;
  return concerning(path.string(), [&] {
    if (isSavedModel) {
      wire::SavedModel model;
      parse(std::exchange(contents, {}), isText, model);
      return importSavedModel(model, file.parent_path(), options, context);
    }
    wire::GraphDef graph;
    parse(std::exchange(contents, {}), isText, graph);
    return ModelImport(graph, {}, nullptr, context).run(options);
  });
}

} // namespace quantlens::tensorflow
