#include "core/formats/tflite/ModelWriter.h"
#include "core/ir/BuiltinOp.h"
#include "core/ir/Constants.h"
#include "core/ir/OpVersion.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::tflite {
using namespace mlir;
using flatbuffers::Offset;
namespace attr = ir::attr;

namespace {

Offset<flatbuffers::Vector<int32_t>>
exportIndices(ModelWriter &writer, const ir::TensorTable &tensors, ValueRange values) {
  const auto indices =
      llvm::map_to_vector(values, [&](Value value) -> int32_t { return tensors.indexOf(value); });
  return writer.builder().CreateVector(indices.data(), indices.size());
}

int builtinCodeOf(Operation *op) {
  if (isa<ir::QuantizeLike>(op))
    return static_cast<int>(wire::BuiltinOperator::QUANTIZE);
  if (isa<ir::DequantizeLike>(op))
    return static_cast<int>(wire::BuiltinOperator::DEQUANTIZE);
  if (const ir::OpFacts *facts = ir::factsOf(op))
    return facts->code();
  if (!isa<ir::tfl::BuiltinOp>(op) || !op->getAttr(attr::builtinCode))
    fail("TensorFlow Lite has no such operator");
  return static_cast<int>(integerOr(op->getAttr(attr::builtinCode), 0));
}

struct Options {
  /// In one of the format's two unions; the other's tag is 0.
  uint8_t firstTag = 0;
  uint8_t secondTag = 0;
  Offset<void> table;
  Offset<flatbuffers::Vector<uint8_t>> custom;
  StringRef customCode;
};

Options exportOptions(ModelWriter &writer, Operation *op, int builtin) {
  auto row = dyn_cast<ir::tfl::BuiltinOp>(op);
  NamedAttrList fields(row ? row.options() : nullptr);
  Options options;
  fields.erase(attr::builtinCode);
  if (const auto code = dyn_cast_if_present<StringAttr>(fields.erase(attr::customCode)))
    options.customCode = code;
  if (const Attribute custom = fields.erase(attr::customOption)) {
    const auto bytes = dyn_cast<ir::tfl::ConstBytesAttr>(custom);
    if (!bytes)
      fail("'{0}' has a value of the wrong kind", attr::customOption);
    // Delegates keep aligned data in here.
    writer.builder().ForceVectorAlignment(bytes.getValue().size(), 1, 16);
    options.custom =
        writer.builder().CreateVector(bytes.getValue().bytes_begin(), bytes.getValue().size());
  }

  StringRef table;
  if (const auto named = op->getAttrOfType<StringAttr>(attr::optionsTable))
    table = named;
  else if (fields.empty())
    return options;
  else if (builtin >= 0 && std::cmp_less(builtin, ir::opTable().size()))
    table = ir::opTable()[builtin].options;
  if (table.empty())
    fail("it has no option '{0}'", printable(fields.begin()->getName().getValue()));
  options.table = writer.tables().write(table, fields.getDictionary(op->getContext()));
  options.firstTag = unionTagOf("BuiltinOptions", table);
  options.secondTag = options.firstTag ? 0 : unionTagOf("BuiltinOptions2", table);
  return options;
}

Offset<wire::Operator> exportOperator(ModelWriter &writer, const ir::TensorTable &tensors,
                                      Operation *op) {
  flatbuffers::FlatBufferBuilder &builder = writer.builder();
  const int builtin = builtinCodeOf(op);
  const Options options = exportOptions(writer, op, builtin);
  const Attribute version = op->getDiscardableAttr(attr::version);
  const uint32_t code = writer.operatorCodeFor(
      builtin, options.customCode, version ? integerOr(version, 1) : ir::requiredVersion(op));
  const auto inputs = exportIndices(writer, tensors, op->getOperands());
  const auto outputs = exportIndices(writer, tensors, op->getResults());

  const NamedAttrList rare(op->getAttrOfType<DictionaryAttr>(attr::operatorFields));
  Offset<flatbuffers::Vector<uint8_t>> mutating;
  if (const auto flags =
          dyn_cast_if_present<DenseBoolArrayAttr>(rare.get("mutating_variable_inputs")))
    mutating = builder.CreateVector(
        std::vector<uint8_t>(flags.asArrayRef().begin(), flags.asArrayRef().end()));
  Offset<flatbuffers::Vector<int32_t>> intermediates;
  if (const auto stored = dyn_cast_if_present<DenseI32ArrayAttr>(rare.get("intermediates"))) {
    std::vector<int32_t> indices = stored.asArrayRef().vec();
    for (int32_t &index : indices)
      if (const int moved = tensors.indexOfOriginal(index); moved >= 0)
        index = moved;
    intermediates = builder.CreateVector(indices);
  }
  return wire::CreateOperator(
      builder, code, inputs, outputs, static_cast<wire::BuiltinOptions>(options.firstTag),
      options.firstTag ? options.table : 0, options.custom,
      static_cast<wire::CustomOptionsFormat>(integerOr(rare.get("custom_options_format"), 0)),
      mutating, intermediates, 0, 0, static_cast<wire::BuiltinOptions2>(options.secondTag),
      options.secondTag ? options.table : 0, integerOr(rare.get("debug_metadata_index"), -1));
}

} // namespace

Offset<wire::SubGraph> exportSubgraph(ModelWriter &writer, func::FuncOp function,
                                      const ir::TensorTable &tensors) {
  if (!function.getBody().hasOneBlock())
    fail("function @{0} has branches, which a .tflite cannot hold", printable(function.getName()));
  Block &body = function.front();
  std::vector<Offset<wire::Operator>> operators;
  for (Operation &op : body.without_terminator()) {
    try {
      if (ir::isOperator(&op))
        operators.push_back(exportOperator(writer, tensors, &op));
    } catch (const Error &error) {
      fail("{0} cannot be exported: {1}", ir::describe(&op), error.what());
    }
  }
  std::vector<Offset<wire::Tensor>> records;
  for (const ir::TensorTable::Entry &entry : tensors.entries()) {
    try {
      records.push_back(exportTensor(writer, tensors, entry));
    } catch (const Error &error) {
      fail("tensor '{0}' cannot be exported: {1}", printable(entry.name), error.what());
    }
  }

  flatbuffers::FlatBufferBuilder &builder = writer.builder();
  const auto recordList = builder.CreateVector(records);
  const auto inputs = exportIndices(writer, tensors, body.getArguments());
  const auto outputs = exportIndices(writer, tensors, body.getTerminator()->getOperands());
  const auto operatorList = builder.CreateVector(operators);
  const auto name = writer.string(function->getAttrOfType<StringAttr>(attr::name));
  return wire::CreateSubGraph(builder, recordList, inputs, outputs, operatorList, name,
                              integerOr(function->getAttr(attr::debugMetadataIndex), -1));
}

} // namespace quantlens::tflite
