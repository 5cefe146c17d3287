#pragma once

#include "core/formats/tensorflow/Attributes.h"

#include <filesystem>
#include <map>

namespace quantlens::tensorflow {

/// The tensors of a checkpoint: a sorted table, PREFIX.index, says where in the files
/// PREFIX.data-* each one lies. Every fault in them throws an Error.
class Checkpoint {
public:
  explicit Checkpoint(std::filesystem::path prefix);

  bool contains(const std::string &key) const { return entries_.contains(key); }
  mlir::ElementsAttr read(const std::string &key, mlir::MLIRContext *context);

private:
  const Bytes &shard(int32_t number);

  std::filesystem::path prefix_;
  wire::BundleHeader header_;
  /// Serialized BundleEntry messages.
  std::map<std::string, std::string> entries_;
  std::map<int32_t, Bytes> shards_;
};

} // namespace quantlens::tensorflow
