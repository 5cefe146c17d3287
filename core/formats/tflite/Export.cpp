#include "core/formats/tflite/Export.h"

#include "core/formats/tflite/AppendedZip.h"
#include "core/formats/tflite/ModelWriter.h"
#include "core/ir/Constants.h"
#include "core/ir/Signatures.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::tflite {
using namespace mlir;
using flatbuffers::Offset;
namespace attr = ir::attr;

namespace {

constexpr size_t dataAlignment = 16;

/// Plans that name tensors and ops by position. On a changed graph they would mislead the runtime,
/// and it works without them.
bool describesOldGraph(StringRef metadataName) {
  return metadataName == "OfflineMemoryAllocation" || metadataName == "model_control_dependencies";
}

ArrayRef<Attribute> listOf(ModuleOp module, StringRef name) {
  const auto list = module->getAttrOfType<ArrayAttr>(name);
  return list ? list.getValue() : ArrayRef<Attribute>();
}

/// A null offset for an empty list.
template <typename T>
Offset<flatbuffers::Vector<T>> optionalList(ModelWriter &writer, const std::vector<T> &list) {
  return list.empty() ? 0 : writer.builder().CreateVector(list);
}

std::vector<Offset<wire::Metadata>> exportMetadata(ModelWriter &writer, ModuleOp module,
                                                   bool graphChanged) {
  std::vector<Offset<wire::Metadata>> entries;
  for (const Attribute entry : listOf(module, attr::metadata)) {
    const NamedAttrList fields(dyn_cast<DictionaryAttr>(entry));
    const auto name = dyn_cast_if_present<StringAttr>(fields.get("name"));
    if (!name)
      fail("the attribute {0} is malformed", attr::metadata);
    if (graphChanged && describesOldGraph(name))
      continue;
    const uint32_t buffer = concerning("metadata '" + printable(name.getValue()) + "'",
                                       [&] { return writer.bufferFor(fields.get("data")); });
    entries.push_back(wire::CreateMetadata(writer.builder(), writer.string(name), buffer));
  }
  return entries;
}

Offset<wire::SignatureDef> exportSignature(ModelWriter &writer, ir::Signature &signature,
                                           ArrayRef<ir::TensorTable> tables) {
  func::FuncOp function = signature.function;
  const uint32_t subgraph = function ? writer.subgraphIndexOf(function) : signature.subgraph;
  auto exportBindings = [&](ArrayRef<ir::Signature::Binding> bindings, ValueRange ports) {
    std::vector<Offset<wire::TensorMap>> maps;
    for (const ir::Signature::Binding &binding : bindings) {
      int64_t index = -1;
      if (function)
        index = binding.position >= 0 ? tables[subgraph].indexOf(ports[binding.position])
                                      : tables[subgraph].indexOfOriginal(binding.tensor);
      maps.push_back(wire::CreateTensorMap(writer.builder(), writer.string(binding.name),
                                           index < 0 ? binding.tensor : index));
    }
    return writer.builder().CreateVector(maps);
  };
  const auto inputs =
      exportBindings(signature.inputs, function ? function.getArguments() : ValueRange());
  const auto outputs = exportBindings(
      signature.outputs, function ? function.front().getTerminator()->getOperands() : ValueRange());
  return wire::CreateSignatureDef(writer.builder(), inputs, outputs, writer.string(signature.key),
                                  0, subgraph);
}

/// Leaves a placeholder for each offset, which is known only once the FlatBuffer is whole.
auto exportBuffers(ModelWriter &writer, bool byOffset) {
  flatbuffers::FlatBufferBuilder &builder = writer.builder();
  std::vector<Offset<wire::Buffer>> entries;
  for (const Bytes &data : writer.buffers()) {
    if (data.empty() || byOffset) {
      entries.push_back(wire::CreateBuffer(builder, 0, data.empty() ? 0 : 1, data.size()));
    } else {
      builder.ForceVectorAlignment(data.size(), 1, dataAlignment);
      entries.push_back(
          wire::CreateBuffer(builder, builder.CreateVector(data.data(), data.size())));
    }
  }
  return builder.CreateVector(entries);
}

bool fitsInline(ModelWriter &writer) {
  constexpr size_t overheadPerBuffer = 64;
  constexpr size_t roomForTheRest = 1 << 20;
  size_t size = writer.builder().GetSize() + roomForTheRest;
  for (const Bytes &data : writer.buffers())
    size += data.size() + overheadPerBuffer;
  return size < FLATBUFFERS_MAX_BUFFER_SIZE;
}

/// Writes the finished FlatBuffer and what follows it.
void writeOut(ModelWriter &writer, ModuleOp module, bool byOffset, raw_ostream &out) {
  uint8_t *start = writer.builder().GetBufferPointer();
  std::vector<std::pair<size_t, Bytes>> pieces = {
      {0, Bytes::borrow({start, writer.builder().GetSize()})}};
  auto end = [&] { return pieces.back().first + pieces.back().second.size(); };

  for (const auto [index, data] : llvm::enumerate(writer.buffers())) {
    if (!byOffset || data.empty())
      continue;
    pieces.emplace_back(llvm::alignTo(end(), dataAlignment), data);
    wire::GetMutableModel(start)->mutable_buffers()->GetMutableObject(index)->mutate_offset(
        pieces.back().first);
  }
  if (const auto zip = module->getAttrOfType<ElementsAttr>(attr::appendedZip)) {
    const std::optional<Bytes> archive = ir::bytesOf(zip);
    if (!archive)
      fail("the appended zip was elided from the .mlir file");
    pieces.emplace_back(end(), module->hasAttr(attr::zipIsAbsolute) ? placeZipAt(*archive, end())
                                                                    : *archive);
  }

  size_t position = 0;
  for (const auto &[offset, data] : pieces) {
    out.write_zeros(offset - position);
    out.write(data.as<char>().data(), data.size());
    position = offset + data.size();
  }
}

} // namespace

