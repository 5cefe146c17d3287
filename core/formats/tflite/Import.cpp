#include "core/formats/tflite/Import.h"

#include "core/formats/tflite/AppendedZip.h"
#include "core/formats/tflite/ModelReader.h"
#include "core/ir/Constants.h"
#include "core/ir/Signatures.h"
#include "core/support/Error.h"
#include "core/support/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace quantlens::tflite {
using namespace mlir;
namespace attr = ir::attr;

namespace {

/// Returns where the FlatBuffer ends.
size_t verify(const Bytes &file) {
  constexpr unsigned maximumDepth = 16;
  // Data past the first 2 GB is stored by offset. A table takes at least 4 bytes.
  const size_t size = std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  flatbuffers::Verifier verifier(file.data(), size, maximumDepth, size / 4);
  if (!wire::VerifyModelBuffer(verifier))
    fail("the file is truncated or damaged: its {0} bytes are not a whole .tflite model", size);
  const size_t end = verifier.GetComputedSize();
  // The verifier rounds up to a whole word, which may reach into appended data.
  return end == 0 ? size : end - 3;
}

SmallVector<FlatSymbolRefAttr> subgraphSymbols(const wire::Model &model, MLIRContext *context) {
  SmallVector<FlatSymbolRefAttr> symbols;
  llvm::StringSet<> taken;
  for (const wire::SubGraph *subgraph : *model.subgraphs()) {
    std::string name = symbols.empty() ? "main" : viewOf(subgraph->name()).take_front(60).str();
    std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
    while (name.empty() || !taken.insert(name).second)
      name = formatted("{0}_{1}", name.empty() ? "subgraph" : name, symbols.size());
    symbols.push_back(FlatSymbolRefAttr::get(context, name));
  }
  return symbols;
}

std::vector<ir::Signature::Binding>
readBindings(TableReader &tables,
             const flatbuffers::Vector<flatbuffers::Offset<wire::TensorMap>> *maps,
             ArrayRef<int32_t> ports) {
  DenseMap<int64_t, int> positions;
  for (const auto [position, tensor] : llvm::enumerate(ports))
    positions.try_emplace(tensor, position);
  std::vector<ir::Signature::Binding> bindings;
  for (uint32_t index = 0; index < sizeOf(maps); ++index) {
    const wire::TensorMap &map = *maps->Get(index);
    tables.checkFields("TensorMap", &map);
    bindings.push_back({viewOf(map.name()).str(), positions.lookup_or(map.tensor_index(), -1),
                        map.tensor_index()});
  }
  return bindings;
}

/// Their functions are left for the caller to fill in.
std::vector<ir::Signature> readSignatures(ModelReader &reader) {
  const wire::Model &model = reader.model();
  std::vector<ir::Signature> signatures;
  for (uint32_t index = 0; index < sizeOf(model.signature_defs()); ++index) {
    const wire::SignatureDef &stored = *model.signature_defs()->Get(index);
    reader.tables().checkFields("SignatureDef", &stored);
    const wire::SubGraph *subgraph = stored.subgraph_index() < model.subgraphs()->size()
                                         ? model.subgraphs()->Get(stored.subgraph_index())
                                         : nullptr;
    signatures.push_back({viewOf(stored.signature_key()).str(), nullptr, stored.subgraph_index(),
                          readBindings(reader.tables(), stored.inputs(),
                                       viewOf(subgraph ? subgraph->inputs() : nullptr)),
                          readBindings(reader.tables(), stored.outputs(),
                                       viewOf(subgraph ? subgraph->outputs() : nullptr))});
  }
  return signatures;
}

void importSubgraphs(ModelReader &reader, ArrayRef<FlatSymbolRefAttr> symbols, ModuleOp module) {
  std::vector<ir::Signature> signatures = readSignatures(reader);
  DenseMap<uint64_t, SmallVector<uint32_t>> strayTensors;
  for (const ir::Signature &signature : signatures)
    for (const auto &binding :
         llvm::concat<const ir::Signature::Binding>(signature.inputs, signature.outputs))
      if (binding.position < 0)
        strayTensors[signature.subgraph].push_back(binding.tensor);

  SmallVector<func::FuncOp> functions;
  for (const auto [index, symbol] : llvm::enumerate(symbols)) {
    functions.push_back(importSubgraph(reader, *reader.model().subgraphs()->Get(index), symbol,
                                       strayTensors.lookup(index)));
    module.push_back(functions.back());
    if (index != 0)
      functions.back().setPrivate();
  }
  for (ir::Signature &signature : signatures) {
    if (signature.subgraph < functions.size()) {
      signature.function = functions[signature.subgraph];
      signature.function.setPublic();
    }
  }
  ir::setSignatures(module, signatures);
}

ElementsAttr bytesAttr(Builder &builder, Bytes data) {
  const auto type =
      RankedTensorType::get(static_cast<int64_t>(data.size()), builder.getIntegerType(8, false));
  return ir::makeConstantAttr(type, std::move(data));
}

void importMetadata(ModelReader &reader, ModuleOp module) {
  const wire::Model &model = reader.model();
  Builder builder(module);
  module->setAttr(attr::schemaVersion, builder.getI32IntegerAttr(model.version()));
  if (model.description())
    module->setAttr(attr::description, builder.getStringAttr(viewOf(model.description())));

  SmallVector<Attribute> entries;
  for (uint32_t index = 0; index < sizeOf(model.metadata()); ++index) {
    const wire::Metadata &entry = *model.metadata()->Get(index);
    reader.tables().checkFields("Metadata", &entry);
    entries.push_back(
        builder.getDictionaryAttr({{"name", builder.getStringAttr(viewOf(entry.name()))},
                                   {"data", bytesAttr(builder, reader.buffer(entry.buffer()))}}));
  }
  if (!entries.empty())
    module->setAttr(attr::metadata, builder.getArrayAttr(entries));

  entries.clear();
  for (const int32_t buffer : viewOf(model.metadata_buffer()))
    entries.push_back(bytesAttr(builder, reader.buffer(buffer)));
  if (!entries.empty())
    module->setAttr(attr::metadataBuffers, builder.getArrayAttr(entries));

  if (sizeOf(model.external_buffers()) != 0)
    module->setAttr(attr::externalBuffers,
                    reader.tables().readList("ExternalBuffer", *model.external_buffers()));
  if (sizeOf(model.external_buffer_groups()) != 0)
    module->setAttr(
        attr::externalBufferGroups,
        reader.tables().readList("ExternalBufferGroup", *model.external_buffer_groups()));
}

} // namespace

