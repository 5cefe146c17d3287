#pragma once

#include "core/ir/OpTable.h"
#include "core/propagation/StateStore.h"

namespace quantlens::propagation {

struct RuleOptions {
  bool isSigned = true;
  int activationBits = 8;
  bool perAxisWeights = true;
  /// Rounds inferred scales to float32.
  bool floatScales = false;
  /// Throw an Error, rather than leave the bias empty, if its factors do not fit together.
  bool failsWithoutBiasType = false;
  int weightBits = 8;
  /// Activations of 8 or 16 bits are converted to `activationBits`, rather than taken as they are.
  bool insistsOnWidth = false;
};

/// What an op's constraints demand of the states at its ports. Both drivers apply these.
class Rules {
public:
  Rules(StateStore &store, const RuleOptions &options, mlir::MLIRContext *context)
      : store_(store), options_(options), context_(context) {}

  /// False if it lacked a type that a neighbour may yet supply. Without `infersTypes`, constants
  /// other than biases and fixed outputs get no type of their own.
  bool apply(mlir::Operation *op, const ir::OpFacts &facts, bool infersTypes);

private:
  void typeConstant(Port port, const ir::OpFacts &facts);
  bool hasOtherWidth(Port port) const;
  void applyWidth(mlir::Operation *op, const ir::OpFacts &facts);
  void applyFixedOutput(mlir::Operation *op, const ir::OpFacts &facts);
  bool applySameScale(mlir::Operation *op, const ir::OpFacts &facts);
  void applySymmetricWeights(Port weights);
  bool applyBias(mlir::Operation *op, const ir::OpFacts &facts);
  bool hasOperand(mlir::Operation *op, unsigned index) const;
  ir::QuantizedType typeFor(const quant::Params &params) const;

  StateStore &store_;
  RuleOptions options_;
  mlir::MLIRContext *context_;
};

} // namespace quantlens::propagation
