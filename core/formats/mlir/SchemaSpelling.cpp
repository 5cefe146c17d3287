#include "core/formats/mlir/TensorFlowText.h"
#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <flatbuffers/flexbuffers.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace quantlens::mlir_text {
using namespace mlir;
namespace attr = ir::attr;

namespace {

Bytes bytesOfText(StringRef text) {
  return Bytes::copyOf({text.bytes_begin(), text.size()});
}

/// Wherever they stand: TensorFlow's ops are not registered here.
NamedAttrList attributesOf(Operation *op) {
  NamedAttrList attributes(op->getDiscardableAttrDictionary());
  for (const NamedAttribute property :
       NamedAttrList(dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute())))
    attributes.set(property.getName(), property.getValue());
  return attributes;
}

/// The same operands and results, without regions.
Operation *respell(Operation *op, StringRef name, const NamedAttrList &attributes) {
  Operation *replacement = OpBuilder(op).create(OperationState(
      op->getLoc(), name, op->getOperands(), op->getResultTypes(), attributes.getAttrs()));
  op->replaceAllUsesWith(replacement);
  op->erase();
  return replacement;
}

Attribute required(const NamedAttrList &attributes, StringRef name, Operation *op) {
  if (!attributes.get(name))
    fail("a {0} lacks its attribute '{1}'", printable(op->getName().getStringRef()), name);
  return attributes.get(name);
}

Attribute typeCodeOf(Type type, Builder &builder) {
  const std::optional<ElementType> element = ir::elementTypeOf(type);
  if (!element)
    fail("a .tflite cannot hold the type {0}", type);
  return builder.getI32IntegerAttr(static_cast<int>(*element));
}

Attribute flexBufferOf(DictionaryAttr fields, MLIRContext *context) {
  flexbuffers::Builder buffer;
  buffer.Map([&] {
    for (const NamedAttribute field : NamedAttrList(fields)) {
      buffer.Key(field.getName().str());
      if (const auto flag = dyn_cast<BoolAttr>(field.getValue()))
        buffer.Bool(flag.getValue());
      else if (const auto integer = dyn_cast<IntegerAttr>(field.getValue()))
        buffer.Int(integer.getValue().sextOrTrunc(64).getSExtValue());
      else if (const auto real = dyn_cast<FloatAttr>(field.getValue()))
        buffer.Float(static_cast<float>(real.getValueAsDouble()));
      else if (const auto text = dyn_cast<StringAttr>(field.getValue()))
        buffer.String(text.str());
      else
        fail("a composite's attribute '{0}' is neither a number nor text",
             printable(field.getName().getValue()));
    }
  });
  buffer.Finish();
  return ir::tfl::ConstBytesAttr::get(context, llvm::toStringRef(ArrayRef(buffer.GetBuffer())));
}

DictionaryAttr sparsityOf(Attribute printed, Builder &builder) {
  NamedAttrList sparsity(dyn_cast<DictionaryAttr>(printed));
  const Attribute stored = sparsity.get("dim_metadata");
  const auto list = dyn_cast_if_present<ArrayAttr>(stored);
  auto int32List = [&](Attribute numbers) {
    SmallVector<int32_t> values;
    if (const auto items = dyn_cast_if_present<ArrayAttr>(numbers))
      for (const Attribute item : items)
        if (const auto number = dyn_cast<IntegerAttr>(item))
          values.push_back(number.getValue().getLimitedValue(INT32_MAX));
    return builder.getDenseI32ArrayAttr(values);
  };
  SmallVector<Attribute> dimensions;
  for (const Attribute item : list ? list.getValue() : ArrayRef(stored)) {
    NamedAttrList dimension(dyn_cast_if_present<DictionaryAttr>(item));
    for (const std::string name : {"segments", "indices"}) {
      const DenseI32ArrayAttr values = int32List(dimension.erase(name));
      if (values.empty())
        continue;
      dimension.set("array_" + name + "_type", builder.getStringAttr("Int32Vector"));
      dimension.set("array_" + name, builder.getDictionaryAttr(NamedAttribute("values", values)));
    }
    dimensions.push_back(builder.getDictionaryAttr(dimension));
  }
  sparsity.set("dim_metadata", builder.getArrayAttr(dimensions));
  for (const StringRef name : {"traversal_order", "block_map"})
    sparsity.set(name, int32List(sparsity.get(name)));
  return builder.getDictionaryAttr(sparsity);
}