std::vector<std::string> exportLosses(ModuleOp module) {
  std::vector<std::string> losses;
  for (const Attribute loss : listOf(module, attr::losses))
    if (const auto text = dyn_cast<StringAttr>(loss))
      losses.push_back(printable(text.getValue()));
  return losses;
}

void exportModel(ModuleOp module, raw_ostream &out) {
  const std::vector<func::FuncOp> functions = ir::subgraphsOf(module);
  if (functions.empty())
    fail("the model has no graph");
  ModelWriter writer(functions);
  flatbuffers::FlatBufferBuilder &builder = writer.builder();

  std::vector<ir::TensorTable> tables;
  std::vector<Offset<wire::SubGraph>> subgraphs;
  subgraphs.reserve(functions.size());
  for (const func::FuncOp function : functions)
    subgraphs.push_back(exportSubgraph(writer, function, tables.emplace_back(function)));
  std::vector<Offset<wire::SignatureDef>> signatures;
  for (ir::Signature &signature : ir::signaturesOf(module))
    signatures.push_back(exportSignature(writer, signature, tables));
  std::vector<int32_t> metadataBuffers;
  for (const Attribute data : listOf(module, attr::metadataBuffers))
    metadataBuffers.push_back(static_cast<int32_t>(writer.bufferFor(data)));
  const bool graphChanged = !llvm::all_of(tables, std::mem_fn(&ir::TensorTable::isAsImported));

  const auto metadata = optionalList(writer, exportMetadata(writer, module, graphChanged));
  const auto metadataBufferList = optionalList(writer, metadataBuffers);
  const auto signatureList = optionalList(writer, signatures);
  const auto subgraphList = builder.CreateVector(subgraphs);
  const auto codeList = builder.CreateVector(writer.operatorCodes());
  const auto description = writer.string(module->getAttrOfType<StringAttr>(attr::description));
  const auto groups =
      writer.tables().writeList("ExternalBufferGroup", module->getAttr(attr::externalBufferGroups));
  const auto external =
      writer.tables().writeList("ExternalBuffer", module->getAttr(attr::externalBuffers));
  const bool byOffset = module->hasAttr(attr::buffersByOffset) || !fitsInline(writer);
  const auto buffers = exportBuffers(writer, byOffset);
  constexpr int currentSchemaVersion = 3;
  wire::FinishModelBuffer(
      builder, wire::CreateModel(
                   builder, integerOr(module->getAttr(attr::schemaVersion), currentSchemaVersion),
                   codeList, subgraphList, description, buffers, metadataBufferList, metadata,
                   signatureList, groups, external));
  writeOut(writer, module, byOffset, out);
}

} // namespace quantlens::tflite
