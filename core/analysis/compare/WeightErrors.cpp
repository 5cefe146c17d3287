#include "core/analysis/compare/WeightErrors.h"

#include "core/analysis/compare/ErrorSums.h"
#include "core/analysis/compare/RealValues.h"
#include "core/ir/OpLookup.h"

#include <cmath>

namespace quantlens::analysis {
using exec::Tensor;

namespace {

/// The reference's weights as they are once the op's input and result have their gains.
Tensor equalised(const Pair &pair, const exec::Op &op, const Tensor &weights, int axis,
                 exec::BufferPool &pool) {
  const auto input = llvm::find_if(op.inputs, [&](TensorId id) {
    return pair.quantized.isActivation(id) && holdsRealValues(pair.quantized.info(id));
  });
  const std::span<const float> after = pair.gains.of(op.outputs.front());
  const Tensor undone =
      input == op.inputs.end() ? weights : withoutGains(weights, pair.gains.of(*input), pool);
  if (axis != 0 || std::ssize(after) != weights.dim(0))
    return withGains(undone, after, pool);
  Tensor result = pool.allocate(ElementType::Float32, weights.shape());
  const int64_t taps = weights.count() / weights.dim(0);
  for (int64_t index = 0; index < weights.count(); ++index)
    result.writable()[index] = undone.data()[index] * after[index / taps];
  return result;
}

std::vector<ErrorSums> channelErrorsOf(const Tensor &wanted, const Tensor &got, int axis) {
  if (axis < 0)
    return {measureError(wanted.values(), got.values())};
  const exec::AxisSplit split(got.shape(), axis);
  std::vector<ErrorSums> channels(split.size);
  if (split.inner == 1) {
    measureError(wanted.values(), got.values(), {}, channels);
    return channels;
  }
  for (int64_t row = 0; row < split.outer * split.size; ++row)
    channels[row % split.size].merge(
        measureError(wanted.values().subspan(row * split.inner, split.inner),
                     got.values().subspan(row * split.inner, split.inner)));
  return channels;
}

snapshot::WeightError describe(llvm::ArrayRef<ErrorSums> channels, const quant::Params *params) {
  snapshot::WeightError error;
  ErrorSums total;
  const bool hasSteps =
      params && (params->scales.size() == 1 || params->scales.size() == channels.size());
  double squaredSteps = 0;
  for (const auto [index, channel] : llvm::enumerate(channels)) {
    total.merge(channel);
    error.channels.push_back({channel.range(), channel.sqnrDb()});
    if (hasSteps && channel.noise > 0)
      squaredSteps += channel.noise / std::pow(params->scales[index % params->scales.size()], 2);
  }
  error.figures = total.figures();
  if (hasSteps && total.count > 0)
    error.figures.rmseInSteps = std::sqrt(squaredSteps / total.count);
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

    snapshot::WeightError &error = errors.emplace_back(
        describe(channelErrorsOf(wanted, got, axis), pair.quantized.storedParamsOf(id)));
    error.name = printable(pair.quantized.info(pair.quantized.sourceOf(id)).name);
    error.role = isBias ? "bias" : isWeights ? "weights" : "constant";
    if (axis < 0)
      error.channels.clear();
  }
  return errors;
}

} // namespace quantlens::analysis
