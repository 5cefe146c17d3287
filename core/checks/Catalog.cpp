#include "core/checks/Catalog.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace quantlens::checks {
using enum Concern;

static const std::initializer_list<CheckDescription> descriptions = {
    {"invalid-scale", Runtime,
     "a tensor that an op reads as quantized has no scale, or one that is NaN, infinite, 0 or "
     "negative. A warning for a subnormal scale, or 0 on an all-zero channel: XNNPACK declines "
     "those. On a bias, an error only where the runtime tests it",
     "take the scale that a bias, a same-scale neighbour or a fixed output implies. None is "
     "guessed"},
    {"invalid-zero-point", Runtime,
     "`z` lies outside the storage type, or is not 0 on an int16 activation, a bias, or signed "
     "weights. Per-tensor weights of an integer `FULLY_CONNECTED` may have one",
     "requantize the tensor; biases follow"},
    {"invalid-quant-axis", Runtime,
     "the counts of scales, zero points and channels differ, the axis is outside the rank, weights "
     "are not split by output channel, or another operand is split at all",
     "move the scales to the one axis that fits, or requantize. *If they fit two axes, you "
     "choose*"},
    {"same-scale-violation", Runtime,
     "an op that only moves or picks values has two types. A warning if the kernel takes it and no "
     "value moves by half a step; nothing if the scales are also within 1e-6. uint8 "
     "`CONCATENATION` rescales",
     "insert a requantize, or *give all connected tensors one range*"},
    {"fixed-range-violation", Runtime,
     "`SOFTMAX`, `LOGISTIC`, `TANH`, `LOG_SOFTMAX` or `L2_NORMALIZATION` does not give its "
     "kernel's type. A warning where the kernel copes (8-bit `TANH`, uint8 `SOFTMAX`, the zero "
     "point of `LOGISTIC`), unless the target is `micro`",
     "set that type, and requantize for its readers"},
    {"bias-scale-mismatch", Runtime,
     "with `d = abs(s_bias - s_in * s_w)`: `d / s_out > 0.02` where the runtime tests it "
     "(per-tensor `FULLY_CONNECTED`, uint8), or the result moves by half a step. A warning from `d "
     "> 1e-6 * s_in * s_w`",
     "encode the bias at `s_in * s_w`"},
    {"bias-overflow", Runtime,
     "an int32 bias is at its limit. A warning if bias plus the largest possible sum passes it",
     "widen that channel's weight scale until the bias is below 2^30"},
    {"rescale-out-of-range", Runtime,
     "with `m = 2 * max(s1, s2)`: `ADD` has `s_out <= m / 2^20` (2^15 for int16), or "
     "`SQUARED_DIFFERENCE` has `s_out <= m^2 / 2^14`. A warning if XNNPACK declines the factor: "
     "outside 2^-10 to 256 for `ADD` and `SUB`, outside 2^-16 to 256 for `MUL`, from 256 for a "
     "convolution or `FULLY_CONNECTED`",
     "raise `s_out` (*for the warning*), or *run it in float*"},
    {"type-mismatch", Runtime,
     "no kernel takes the op's types. That includes a `QUANTIZE` from 8 to 16 bits, and an int16 "
     "`SUM` that rescales",
     "convert operands and re-encode constants; if there is no range for that, run the op in "
     "float"},
    {"broken-signature", Runtime,
     "a signature names a missing subgraph, or a tensor that is no input or output. A note if its "
     "order is not the graph's",
     "bind it to the boundary tensor, or *remove it*"},
    {"concat-range-mismatch", Accuracy,
     "the range of a `CONCATENATION` or `PACK` is 16 times that of one input (4,096 times in "
     "int16). Also where it runs in float and is quantized again. If the input's producer has the "
     "wide scale already, only calibration or samples show it",
     "*concatenate in float*, which keeps a float interface; or *split into separate outputs* "
     "`NAME_0`, `NAME_1`, ... If integer ops compute with the result: *int16* or *float*"},
    {"swamped-operand", Accuracy,
     "an operand of `ADD` or `SUB` has a range under 4 output steps, or a constant holds 1e4 or "
     "more beside values 256 times smaller, as an attention mask does",
     "*clamp the mask*, if it is a constant or a product with one and only a softmax reads the "
     "sum; *int16* or *float*"},
    {"collapsed-range", Accuracy,
     "an activation's range is at most 4e-6, so it never varied in calibration",
     "*the samples' range*"},
    {"dead-channel", Accuracy,
     "a note: a channel's weights cannot move its output by half a step. That is common in good "
     "models. A warning if the float model's channel varies by more than a step",
     "*a scale for each channel*"},
    {"per-tensor-weight-loss", Accuracy,
     "8-bit weights share a scale, and at least 10% of their non-zero channels stay below 8 steps",
     "*a scale for each channel*, if QuantLens quantized the model. Stored integers cannot give "
     "the precision back"},
    {"float-island", Portability,
     "connected float ops stand between integer ones. A note if you chose that",
     "*int8*, or *int16* between int16 ops, if all of them have kernels; else it names the op in "
     "the way. Ranges that a file lacks come from the samples. Not for a concatenation that would "
     "lose an input"},
    {"redundant-requantize", Portability,
     "a Q follows a DQ with only reshapes between, follows another Q, or changes nothing; or a "
     "tensor is converted twice in the same way. A Q-DQ pair rounds on purpose and is only a note",
     "merge them; the message says if that is bit-exact. *A choice if it would drop a clamp*"},
    {"dynamic-shape", Portability,
     "a shape operand is computed, or a size other than the batch is unknown. It names the op "
     "where that starts. An unknown batch is a note",
     "*pin the inputs to the file's sizes, and fold the shape arithmetic*"},
    {"flex-or-custom-op", Portability,
     "a stock runtime does not register a custom or Flex op. An error with a target", "none"},
    {"op-version-too-new", Portability,
     "an op's version needs a release after 2.19.1. An error if it is after the target's, or in no "
     "release",
     "for a hybrid op, *one weight scale*. The number alone is never lowered"},
    {"target-unsupported", Portability, "see [Targets](#targets)", ""},
    {"suspect-samples", Samples,
     "fewer than 16 samples differ, or their span is 8 times wider or narrower than the input's "
     "range. [Samples that cannot be run](samples.md) stop `check` with exit 2",
     "`--normalize`"},
    {"activation-clipped", Samples,
     "over 1% of the reference's values lie more than half a step outside the range. Not for fixed "
     "ranges, or where the next ops [pass over it](error-analysis.md#the-figures)",
     "*the samples' range*"},
    {"range-underused", Samples,
     "the middle 99.8% of the values span under 16 steps. Not for fixed ranges, or tensors that "
     "are 90% zeros",
     "*the samples' range*, *clip the outliers*, *int16* or *float*"},
    {"high-error-op", Samples,
     "from clean inputs, an op or one slice of a concatenation has under 20 dB of SQNR, or an RMSE "
     "above 0.7 steps of 8 bits. Not for clipping that the next ops pass over",
     "*the samples' range*, *int16* or *float*"},
};

std::span<const CheckDescription> catalog() {
  return descriptions;
}

const CheckDescription &descriptionOf(std::string_view id) {
  const auto *found = std::ranges::find(descriptions, id, &CheckDescription::id);
  if (found == descriptions.end())
    throw std::logic_error("the catalog lacks the check " + std::string(id));
  return *found;
}

} // namespace quantlens::checks
