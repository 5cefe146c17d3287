#pragma once

#include "core/exec/filters/IntegerFilter.h"

namespace quantlens::exec {

/// An op with quantized weights as its operand 1. Its input and result are integers too, or both
/// are floats: such a hybrid op quantizes each image or row by its own range as it arrives.
///
/// Each kind has rules of its own for its multipliers and for the parameters that it ignores; they
/// are those of the runtime. Where that refuses the op, the parameters mean what they say.
class IntegerLayer {
public:
  enum class Kind : uint8_t { Convolution, Depthwise, Transposed, FullyConnected, BatchMatMul };

  /// `weights` is laid out as the kind's filter needs it. A BatchMatMul's is a stack of matrices,
  /// [matrices, columns, 1, depth].
  IntegerLayer(Call &call, Kind kind, const Tensor &weights, int64_t groups);

  /// The op's one layer if its weights are constant, and otherwise a new one. It asks for the
  /// weights only when it has to.
  static std::shared_ptr<const IntegerLayer>
  of(Call &call, Kind kind, llvm::function_ref<Tensor()> weights, int64_t groups = 1);

  /// Fills `output`, whose last axis has the channels. `images` has rank 4.
  void apply(Call &call, const Tensor &images, const Windows &windows, Tensor &output,
             int64_t matrix = 0) const;

private:
  size_t inputOperand() const { return kind_ == Kind::Transposed ? 2 : 0; }
  const Tensor &biasOf(const Call &call) const {
    return call.input(kind_ == Kind::Transposed ? 3 : 2);
  }
  Integers readWeights(Call &call, const Tensor &weights) const;
  void findMultipliers(const Call &call);
  bool needsWideSums(const Call &call) const;
  bool quantizesAsymmetrically(const Call &call, int64_t groups) const;
  void applyToIntegers(Call &call, const IntegerFilter &filter, const Tensor &images,
                       const Windows &windows, Tensor &output) const;
  void applyToFloats(Call &call, const IntegerFilter &filter, const Tensor &images,
                     const Windows &windows, Tensor &output) const;

  Kind kind_;
  ElementType inputType_;
  int64_t channels_;
  std::vector<float> weightScales_;
  std::vector<std::unique_ptr<IntegerFilter>> filters_;

  // For integers.
  int32_t inputZeroPoint_ = 0;
  int32_t outputZeroPoint_ = 0;
  Bounds bounds_;
  bool isWide_ = false;
  std::vector<int32_t> mantissas_;
  std::vector<int32_t> exponents_;

  // For floats.
  bool isAsymmetric_ = false;
};

/// Part `index` of as many tensors of `shape` as `whole` holds. It shares their values.
Tensor partOf(const Tensor &whole, int64_t index, ShapeRef shape);

/// Quantizes to int8 by the values' own range, as hybrid kernels do.
Affine quantizeByOwnRange(std::span<const float> values, bool isAsymmetric, int8_t *stored);

} // namespace quantlens::exec
