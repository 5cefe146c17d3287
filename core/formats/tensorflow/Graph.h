#pragma once

#include "core/formats/tensorflow/Attributes.h"

#include <llvm/ADT/StringMap.h>

#include <set>

namespace quantlens::tensorflow {

/// A node's input as the file spells it: "node", "node:1", "^node" for a control edge, and in a
/// function "argument" or "node:port:1".
struct TensorName {
  explicit TensorName(llvm::StringRef text);

  llvm::StringRef node;
  llvm::StringRef port;
  unsigned index = 0;
  bool isControl = false;

  /// Without the ":0".
  std::string str() const;
};

/// The nodes of a GraphDef or of one function, by name. They must outlive it.
class Graph {
public:
  using Nodes = google::protobuf::RepeatedPtrField<wire::NodeDef>;
  using NodeList = std::vector<const wire::NodeDef *>;

  explicit Graph(const Nodes &nodes);

  const Nodes &nodes() const { return nodes_; }
  /// Null if there is none.
  const wire::NodeDef *find(llvm::StringRef name) const { return byName_.lookup(name); }
  /// Throws an Error that offers similar names.
  const wire::NodeDef &require(llvm::StringRef name) const;
  /// Where the tensor comes from, if any Identity ops on the way are skipped.
  TensorName originOf(TensorName tensor) const;

  /// The nodes that must run to give `wanted` from the tensors in `fed`, each after its inputs,
  /// other than those from a NextIteration. A node that only a control edge leads to is left out
  /// unless `mustRun` says otherwise. Throws an Error for a missing input or a cycle.
  NodeList schedule(llvm::ArrayRef<TensorName> wanted, const std::set<std::string> &fed,
                    llvm::function_ref<bool(const wire::NodeDef &)> mustRun) const;

  /// The nodes that look like results of the model: nothing reads them, and they compute.
  NodeList likelyOutputs() const;

private:
  const Nodes &nodes_;
  llvm::StringMap<const wire::NodeDef *> byName_;
};

bool isVariable(const wire::NodeDef &node);
bool isPlaceholder(const wire::NodeDef &node);

} // namespace quantlens::tensorflow