/// The count, then where each string starts and where the last ends, then their bytes.
Bytes stringBufferOf(DenseStringElementsAttr strings) {
  std::vector<int32_t> header = {static_cast<int32_t>(strings.size())};
  const size_t headerSize = (strings.size() + 2) * sizeof(int32_t);
  std::string text;
  for (const StringRef element : strings.getValues<StringRef>()) {
    header.push_back(static_cast<int32_t>(headerSize + text.size()));
    text += element;
  }
  header.push_back(static_cast<int32_t>(headerSize + text.size()));
  return bytesOfText(std::string(reinterpret_cast<const char *>(header.data()), headerSize) + text);
}

/// The operands that the kernel updates in place, and that a file holds as variable tensors.
ir::PortSet stateOperandsOf(StringRef opName) {
  return llvm::StringSwitch<ir::PortSet>(opName)
      .Cases({"tfl.lstm", "tfl.unidirectional_sequence_lstm"}, ir::portsFrom(18, 19))
      .Case("tfl.bidirectional_sequence_lstm", ir::portsFrom(35, 38))
      .Cases({"tfl.svdf", "tfl.rnn", "tfl.unidirectional_sequence_rnn"}, ir::port(4))
      .Default(0);
}

class Respeller {
public:
  explicit Respeller(ModuleOp module) : module_(module), builder_(module.getContext()) {}

  void respellOp(Operation *op);

private:
  /// Returns the tensor's index.
  int32_t describe(Operation *source, StringRef name, const NamedAttrList &extras = {});
  void respellSparseConstant(Operation *op);
  void respellState(Operation *op);
  void respellOptions(Operation *op);
  Attribute functionFor(Region &region, StringRef role);

  ModuleOp module_;
  OpBuilder builder_;
  int32_t tensorCount_ = 0;
  unsigned outlinedCount_ = 0;
};

int32_t Respeller::describe(Operation *source, StringRef name, const NamedAttrList &extras) {
  source->setDiscardableAttr(attr::tensors,
                             builder_.getArrayAttr(ir::tfl::TensorInfoAttr::get(
                                 builder_.getContext(), tensorCount_, name,
                                 extras.empty() ? nullptr : builder_.getDictionaryAttr(extras))));
  return tensorCount_++;
}

void Respeller::respellSparseConstant(Operation *op) {
  const NamedAttrList attributes = attributesOf(op);
  const auto values = dyn_cast<ElementsAttr>(required(attributes, "compressed_data", op));
  if (!values || op->getNumResults() != 1 || !isa<RankedTensorType>(op->getResult(0).getType()))
    fail("a sparse constant is malformed");
  const auto type = cast<ShapedType>(op->getResult(0).getType());
  const std::optional<Bytes> data = ir::bytesOf(values);
  builder_.setInsertionPoint(op);
  Operation *constant =
      ir::createConstant(builder_, op->getLoc(), type,
                         data ? ir::makeBlob(type, Bytes::copyOf(data->span())) : values);
  NamedAttrList extras;
  extras.set(ir::extra::sparsity, sparsityOf(required(attributes, "s_param", op), builder_));
  describe(constant, "", extras);
  op->replaceAllUsesWith(constant);
  op->erase();
}

