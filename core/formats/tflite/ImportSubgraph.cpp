#include "core/formats/tflite/ModelReader.h"
#include "core/ir/BuiltinOp.h"
#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Error.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::tflite {
using namespace mlir;
namespace attr = ir::attr;

namespace {

constexpr int32_t absentTensor = -1;

class SubgraphImporter {
public:
  SubgraphImporter(ModelReader &reader, const wire::SubGraph &subgraph, MLIRContext *context)
      : reader_(reader), subgraph_(subgraph), builder_(context),
        location_(builder_.getUnknownLoc()), slots_(sizeOf(subgraph.tensors())) {}

  func::FuncOp import(StringRef name, ArrayRef<uint32_t> pinned);

private:
  struct Slot {
    /// The tensor's latest value.
    Value value;
    bool isWritten = false;
    bool isPinned = false;
  };
  struct Definition {
    Type type;
    Attribute info;
    /// Only for a constant.
    ElementsAttr data;
  };

  Slot &slotAt(int64_t index);
  void pin(int64_t index);
  void survey();
  Definition define(int32_t index);
  void bind(ArrayRef<int32_t> indices, ValueRange values);
  Value valueOf(int32_t index);
  NamedAttrList optionsOf(const wire::Operator &op, const ir::OpFacts *facts,
                          OperationState &state);
  DictionaryAttr rareFieldsOf(const wire::Operator &op);
  void importOperator(const wire::Operator &op);

