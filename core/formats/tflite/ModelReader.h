#pragma once

#include "core/formats/tflite/Import.h"
#include "core/formats/tflite/Reflection.h"
#include "core/ir/Dialects.h"
#include "core/support/Bytes.h"
#include "core/support/Job.h"

namespace quantlens::tflite {

/// What the parts of the importer share: the verified file and its buffers.
class ModelReader {
public:
  ModelReader(Bytes file, const wire::Model &model, mlir::MLIRContext *context,
              llvm::ArrayRef<mlir::FlatSymbolRefAttr> subgraphs, const Job &job, Weights weights);

  const wire::Model &model() const { return model_; }
  const Job &job() const { return job_; }
  Weights weights() const { return weights_; }
  TableReader &tables() { return tables_; }

  /// Data that is stored after the FlatBuffer.
  Bytes bytesAtOffset(uint64_t offset, uint64_t size);
  /// The end of the last such data so far; 0 if there is none.
  size_t offsetDataEnd() const { return offsetDataEnd_; }

  /// Empty for buffer 0, which stands for no data.
  Bytes buffer(uint32_t index);
  /// Tensors that share a buffer get attributes that share a blob.
  mlir::ElementsAttr bufferAttr(uint32_t index, mlir::ShapedType type);

private:
  Bytes file_;
  const wire::Model &model_;
  const Job &job_;
  Weights weights_;
  TableReader tables_;
  size_t offsetDataEnd_ = 0;
  std::vector<uint32_t> bufferUseCounts_;
  llvm::DenseMap<uint32_t, mlir::DenseResourceElementsAttr> sharedBlobs_;
};

struct ImportedTensor {
  mlir::TensorType type;
  mlir::NamedAttrList extras;
  /// Null if it has none.
  mlir::ElementsAttr data;
};

ImportedTensor importTensor(ModelReader &reader, const wire::Tensor &tensor,
                            mlir::MLIRContext *context);

/// `pinned` are further tensors that must stay even if no op uses them.
mlir::func::FuncOp importSubgraph(ModelReader &reader, const wire::SubGraph &subgraph,
                                  mlir::FlatSymbolRefAttr name, llvm::ArrayRef<uint32_t> pinned);

} // namespace quantlens::tflite