/// TensorFlow prints a variable as a constant, and an intermediate tensor as an attribute.
void Respeller::respellState(Operation *op) {
  const ir::PortSet states = stateOperandsOf(op->getName().getStringRef());
  if (states == 0)
    return;
  for (OpOperand &operand : op->getOpOperands()) {
    Value state = operand.get();
    if (auto stats = state.getDefiningOp<ir::quantfork::StatsOp>();
        stats && stats->getNumOperands() == 1)
      state = stats.getInput();
    if (!ir::contains(states, operand.getOperandNumber()) || !ir::constantAttrOf(state))
      continue;
    Operation *constant = state.getDefiningOp();
    if (constant->getBlock() != op->getBlock() || !constant->isBeforeInBlock(op) ||
        !state.hasOneUse())
      fail("the state of a {0} must be a constant of its own that precedes it",
           ir::displayName(op));
    NamedAttrList extras;
    extras.set(ir::extra::isVariable, builder_.getUnitAttr());
    describe(respell(constant, ir::tfl::TensorOp::getOperationName(), {}), "", extras);
  }

  SmallVector<int32_t> intermediates;
  builder_.setInsertionPoint(op);
  for (const std::string stem : {"input_to_input", "input_to_forget", "input_to_cell",
                                 "input_to_output", "effective_hidden_scale"}) {
    const std::string name = stem + "_intermediate";
    const auto stored = dyn_cast_if_present<TypeAttr>(op->removeAttr(name));
    auto type = stored ? dyn_cast<TensorType>(stored.getValue()) : nullptr;
    if (!type)
      continue;
    if (isa<mlir::quant::CalibratedQuantizedType>(type.getElementType()))
      type = cast<TensorType>(type.clone(builder_.getF32Type()));
    Operation *tensor = ir::tfl::TensorOp::create(builder_, builder_.getUnknownLoc(), type);
    tensor->setDiscardableAttr(attr::pinned, builder_.getUnitAttr());
    intermediates.push_back(describe(tensor, name));
  }
  if (!intermediates.empty())
    op->setDiscardableAttr(attr::operatorFields,
                           builder_.getDictionaryAttr(NamedAttribute(
                               "intermediates", builder_.getDenseI32ArrayAttr(intermediates))));
}

/// The options that TensorFlow leaves to the types, or holds in another form.
void Respeller::respellOptions(Operation *op) {
  const StringRef name = op->getName().stripDialect();
  const StringRef typeOption = llvm::StringSwitch<StringRef>(name)
                                   .Cases({"arg_max", "arg_min"}, "output_type")
                                   .Case("shape", "out_type")
                                   .Case("unique", "idx_out_type")
                                   .Default("");
  if (!typeOption.empty() && op->getNumResults() != 0 && !op->hasAttr(typeOption))
    op->setAttr(typeOption, typeCodeOf(op->getResults().back().getType(), builder_));
  if ((name == "add" || name == "sub") && op->getNumResults() == 1 &&
      !op->hasAttr("pot_scale_int16") &&
      ir::elementTypeOf(op->getResult(0).getType()) == ElementType::Int16)
    op->setAttr("pot_scale_int16", builder_.getBoolAttr(false));
  if (const auto function =
          dyn_cast_if_present<StringAttr>(op->removeAttr("session_init_function")))
    op->setAttr("init_subgraph_index", FlatSymbolRefAttr::get(function));
  for (const NamedAttribute option : attributesOf(op)) {
    if (const auto type = dyn_cast<TypeAttr>(option.getValue());
        type && option.getName() != "qtype") {
      op->setAttr(option.getName(), typeCodeOf(type.getValue(), builder_));
    } else if (const auto list = dyn_cast<ArrayAttr>(option.getValue());
               list && !list.empty() && llvm::all_of(list, llvm::IsaPred<FloatAttr>)) {
      op->setAttr(option.getName(),
                  builder_.getDenseF32ArrayAttr(llvm::map_to_vector(list, [](Attribute item) {
                    return static_cast<float>(cast<FloatAttr>(item).getValueAsDouble());
                  })));
    }
  }
}

