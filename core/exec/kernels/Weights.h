#pragma once

#include "core/exec/Dnn.h"

/// What convolutions, fully connected layers and recurrent cells share.
namespace quantlens::exec {

/// Null if `bias` is left out. Throws an Error unless it has a value for each channel.
const float *biasOf(const Tensor &bias, int64_t channels);

/// Sets each row along the last axis to `bias`, or to zeros if that is null.
void fillWithBias(Tensor &output, const float *bias);

/// Computes an op whose operands are its input, its weights and perhaps a bias, and applies its
/// fused activation. `weights` is that operand with its output channels first.
void applyWeights(Call &call, const dnn::ConvolutionShape &shape, const Tensor &weights,
                  Tensor &output);

} // namespace quantlens::exec
