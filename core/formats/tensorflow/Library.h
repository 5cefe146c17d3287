#pragma once

#include "core/formats/tensorflow/Checkpoint.h"
#include "core/formats/tensorflow/Graph.h"

#include <llvm/ADT/DenseMap.h>

namespace quantlens::tensorflow {

struct Function {
  explicit Function(const wire::FunctionDef &definition);

  /// Whether its result at `position` is its argument at that position.
  bool passesThrough(int position) const;

  const wire::FunctionDef &def;
  Graph graph;
  /// The tensor for each result.
  std::vector<TensorName> results;
};

/// What the nodes of a model refer to: its functions, and the values of its variables.
class Library {
public:
  /// `checkpoint` is the common start of its files' names; empty for a graph without one.
  Library(const wire::GraphDef &graph, std::filesystem::path checkpoint);

  const Graph &topGraph() const { return top_; }
  /// Null if there is none of that name.
  const Function *find(llvm::StringRef name);
  /// Whether the node writes a resource variable, by itself or in a function that it calls.
  bool writesVariable(const wire::NodeDef &node);
  /// Null if the model has no checkpoint.
  mlir::ElementsAttr valueOf(const wire::NodeDef &variable, mlir::MLIRContext *context);

private:
  bool functionWrites(llvm::StringRef name, int depth);
  bool nodeWrites(const wire::NodeDef &node, int depth);
  /// Learns each variable's key from the ops that would restore it.
  void findKeys(const Graph &graph, const llvm::StringMap<std::string> &variablesByArgument);

  Graph top_;
  llvm::StringMap<const wire::FunctionDef *> definitions_;
  llvm::StringMap<std::unique_ptr<Function>> functions_;
  llvm::StringMap<bool> writers_;
  std::filesystem::path checkpointPath_;
  std::optional<Checkpoint> checkpoint_;
  llvm::StringMap<std::string> keys_;
  llvm::DenseMap<const wire::NodeDef *, mlir::ElementsAttr> values_;
};

} // namespace quantlens::tensorflow
