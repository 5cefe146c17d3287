#pragma once

#include "core/formats/tflite/Reflection.h"
#include "core/ir/TensorTable.h"
#include "core/support/Bytes.h"

#include <map>

namespace quantlens::tflite {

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
  const std::vector<Bytes> &buffers() const { return buffers_; }

  uint32_t operatorCodeFor(int builtin, llvm::StringRef customCode, int version);
  const std::vector<flatbuffers::Offset<wire::OperatorCode>> &operatorCodes() const {
    return operatorCodes_;
  }

private:
  flatbuffers::FlatBufferBuilder builder_;
  llvm::DenseMap<mlir::Attribute, int> subgraphIndices_;
  TableWriter tables_;
  std::vector<Bytes> buffers_;
  llvm::DenseMap<const void *, uint32_t> blobBuffers_;
  std::vector<flatbuffers::Offset<wire::OperatorCode>> operatorCodes_;
  std::map<std::tuple<int, llvm::StringRef, int>, uint32_t> operatorCodeIndices_;
};

flatbuffers::Offset<wire::SubGraph> exportSubgraph(ModelWriter &writer, mlir::func::FuncOp function,
                                                   const ir::TensorTable &tensors);

flatbuffers::Offset<wire::Tensor> exportTensor(ModelWriter &writer, const ir::TensorTable &tensors,
                                               const ir::TensorTable::Entry &entry);

/// The integer in `attribute`, or `otherwise` if it holds none.
int64_t integerOr(mlir::Attribute attribute, int64_t otherwise);

} // namespace quantlens::tflite
