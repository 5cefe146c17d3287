#pragma once

#include "core/formats/tflite/Wire.h"

#include <mlir/IR/Builders.h>

#include <set>
#include <string>

/// Tables to dictionaries and back, driven by the schema, so that no table needs code of its own.
namespace quantlens::tflite {

/// The name of a union's member; empty if the schema has none with that tag.
llvm::StringRef unionMemberName(llvm::StringRef unionName, int tag);
/// 0 if the union has no such member.
uint8_t unionTagOf(llvm::StringRef unionName, llvm::StringRef member);

class TableReader {
public:
  /// `subgraphs` are the symbols that subgraph indices become.
  TableReader(mlir::MLIRContext *context, llvm::ArrayRef<mlir::FlatSymbolRefAttr> subgraphs)
      : builder_(context), subgraphs_(subgraphs) {}

  /// `table` must have passed the verifier.
  mlir::DictionaryAttr read(llvm::StringRef tableName, const void *table);

  template <typename Table>
  mlir::ArrayAttr readList(llvm::StringRef tableName,
                           const flatbuffers::Vector<flatbuffers::Offset<Table>> &tables) {
    llvm::SmallVector<mlir::Attribute> list;
    for (const Table *table : tables)
      list.push_back(read(tableName, table));
    return builder_.getArrayAttr(list);
  }

  /// Records a loss if the table has fields that are newer than our schema. `read` does so too.
  void checkFields(llvm::StringRef tableName, const void *table);
  void addLoss(std::string loss) { losses_.insert(std::move(loss)); }
  const std::set<std::string> &losses() const { return losses_; }

private:
  struct Field;
  mlir::Attribute readScalar(const Field &field);
  mlir::Attribute readVector(const Field &field);
  mlir::Attribute subgraphAt(int64_t index);

  mlir::Builder builder_;
  llvm::ArrayRef<mlir::FlatSymbolRefAttr> subgraphs_;
  std::set<std::string> losses_;
};

/// Throws an Error for a field that the table lacks or a value of the wrong kind.
class TableWriter {
public:
  TableWriter(flatbuffers::FlatBufferBuilder &builder,
              const llvm::DenseMap<mlir::Attribute, int> &subgraphIndices)
      : builder_(builder), subgraphIndices_(subgraphIndices) {}

  flatbuffers::uoffset_t write(llvm::StringRef tableName, mlir::Attribute fields);
  /// A null offset for a null `list`.
  flatbuffers::uoffset_t writeList(llvm::StringRef tableName, mlir::Attribute list);

private:
  struct Field;
  int64_t integerOf(const Field &field, mlir::Attribute value) const;
  flatbuffers::uoffset_t writeVector(const Field &field, mlir::Attribute value);
  void addScalar(const Field &field, mlir::Attribute value);

  flatbuffers::FlatBufferBuilder &builder_;
  const llvm::DenseMap<mlir::Attribute, int> &subgraphIndices_;
};

} // namespace quantlens::tflite
