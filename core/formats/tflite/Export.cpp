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

/// `position` is where in the file it starts.
void writeAppendedZip(ModuleOp module, size_t position, raw_ostream &out) {
  const auto zip = module->getAttrOfType<ElementsAttr>(attr::appendedZip);
  if (!zip)
    return;
  std::optional<Bytes> archive = ir::bytesOf(zip);
  if (!archive)
    fail("the appended zip was elided from the .mlir file");
  if (module->hasAttr(attr::zipIsAbsolute))
    archive = placeZipAt(*archive, position);
  out.write(archive->as<char>().data(), archive->size());
}

} // namespace

std::vector<std::string> exportLosses(ModuleOp module) {
  std::vector<std::string> losses;
  for (const Attribute loss : listOf(module, attr::losses))
    if (const auto text = dyn_cast<StringAttr>(loss))
      losses.push_back(printable(text.getValue()));
  return losses;
}

void exportModel(ModuleOp module, raw_ostream &out, const Job &job) {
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
  const bool byOffset = module->hasAttr(attr::buffersByOffset) || !fitsOneFlatBuffer(writer);
  const auto buffers = exportBuffers(writer, byOffset);
  constexpr int currentSchemaVersion = 3;
  wire::FinishModelBuffer(
      builder, wire::CreateModel(
                   builder, integerOr(module->getAttr(attr::schemaVersion), currentSchemaVersion),
                   codeList, subgraphList, description, buffers, metadataBufferList, metadata,
                   signatureList, groups, external));
  writeAppendedZip(module, writeFile(writer, byOffset, out, job), out);
}

} // namespace quantlens::tflite