/// The function that the region only calls, or else a new one with its ops.
Attribute Respeller::functionFor(Region &region, StringRef role) {
  if (!region.hasOneBlock() || region.front().empty())
    fail("the {0} of a tfl.while must be one block of ops", role);
  Block &body = region.front();
  Operation *yield = &body.back();
  if (Operation *call = &body.front(); isa<func::CallOp>(call) && call->getNextNode() == yield &&
                                       call->getOperands() == body.getArguments() &&
                                       yield->getOperands() == call->getResults())
    return required(attributesOf(call), "callee", call);
  region.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!region.isAncestor(operand.getParentRegion()))
        fail("the {0} of a tfl.while reads a value from outside, which a subgraph cannot", role);
  });
  builder_.setInsertionPointToEnd(module_.getBody());
  auto function = func::FuncOp::create(
      builder_, region.getLoc(), formatted("tfl.while_{0}_{1}", role, ++outlinedCount_),
      builder_.getFunctionType(body.getArgumentTypes(), yield->getOperandTypes()));
  function.setPrivate();
  function.getBody().takeBody(region);
  builder_.setInsertionPoint(yield);
  func::ReturnOp::create(builder_, yield->getLoc(), yield->getOperands());
  yield->dropAllUses();
  yield->erase();
  return SymbolRefAttr::get(function);
}

void Respeller::respellOp(Operation *op) {
  const StringRef name = op->getName().getStringRef();
  NamedAttrList options;
  if (name == "tfl.while" && op->getNumRegions() == 2) {
    options.set("cond_subgraph_index", functionFor(op->getRegion(0), "cond"));
    options.set("body_subgraph_index", functionFor(op->getRegion(1), "body"));
    respell(op, name, options);
  } else if (name == "tf.If" && module_->hasAttr(attr::schemaVersion)) {
    options.set("then_subgraph_index", required(attributesOf(op), "then_branch", op));
    options.set("else_subgraph_index", required(attributesOf(op), "else_branch", op));
    respell(op, "tfl.if", options);
  } else if (name == "stablehlo.composite") {
    const NamedAttrList attributes = attributesOf(op);
    options.set("name", required(attributes, "name", op));
    options.set("decomposition_subgraph_index", required(attributes, "decomposition", op));
    options.set("composite_attributes", flexBufferOf(dyn_cast_if_present<DictionaryAttr>(
                                                         attributes.get("composite_attributes")),
                                                     op->getContext()));
    if (const Attribute version = attributes.get("version"))
      options.set("version", version);
    respell(op, "tfl.stablehlo_composite", options);
  } else if (name == "tfl.pseudo_sparse_const" || name == "tfl.pseudo_sparse_qconst") {
    respellSparseConstant(op);
  } else if (const auto strings = op->getAttrOfType<DenseStringElementsAttr>("value");
             strings && isa<ir::tfl::ConstOp>(op)) {
    op->setAttr("value", ir::makeBlob(strings.getType(), stringBufferOf(strings)));
  } else if (ir::factsOf(op)) {
    if (name == "tfl.lstm" && op->getNumRegions() != 0)
      op = respell(op, name, attributesOf(op));
    respellState(op);
    respellOptions(op);
  }
}

void respellMetadata(ModuleOp module) {
  const auto printed = dyn_cast_if_present<DictionaryAttr>(module->removeAttr("tfl.metadata"));
  if (!printed)
    return;
  Builder builder(module);
  SmallVector<Attribute> entries;
  for (const NamedAttribute entry : printed) {
    const auto data = dyn_cast<StringAttr>(entry.getValue());
    if (!data)
      continue;
    const auto type = RankedTensorType::get({std::ssize(data)}, builder.getIntegerType(8, false));
    entries.push_back(builder.getDictionaryAttr(
        {{"name", entry.getName()}, {"data", ir::makeBlob(type, bytesOfText(data))}}));
  }
  module->setAttr(attr::metadata, builder.getArrayAttr(entries));
}

} // namespace

void adoptSchemaSpelling(ModuleOp module) {
  respellMetadata(module);
  // An op with tensor records is from one of our own files, and so is spelled right.
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (!op->hasAttr(attr::tensors))
      ops.push_back(op);
  });
  Respeller respeller(module);
  for (Operation *op : ops)
    respeller.respellOp(op);
}

} // namespace quantlens::mlir_text
