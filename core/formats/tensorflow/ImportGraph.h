#pragma once

#include "core/formats/tensorflow/Library.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

namespace quantlens::tensorflow {

/// The part of the top graph that becomes `main`.
struct Boundary {
  struct Input {
    TensorName tensor;
    mlir::TensorType type;
  };

  std::vector<Input> inputs;
  std::vector<TensorName> outputs;
  /// False once an input has a shape that the file did not expect.
  bool trustsRecordedShapes = true;
};

/// The nodes between the boundary's inputs and outputs, in the order in which they can run.
Graph::NodeList nodesWithin(const Boundary &boundary, Library &library);

/// Makes `main`, and a private function for each one that it calls. A variable that nothing writes
/// becomes a constant wherever it is read. Variables and constants are never passed to a function:
/// they move into it, so that its weights are constants too.
mlir::OwningOpRef<mlir::ModuleOp> importGraph(const Boundary &boundary, Library &library,
                                              mlir::MLIRContext *context);

} // namespace quantlens::tensorflow
