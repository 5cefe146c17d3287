#pragma once

#include "core/formats/tflite/Reflection.h"
#include "core/ir/DeferredData.h"
#include "core/ir/TensorTable.h"
#include "core/support/Bytes.h"
#include "core/support/Job.h"

#include <map>

namespace quantlens::tflite {

/// The data of one buffer, which stays where it is until it is written.
struct BufferData {
  Bytes bytes;
  /// In place of `bytes`.
  const ir::Deferred *deferred = nullptr;

  size_t size() const { return deferred ? deferred->size : bytes.size(); }
};

/// What the parts of the exporter share: the FlatBuffer under way, its buffers and operator codes.
class ModelWriter {
public:
  explicit ModelWriter(llvm::ArrayRef<mlir::func::FuncOp> subgraphs);

  flatbuffers::FlatBufferBuilder &builder() { return builder_; }
  TableWriter &tables() { return tables_; }
  int subgraphIndexOf(mlir::func::FuncOp function) const;

  flatbuffers::Offset<flatbuffers::String> string(llvm::StringRef text) {
    return builder_.CreateString(text.data(), text.size());
  }
  /// A null offset for a null attribute.
  flatbuffers::Offset<flatbuffers::String> string(mlir::StringAttr text) {
    return text ? string(text.getValue()) : 0;
  }

  /// 0 for no data. Attributes that share a blob share a buffer.
  uint32_t bufferFor(mlir::Attribute data);
  /// Buffer 0 included.
  const std::vector<BufferData> &buffers() const { return buffers_; }

  uint32_t operatorCodeFor(int builtin, llvm::StringRef customCode, int version);
  const std::vector<flatbuffers::Offset<wire::OperatorCode>> &operatorCodes() const {
    return operatorCodes_;
  }

private:
  flatbuffers::FlatBufferBuilder builder_;
  llvm::DenseMap<mlir::Attribute, int> subgraphIndices_;
  TableWriter tables_;
  std::vector<BufferData> buffers_;
  llvm::DenseMap<const void *, uint32_t> blobBuffers_;
  std::vector<flatbuffers::Offset<wire::OperatorCode>> operatorCodes_;
  std::map<std::tuple<int, llvm::StringRef, int>, uint32_t> operatorCodeIndices_;
};

flatbuffers::Offset<wire::SubGraph> exportSubgraph(ModelWriter &writer, mlir::func::FuncOp function,
                                                   const ir::TensorTable &tensors);

flatbuffers::Offset<wire::Tensor> exportTensor(ModelWriter &writer, const ir::TensorTable &tensors,
                                               const ir::TensorTable::Entry &entry);

/// The list of buffers. Large data is left out of the FlatBuffer, for `writeFile` to put behind it.
flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<wire::Buffer>>>
exportBuffers(ModelWriter &writer, bool byOffset);
/// Whether the FlatBuffer so far and all data are within reach of its 31-bit offsets.
bool fitsOneFlatBuffer(ModelWriter &writer);
/// Writes the finished FlatBuffer and the data that was left out. Returns the number of bytes.
size_t writeFile(ModelWriter &writer, bool byOffset, llvm::raw_ostream &out, const Job &job);

/// The integer in `attribute`, or `otherwise` if it holds none.
int64_t integerOr(mlir::Attribute attribute, int64_t otherwise);

} // namespace quantlens::tflite
