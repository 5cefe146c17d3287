#pragma once

#include "core/ir/Dialects.h"
#include "core/ir/RuntimeTable.h"

namespace quantlens::analysis {

/// A tensor as the runtime would find it in the exported file.
struct TensorView {
  /// A null value, or one that stands for a left-out operand, gives a view that tests false.
  explicit TensorView(mlir::Value tensor = nullptr);

  explicit operator bool() const { return value != nullptr; }
  bool is(ElementType other) const { return value && type == other; }
  /// int8, uint8 or int16: what integer kernels keep activations in.
  bool isNarrowInteger() const;
  bool isConstant() const;
  /// Sound, with one scale.
  bool isPerTensor() const { return isSound && !params->axis; }
  bool isPerAxis() const { return isSound && params->axis; }
  double scale(size_t channel = 0) const { return params->scales[params->axis ? channel : 0]; }
  int64_t zeroPoint(size_t channel = 0) const {
    return params->zeroPoints[params->axis ? channel : 0];
  }
  /// From the lowest real value that the type holds to the highest.
  double width() const { return params->range().max - params->range().min; }
  /// Empty if even the rank is unknown.
  llvm::ArrayRef<int64_t> shape() const;

  mlir::Value value;
  ElementType type = ElementType::Variant;
  /// With the scales rounded to float32.
  std::optional<quant::Params> params;
  /// It has parameters, and nothing is wrong with them.
  bool isSound = false;
};

/// An op with its tensors read once, and safe to question however malformed it is.
struct OpView {
  explicit OpView(mlir::Operation *operation);

  bool is(std::string_view builtin) const { return facts->builtin == builtin; }
  bool isCast() const { return is("QUANTIZE") || is("DEQUANTIZE"); }
  /// A convolution or FULLY_CONNECTED.
  bool isProduct() const { return facts->bias && !facts->hasEffects; }
  /// Its kernel calculates with its activations' scales, rather than moving their integers.
  bool readsScales() const;

  const TensorView &operand(size_t index) const;
  const TensorView &result() const;
  /// These three test false unless the op is a product; BATCH_MATMUL has the first two.
  const TensorView &input() const;
  const TensorView &weights() const;
  const TensorView &bias() const;
  /// The operands and then the results that its kernel needs in one type. Weights, biases, indices
  /// and sizes are not among them.
  llvm::SmallVector<const TensorView *> dataPorts() const;
  bool isResult(const TensorView &port) const { return port.value.getDefiningOp() == op; }

  mlir::Operation *op;
  /// Never null: an op that is no builtin has rows that say nothing.
  const ir::OpFacts *facts;
  const ir::RuntimeFacts *runtime;
  llvm::SmallVector<TensorView, 3> operands;
  llvm::SmallVector<TensorView, 1> results;
};

/// The op that gives `value`, if any, and then those that read it.
llvm::SmallVector<mlir::Operation *> operatorsAt(mlir::Value value);

/// The value before any casts and ranges that lead to `value`.
mlir::Value originOf(mlir::Value value);

} // namespace quantlens::analysis
