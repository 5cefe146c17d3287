#pragma once

#include "core/support/Bytes.h"

#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include <functional>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace quantlens::ir {

struct StepLog;

/// Data that can be worked out piece by piece, on any thread.
struct Deferred {
  size_t size = 0;
  /// `offset` is a multiple of `pieceSize`.
  std::function<void(size_t offset, std::span<uint8_t> piece)> produce;

  Bytes whole() const;
};

/// What all modules of one context share. MLIR lets only a dialect attach state to a context, so
/// this is a dialect without ops.
class ContextState : public mlir::Dialect {
public:
  explicit ContextState(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<ContextState>()) {}

  static constexpr llvm::StringLiteral getDialectNamespace() { return "quantlens"; }
  static ContextState &of(mlir::MLIRContext *context) {
    return *context->getOrLoadDialect<ContextState>();
  }

  /// The next op id. A step starts from the value that its parent ended with.
  uint32_t nextId = 1;
  StepLog *stepLog = nullptr;
  /// The entries of the list of signatures that was last searched, by their functions' symbols.
  mlir::Attribute indexedSignatures;
  llvm::DenseMap<mlir::Attribute, llvm::SmallVector<mlir::Attribute, 1>> signaturesBySymbol;

  /// Lets attributes refer to `data` without copying it. After `keepBlobs`, blobs with equal
  /// contents share their memory, so a step that is run again adds no weights.
  mlir::DenseResourceElementsHandle addBlob(Bytes data);
  /// Keeps a large blob's memory alive beyond the blob. Nothing for any other data.
  std::optional<Bytes> share(std::span<const uint8_t> data) const;
  /// After `keepBlobs`, the handle has no blob until `workOut` is called. Before, the context may
  /// be that of one of MLIR's own tools, which do not ask.
  mlir::DenseResourceElementsHandle addBlob(Deferred data);
  const Deferred *deferredOf(mlir::DenseResourceElementsHandle handle) const;
  /// Does nothing unless the data is deferred.
  void workOut(mlir::DenseResourceElementsHandle handle);
  /// Keeps all blobs so far for good. An importer may put blobs anywhere, a pass only in constants.
  void keepBlobs();
  /// Empties each later blob that no constant of the modules uses. Attributes live as long as
  /// their context, so without this every abandoned step would keep its weights.
  void releaseBlobsUnusedBy(llvm::ArrayRef<mlir::Operation *> modules);

private:
  std::shared_ptr<const Bytes> intern(Bytes data);
  mlir::AsmResourceBlob blobOf(Bytes data);
  mlir::DenseResourceElementsHandle insert(std::optional<mlir::AsmResourceBlob> blob);

  std::mutex mutex_;
  std::vector<mlir::DenseResourceElementsHandle> blobs_;
  /// Of the large blobs, by where their data starts.
  std::unordered_map<const void *, std::weak_ptr<const Bytes>> owners_;
  std::unordered_map<const void *, Deferred> deferred_;
  size_t blobCount_ = 0;
  bool isImported_ = false;
  std::unordered_map<uint64_t, std::weak_ptr<const Bytes>> contentsByHash_;
};

} // namespace quantlens::ir