bool isTflite(const Bytes &file) {
  return file.size() >= 8 && wire::ModelBufferHasIdentifier(file.data());
}

OwningOpRef<ModuleOp> importModel(const Bytes &file, MLIRContext *context, const Job &job,
                                  Weights weights) {
  if (!isTflite(file))
    fail("this is not a .tflite model: it lacks the identifier TFL3");
  const size_t flatBufferEnd = verify(file);
  const wire::Model &model = *wire::GetModel(file.data());
  if (sizeOf(model.subgraphs()) == 0)
    fail("the model has no graph");
  size_t opCount = 0;
  for (const wire::SubGraph *subgraph : *model.subgraphs())
    opCount += sizeOf(subgraph->operators());
  limits::checkOps(opCount);

  Builder builder(context);
  OwningOpRef<ModuleOp> owner = ModuleOp::create(builder.getUnknownLoc());
  const ModuleOp module = *owner;
  const SmallVector<FlatSymbolRefAttr> symbols = subgraphSymbols(model, context);
  ModelReader reader(file, model, context, symbols, job, weights);
  reader.tables().checkFields("Model", &model);
  importSubgraphs(reader, symbols, module);
  importMetadata(reader, module);

  // A larger file had no choice, so its offsets say nothing about how to store a smaller form.
  if (reader.offsetDataEnd() != 0 && reader.offsetDataEnd() < FLATBUFFERS_MAX_BUFFER_SIZE)
    module->setAttr(attr::buffersByOffset, builder.getUnitAttr());
  if (const auto zip = findAppendedZip(file, std::max(flatBufferEnd, reader.offsetDataEnd()))) {
    module->setAttr(attr::appendedZip, bytesAttr(builder, zip->archive));
    if (zip->wasAbsolute)
      module->setAttr(attr::zipIsAbsolute, builder.getUnitAttr());
  }
  if (const std::set<std::string> &losses = reader.tables().losses(); !losses.empty())
    module->setAttr(attr::losses,
                    builder.getStrArrayAttr(SmallVector<StringRef>(losses.begin(), losses.end())));
  return owner;
}

} // namespace quantlens::tflite