  ModelReader &reader_;
  const wire::SubGraph &subgraph_;
  OpBuilder builder_;
  Location location_;
  std::vector<Slot> slots_;
  Value noValue_;
};

SubgraphImporter::Slot &SubgraphImporter::slotAt(int64_t index) {
  if (index < 0 || std::cmp_greater_equal(index, slots_.size()))
    fail("the file is damaged: it refers to tensor {0} of {1}", index, slots_.size());
  return slots_[index];
}

void SubgraphImporter::pin(int64_t index) {
  if (index >= 0 && std::cmp_less(index, slots_.size()))
    slots_[index].isPinned = true;
}

void SubgraphImporter::survey() {
  auto markWritten = [&](const flatbuffers::Vector<int32_t> *indices) {
    for (const int32_t index : viewOf(indices))
      if (index != absentTensor)
        slotAt(index).isWritten = true;
  };
  markWritten(subgraph_.inputs());
  for (uint32_t position = 0; position < sizeOf(subgraph_.operators()); ++position) {
    const wire::Operator &op = *subgraph_.operators()->Get(position);
    markWritten(op.outputs());
    for (const int32_t index : viewOf(op.intermediates()))
      pin(index);
  }
  auto pinScales = [&](const auto *details) {
    if (!details)
      return;
    pin(details->scales());
    pin(details->zero_points());
  };
  for (uint32_t index = 0; index < slots_.size(); ++index) {
    if (const auto *quantization = subgraph_.tensors()->Get(index)->quantization()) {
      pinScales(quantization->details_as_BlockwiseQuantization());
      pinScales(quantization->details_as_MultiAxisQuantization());
    }
  }
}

SubgraphImporter::Definition SubgraphImporter::define(int32_t index) {
  if (index == absentTensor)
    return {builder_.getNoneType(), builder_.getUnitAttr(), nullptr};
  const Slot &slot = slotAt(index);
  const wire::Tensor &tensor = *subgraph_.tensors()->Get(index);
  MLIRContext *context = builder_.getContext();
  auto [type, extras, data] = importTensor(reader_, tensor, context);
  if (data && (slot.isWritten || tensor.is_variable()))
    extras.append(ir::extra::initialData, std::exchange(data, nullptr));
  if (slot.value)
    extras.append(ir::extra::isRewritten, builder_.getUnitAttr());
  return {type,
          ir::tfl::TensorInfoAttr::get(context, index, viewOf(tensor.name()),
                                       extras.empty() ? nullptr : extras.getDictionary(context)),
          data};
}

void SubgraphImporter::bind(ArrayRef<int32_t> indices, ValueRange values) {
  for (const auto [index, value] : llvm::zip_equal(indices, values))
    if (index != absentTensor)
      slots_[index].value = value;
}

Value SubgraphImporter::valueOf(int32_t index) {
  if (index == absentTensor) {
    if (!noValue_)
      noValue_ = ir::tfl::NoValueOp::create(builder_, location_, builder_.getNoneType(), true);
    return noValue_;
  }
  Slot &slot = slotAt(index);
  if (slot.value)
    return slot.value;
  const auto [type, info, data] = define(index);
  Operation *source = data ? ir::createConstant(builder_, location_, type, data)
                           : ir::tfl::TensorOp::create(builder_, location_, type);
  source->setDiscardableAttr(attr::tensors, builder_.getArrayAttr(info));
  if (slot.isPinned)
    source->setDiscardableAttr(attr::pinned, builder_.getUnitAttr());
  return slot.value = source->getResult(0);
}

NamedAttrList SubgraphImporter::optionsOf(const wire::Operator &op, const ir::OpFacts *facts,
                                          OperationState &state) {
  NamedAttrList options;
  bool hasTable = false;
  auto readUnion = [&](StringRef unionName, int tag, const void *table) {
    if (tag == 0 || !table)
      return;
    const StringRef tableName = unionMemberName(unionName, tag);
    if (tableName.empty() || std::exchange(hasTable, true)) {
      reader_.tables().addLoss(
          formatted("options of a kind that QuantLens does not know ({0} {1})", unionName, tag));
      return;
    }
    options = reader_.tables().read(tableName, table);
    if (options.empty() || !facts || tableName != StringRef(facts->options))
      state.addAttribute(attr::optionsTable, builder_.getStringAttr(tableName));
  };
  readUnion("BuiltinOptions", static_cast<int>(op.builtin_options_type()), op.builtin_options());
  readUnion("BuiltinOptions2", static_cast<int>(op.builtin_options_2_type()),
            op.builtin_options_2());

  ArrayRef<uint8_t> custom = viewOf(op.custom_options());
  if (op.large_custom_options_offset() > 1)
    custom = reader_.bytesAtOffset(op.large_custom_options_offset(), op.large_custom_options_size())
                 .span();
  if (!custom.empty())
    options.append(attr::customOption,
                   ir::tfl::ConstBytesAttr::get(builder_.getContext(), llvm::toStringRef(custom)));
  return options;
}

DictionaryAttr SubgraphImporter::rareFieldsOf(const wire::Operator &op) {
  NamedAttrList fields;
  if (sizeOf(op.intermediates()) != 0)
    fields.append("intermediates", builder_.getDenseI32ArrayAttr(viewOf(op.intermediates())));
  if (sizeOf(op.mutating_variable_inputs()) != 0)
    fields.append("mutating_variable_inputs", builder_.getDenseBoolArrayAttr(SmallVector<bool>(
                                                  viewOf(op.mutating_variable_inputs()))));
  if (const auto format = static_cast<int>(op.custom_options_format()))
    fields.append("custom_options_format", builder_.getI32IntegerAttr(format));
  if (op.debug_metadata_index() != -1)
    fields.append("debug_metadata_index", builder_.getI32IntegerAttr(op.debug_metadata_index()));
  return fields.empty() ? nullptr : fields.getDictionary(builder_.getContext());
}

void SubgraphImporter::importOperator(const wire::Operator &op) {
  reader_.job().throwIfCancelled();
  const auto *codes = reader_.model().operator_codes();
  if (op.opcode_index() >= sizeOf(codes))
    fail("the file is damaged: it refers to operator code {0} of {1}", op.opcode_index(),
         sizeOf(codes));
  const wire::OperatorCode &code = *codes->Get(op.opcode_index());
  reader_.tables().checkFields("Operator", &op);
  reader_.tables().checkFields("OperatorCode", &code);
  // Old files fill only the one-byte field, which new files cap at 127.
  const int builtin =
      std::max<int>(code.deprecated_builtin_code(), static_cast<int>(code.builtin_code()));
  const ir::OpFacts *facts = builtin >= 0 && std::cmp_less(builtin, ir::opTable().size())
                                 ? &ir::opTable()[builtin]
                                 : nullptr;

  OperationState state(location_, facts ? facts->opName() : "tfl.unknown");
  for (const int32_t index : viewOf(op.inputs()))
    state.addOperands(valueOf(index));
  SmallVector<Attribute> infos;
  for (const int32_t index : viewOf(op.outputs())) {
    const Definition result = define(index);
    state.addTypes(result.type);
    infos.push_back(result.info);
  }
  NamedAttrList options = optionsOf(op, facts, state);
  if (code.custom_code() && code.custom_code()->size() != 0)
    options.append(attr::customCode, builder_.getStringAttr(viewOf(code.custom_code())));

  const bool isDeclared = !state.name.hasTrait<ir::tfl::IsTableRow>();
  const bool fitsCast = options.empty() && state.operands.size() == 1 && state.types.size() == 1 &&
                        isa<TensorType>(state.operands[0].getType()) &&
                        isa<TensorType>(state.types[0]);
  if (!facts || (isDeclared && !fitsCast)) {
    state.name = OperationName("tfl.unknown", builder_.getContext());
    options.append(attr::builtinCode, builder_.getI32IntegerAttr(builtin));
  }
  if (state.name.getStringRef() == ir::tfl::QuantizeOp::getOperationName())
    state.addAttribute("qtype", TypeAttr::get(state.types[0]));

  state.addAttribute(attr::tensors, builder_.getArrayAttr(infos));
  state.addAttribute(attr::version, builder_.getI32IntegerAttr(code.version()));
  if (const DictionaryAttr fields = rareFieldsOf(op))
    state.addAttribute(attr::operatorFields, fields);
  Operation *created = builder_.create(state);
  if (!options.empty())
    cast<ir::tfl::BuiltinOp>(created).getProperties().options =
        options.getDictionary(builder_.getContext());
  bind(viewOf(op.outputs()), created->getResults());
}

func::FuncOp SubgraphImporter::import(StringRef name, ArrayRef<uint32_t> pinned) {
  reader_.tables().checkFields("SubGraph", &subgraph_);
  survey();
  for (const uint32_t index : pinned)
    pin(index);
  OwningOpRef<func::FuncOp> function =
      func::FuncOp::create(location_, name, builder_.getFunctionType({}, {}));
  Block *body = function->addEntryBlock();
  builder_.setInsertionPointToStart(body);
  auto portAttrs = [&](StringRef key, Attribute value) {
    return builder_.getDictionaryAttr(NamedAttribute(key, value));
  };

  SmallVector<DictionaryAttr> argumentAttrs;
  for (const int32_t index : viewOf(subgraph_.inputs())) {
    const Definition input = define(index);
    bind(index, body->addArgument(input.type, location_));
    argumentAttrs.push_back(portAttrs(attr::tensors, input.info));
  }
  for (uint32_t position = 0; position < sizeOf(subgraph_.operators()); ++position)
    importOperator(*subgraph_.operators()->Get(position));
  for (uint32_t index = 0; index < slots_.size(); ++index)
    valueOf(static_cast<int32_t>(index));
  SmallVector<Value> outputs;
  SmallVector<DictionaryAttr> resultAttrs;
  for (const int32_t index : viewOf(subgraph_.outputs())) {
    outputs.push_back(valueOf(index));
    const StringRef outputName =
        index == absentTensor ? "" : viewOf(subgraph_.tensors()->Get(index)->name());
    resultAttrs.push_back(portAttrs(attr::name, builder_.getStringAttr(outputName)));
  }
  func::ReturnOp::create(builder_, location_, outputs);

  function->setType(builder_.getFunctionType(body->getArgumentTypes(), ValueRange(outputs)));
  function->setAllArgAttrs(argumentAttrs);
  function->setAllResultAttrs(resultAttrs);
  if (subgraph_.name())
    (*function)->setAttr(attr::name, builder_.getStringAttr(viewOf(subgraph_.name())));
  if (subgraph_.debug_metadata_index() != -1)
    (*function)->setAttr(attr::debugMetadataIndex,
                         builder_.getI32IntegerAttr(subgraph_.debug_metadata_index()));
  return function.release();
}

} // namespace

func::FuncOp importSubgraph(ModelReader &reader, const wire::SubGraph &subgraph,
                            FlatSymbolRefAttr name, ArrayRef<uint32_t> pinned) {
  return SubgraphImporter(reader, subgraph, name.getContext()).import(name.getValue(), pinned);
}

} // namespace quantlens::tflite
