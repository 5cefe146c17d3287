#include "core/analysis/compare/WeightErrors.h"

#include "core/analysis/compare/ErrorSums.h"
#include "core/analysis/compare/RealValues.h"
#include "core/ir/OpLookup.h"

#include <cmath>

namespace quantlens::analysis {
using exec::Tensor;

namespace {

/// For the weights in turn, the gain of the input channel that each multiplies.
std::vector<float> gainsByWeight(const Pair &pair, const exec::Op &op, TensorId input,
                                 const Tensor &weights) {
  const std::span<const float> gains = pair.gains.of(input);
  const int64_t channels = pair.quantized.channelsOf(input);
  const bool isDepthwise = op.name == "DEPTHWISE_CONV_2D";
  if (gains.empty() || channels == 0 || (!isDepthwise && op.name != "CONV_2D") ||
      weights.rank() != 4 || weights.dim(3) == channels)
    return {gains.begin(), gains.end()};
  const int64_t depth = weights.dim(3);
  std::vector<float> each(weights.count());
  for (int64_t index = 0; index < weights.count(); ++index) {
    const int64_t group = index * (channels / depth) / weights.count();
    const int64_t channel =
        isDepthwise ? index % depth * channels / depth : group * depth + index % depth;
    each[index] = gains[channel % gains.size()];
  }
  return each;
}

/// The reference's weights as they are once the op's input and result have their gains.
Tensor equalised(const Pair &pair, const exec::Op &op, const Tensor &weights, int axis,
                 exec::BufferPool &pool) {
  const auto input = llvm::find_if(op.inputs, [&](TensorId id) {
    return pair.quantized.isActivation(id) && holdsRealValues(pair.quantized.info(id));
  });
  const std::span<const float> after = pair.gains.of(op.outputs.front());
  const Tensor undone = input == op.inputs.end()
                            ? weights
                            : withoutGains(weights, gainsByWeight(pair, op, *input, weights), pool);
  if (axis != 0 || std::ssize(after) != weights.dim(0))
    return withGains(undone, after, pool);
  Tensor result = pool.allocate(ElementType::Float32, weights.shape());
  const int64_t taps = weights.count() / weights.dim(0);
  for (int64_t index = 0; index < weights.count(); ++index)
    result.writable()[index] = undone.data()[index] * after[index / taps];
  return result;
}

/// `channels` has one entry if there is no axis.
ErrorSums measureAlong(int axis, const Tensor &wanted, const Tensor &got, ChannelSums &channels) {
  if (axis < 0 || axis + 1 == static_cast<int>(got.rank()))
    return measureError(wanted.values(), got.values(), {}, &channels);
  const exec::AxisSplit split(got.shape(), axis);
  ErrorSums total;
  for (int64_t row = 0; row < split.outer * split.size; ++row) {
    const ErrorSums sums = measureError(wanted.values().subspan(row * split.inner, split.inner),
                                        got.values().subspan(row * split.inner, split.inner));
    total.merge(sums);
    channels.add(row % split.size, sums);
  }
  return total;
}

snapshot::WeightError errorOf(const Tensor &wanted, const Tensor &got, int axis,
                              const quant::Params *params) {
  ChannelSums channels(axis < 0 ? 1 : got.dim(axis));
  const ErrorSums total = measureAlong(axis, wanted, got, channels);
  snapshot::WeightError error;
  error.figures = total.figures();
  if (axis >= 0)
    error.channels = errorsOf(channels);
  if (params && (params->scales.size() == 1 || std::ssize(params->scales) == channels.size()) &&
      total.count > 0) {
    double squaredSteps = 0;
    for (const auto [index, noise] : llvm::enumerate(channels.noise))
      if (noise > 0)
        squaredSteps += noise / std::pow(params->scales[index % params->scales.size()], 2);
    error.figures.rmseInSteps = std::sqrt(squaredSteps / total.count);
  }
  return error;
}

} // namespace

std::vector<snapshot::WeightError> weightErrorsOf(const Pair &pair, size_t step) {
  const std::optional<Pairing::Step> &paired = pair.pairing.steps[step];
  if (!paired || !paired->hasSameConstants)
    return {};
  const exec::Op &op = pair.quantized.op(step);
  const exec::Op &other = pair.reference.op(paired->reference);
  const ir::OpFacts &facts = ir::factsOfBuiltin(op.name);
  exec::BufferPool pool;
  std::vector<snapshot::WeightError> errors;
  for (const auto [position, id, sameId] :
       llvm::enumerate(llvm::ArrayRef(op.inputs).take_front(other.inputs.size()),
                       llvm::ArrayRef(other.inputs).take_front(op.inputs.size()))) {
    const bool isSwapped = other.inputs.size() == 2 && pair.reference.isActivation(sameId);
    const TensorId otherId = isSwapped ? other.inputs[1 - position] : sameId;
    if (!pair.quantized.isConstant(id) || !pair.reference.isConstant(otherId))
      continue;
    const exec::TensorInfo &info = pair.quantized.info(id);
    const exec::TensorInfo &otherInfo = pair.reference.info(otherId);
    if (!holdsRealValues(info) || info.value.count() != otherInfo.value.count() ||
        info.value.count() == 0)
      continue;

    const bool isBias = facts.bias && facts.bias.operand == position;
    const bool isWeights = ir::contains(facts.weights, position);
    const int wantedAxis = isBias ? 0 : isWeights ? facts.weightAxis : -1;
    const int axis = wantedAxis < static_cast<int>(info.value.rank()) ? wantedAxis : -1;
    const Tensor got = realValuesOf(info.value, info, pool);
    Tensor wanted = realValuesOf(otherInfo.value, otherInfo, pool);
    if (isWeights || op.name == "MUL")
      wanted = equalised(pair, op, wanted, axis, pool);
    else if (isBias || op.name == "ADD" || op.name == "SUB")
      wanted = withGains(wanted, pair.gains.of(op.outputs.front()), pool);

    snapshot::WeightError &error =
        errors.emplace_back(errorOf(wanted, got, axis, pair.quantized.storedParamsOf(id)));
    error.name = printable(pair.quantized.info(pair.quantized.sourceOf(id)).name);
    error.role = isBias ? "bias" : isWeights ? "weights" : "constant";
  }
  return errors;
}

} // namespace quantlens::analysis
