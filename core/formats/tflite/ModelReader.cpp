#include "core/formats/tflite/ModelReader.h"

#include "core/ir/Constants.h"
#include "core/ir/Types.h"
#include "core/support/Error.h"

namespace quantlens::tflite {
using namespace mlir;

ModelReader::ModelReader(Bytes file, const wire::Model &model, MLIRContext *context,
                         ArrayRef<FlatSymbolRefAttr> subgraphs, const Job &job, Weights weights)
    : file_(std::move(file)), model_(model), job_(job), weights_(weights),
      tables_(context, subgraphs), bufferUseCounts_(sizeOf(model.buffers())) {
  for (const wire::SubGraph *subgraph : *model.subgraphs())
    for (uint32_t index = 0; index < sizeOf(subgraph->tensors()); ++index)
      if (const uint32_t buffer = subgraph->tensors()->Get(index)->buffer();
          buffer < bufferUseCounts_.size())
        ++bufferUseCounts_[buffer];
}

Bytes ModelReader::bytesAtOffset(uint64_t offset, uint64_t size) {
  if (offset > file_.size() || size > file_.size() - offset)
    fail("the file is truncated: it has {0} bytes, but holds data of {1} bytes at offset {2}",
         file_.size(), size, offset);
  offsetDataEnd_ = std::max<size_t>(offsetDataEnd_, offset + size);
  return file_.slice(offset, size);
}

Bytes ModelReader::buffer(uint32_t index) {
  if (index == 0)
    return {};
  if (index >= sizeOf(model_.buffers()))
    fail("the file is damaged: it refers to buffer {0} of {1}", index, sizeOf(model_.buffers()));
  const wire::Buffer &entry = *model_.buffers()->Get(index);
  tables_.checkFields("Buffer", &entry);
  // Writers use offset 1 as a placeholder.
  if (entry.offset() > 1)
    return bytesAtOffset(entry.offset(), entry.size());
  const ArrayRef<uint8_t> data = viewOf(entry.data());
  return data.empty() ? Bytes() : file_.slice(data.data() - file_.data(), data.size());
}

ElementsAttr ModelReader::bufferAttr(uint32_t index, ShapedType type) {
  if (const DenseResourceElementsAttr shared = sharedBlobs_.lookup(index))
    return DenseResourceElementsAttr::get(ir::storageTypeOf(type), shared.getRawHandle());
  Bytes data = buffer(index);
  // Old converters did not align data to its element size.
  const size_t alignment = std::clamp(bitWidthOf(*ir::elementTypeOf(type)) / 8, 1, 8);
  if (reinterpret_cast<uintptr_t>(data.data()) % alignment != 0)
    data = Bytes::copyOf(data.span());
  if (data.empty() || bufferUseCounts_[index] < 2)
    return ir::makeConstantAttr(type, std::move(data));
  return sharedBlobs_[index] = cast<DenseResourceElementsAttr>(ir::makeBlob(type, std::move(data)));
}

} // namespace quantlens::tflite
