#include "core/analysis/compare/Gains.h"

#include "core/analysis/compare/RealValues.h"
#include "core/exec/simd/Simd.h"
#include "core/ir/OpLookup.h"

#include <llvm/ADT/IntEqClasses.h>

#include <cmath>

namespace quantlens::analysis {
using exec::Op;
using exec::Tensor;
using Factors = std::vector<float>;

namespace {

/// What an op does with the gains of its operands.
enum class Role : uint8_t {
  /// Its results would change.
  Blocks,
  /// Each output channel has weights for all input channels, or for one.
  Dense,
  Depthwise,
  Passes,
  Multiplies,
};

Role roleOf(const Network &network, const Op &op) {
  // Beside the ops that only move or pick values.
  static constexpr std::string_view passing[] = {
      "ABS", "ADD", "BATCH_MATMUL", "LEAKY_RELU", "MEAN", "PRELU", "RELU", "RELU6", "SUB", "SUM"};
  if (op.outputs.empty() || op.inputs.empty())
    return Role::Blocks;
  const bool hasWeights = op.inputs.size() > 1 && network.isConstant(op.inputs[1]);
  if (hasWeights &&
      (op.name == "CONV_2D" || op.name == "FULLY_CONNECTED" || op.name == "TRANSPOSE_CONV"))
    return Role::Dense;
  if (hasWeights && op.name == "DEPTHWISE_CONV_2D")
    return Role::Depthwise;
  if (op.name == "MUL")
    return Role::Multiplies;
  const bool passes = ir::factsOfBuiltin(op.name).sameScale || llvm::is_contained(passing, op.name);
  return passes ? Role::Passes : Role::Blocks;
}

/// For a channel of zeros, which any gain fits.
constexpr float anyGain = 0;

float factorAt(const Factors &factors, int64_t index) {
  const float factor = factors.empty() ? 1 : factors[index % std::ssize(factors)];
  return factor == anyGain ? 1 : factor;
}

/// Our weights against the reference's, given the gains of the op's input.
struct Fit {
  /// The gains of the result that explain them best.
  Factors gains;
  /// The share of the weights' power that is not explained, if the result has those gains or none.
  double withOwnGains = 0;
  double withNoGains = 0;
};

/// Weights this much smaller than their channel's bias are lost in rounding.
constexpr double negligibleWeights = 1e-3;

/// Of one op and its counterpart.
struct Constants {
  Tensor ours;
  Tensor theirs;
};

Fit fitWeights(const Constants &weights, const Constants &bias, const Factors &inputGains,
               Role role, int64_t inputChannels) {
  const auto &[ours, theirs] = weights;
  const bool isDense = role == Role::Dense;
  const int64_t channels = isDense ? ours.dim(0) : ours.shape().back();
  const int64_t taps = ours.count() / channels;
  const int64_t multiplier = std::max<int64_t>(channels / std::max<int64_t>(inputChannels, 1), 1);
  Fit fit{Factors(channels, 1)};
  Factors tapGains(isDense ? taps : 0);
  // A grouped convolution's filter reads only the input channels of its group.
  const int64_t depth = ours.shape().back();
  const bool isGrouped = isDense && ours.rank() == 4 && inputChannels > depth;
  const int64_t perGroup =
      isGrouped ? std::max<int64_t>(channels * depth / inputChannels, 1) : channels;
  for (int64_t channel = 0; channel < channels; ++channel) {
    for (int64_t tap = 0; channel % perGroup == 0 && tap < std::ssize(tapGains); ++tap)
      tapGains[tap] =
          factorAt(inputGains, isGrouped ? channel / perGroup * depth + tap % depth : tap);
    double ownPower = 0;
    double product = 0;
    double power = 0;
    const float channelGain = isDense ? 1 : factorAt(inputGains, channel / multiplier);
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t index = isDense ? channel * taps + tap : tap * channels + channel;
      const double own = ours.data()[index] * (isDense ? tapGains[tap] : channelGain);
      const double wanted = theirs.data()[index];
      ownPower += own * own;
      product += own * wanted;
      power += wanted * wanted;
    }
    if (bias.ours.count() == channels && bias.theirs.count() == channels) {
      // A dead channel is its bias and nothing else.
      const float wanted = bias.theirs.data()[channel];
      const float gain = bias.ours.data()[channel] / wanted;
      if (std::sqrt(power) < negligibleWeights * std::abs(wanted)) {
        fit.gains[channel] = gain > 0 && std::isfinite(gain) ? gain : 1;
        continue;
      }
    }
    if (!(product > 0) || !std::isfinite(ownPower + power))
      continue;
    fit.gains[channel] = static_cast<float>(product / power);
    fit.withOwnGains += 1 - product * product / (ownPower * power);
    fit.withNoGains += (ownPower - 2 * product + power) / std::max(ownPower, power);
  }
  return fit;
}

/// Tensors whose gains follow from one another form a group. The weights that end a group vote on
/// whether its gains are real.
class GainFinder {
public:
  GainFinder(const Network &reference, const Network &quantized, const Pairing &pairing)
      : reference_(reference), quantized_(quantized), pairing_(pairing),
        canHaveGains_(quantized.tensorCount()), groups_(quantized.tensorCount()) {}

  std::unordered_map<TensorId, Factors> run() {
    findFreeTensors();
    propagate(true);
    std::unordered_map<unsigned, Vote> byGroup;
    for (const auto &[source, vote] : votes_) {
      Vote &total = byGroup[groups_.findLeader(source)];
      total = {total.unexplainedWith + vote.unexplainedWith,
               total.unexplainedWithout + vote.unexplainedWithout};
    }
    for (size_t source = 0; source < canHaveGains_.size(); ++source) {
      const auto vote = byGroup.find(groups_.findLeader(source));
      if (vote == byGroup.end() || !vote->second.isConvincing())
        canHaveGains_[source] = false;
    }
    gains_.clear();
    if (llvm::is_contained(canHaveGains_, true))
      propagate(false);
    for (auto &[source, gains] : gains_)
      std::ranges::replace(gains, anyGain, 1);
    return std::move(gains_);
  }

private:
  struct Vote {
    double unexplainedWith = 0;
    double unexplainedWithout = 0;

    bool isConvincing() const { return unexplainedWithout > 1.25 * unexplainedWith + 1e-6; }
  };

  void findFreeTensors() {
    for (size_t step = quantized_.stepCount(); step-- > 0;) {
      if (!quantized_.computes(step) || roleOf(quantized_, quantized_.op(step)) == Role::Blocks)
        continue;
      const auto takesGains = [&](size_t reader) {
        const Op &op = quantized_.op(reader);
        const Role role = roleOf(quantized_, op);
        return role == Role::Dense || role == Role::Depthwise ||
               (role == Role::Multiplies && constantOf(quantized_, op)) ||
               (role != Role::Blocks &&
                llvm::any_of(op.outputs, [&](TensorId id) -> bool { return canHaveGains_[id]; }));
      };
      for (const TensorId source : quantized_.op(step).outputs)
        canHaveGains_[source] = !quantized_.isReadOutside(source) &&
                                llvm::all_of(quantized_.readersOf(source), takesGains);
    }
  }

  static std::optional<TensorId> constantOf(const Network &network, const Op &op) {
    const auto found = llvm::find_if(op.inputs, [&](TensorId id) {
      return network.isConstant(id) && holdsRealValues(network.info(id));
    });
    return found == op.inputs.end() ? std::nullopt : std::optional(*found);
  }

  Tensor biasOf(const Network &network, const Op &op) {
    const ir::OpFacts::Bias &port = ir::factsOfBuiltin(op.name).bias;
    if (!port || port.operand >= op.inputs.size() || !network.isConstant(op.inputs[port.operand]))
      return {};
    const exec::TensorInfo &info = network.info(op.inputs[port.operand]);
    return realValuesOf(info.value, info, pool_);
  }

  void propagate(bool votes) {
    for (size_t step = 0; step < quantized_.stepCount(); ++step) {
      const Op &op = quantized_.op(step);
      const Role role = roleOf(quantized_, op);
      if (!quantized_.computes(step) || role == Role::Blocks)
        continue;
      std::vector<TensorId> sources;
      for (const TensorId id : op.inputs)
        if (quantized_.isActivation(id) && holdsRealValues(quantized_.info(id)))
          sources.push_back(quantized_.sourceOf(id));
      if (sources.empty())
        continue;
      const bool hasWeights = role == Role::Dense || role == Role::Depthwise ||
                              (role == Role::Multiplies && constantOf(quantized_, op));
      for (const auto [position, result] : llvm::enumerate(op.outputs)) {
        Factors gains = hasWeights ? throughWeights(step, role, sources.front(), votes)
                                   : combined(op, position, role, sources);
        if (!canHaveGains_[result] || gains.empty())
          continue;
        gains_[result] = std::move(gains);
        for (const TensorId source : sources)
          if (role != Role::Dense && gains_.contains(source))
            groups_.join(source, result);
      }
    }
  }

  const Factors &gainsOf(TensorId source) const {
    static const Factors none;
    const auto found = gains_.find(source);
    return found == gains_.end() ? none : found->second;
  }

  Factors throughWeights(size_t step, Role role, TensorId input, bool votes) {
    const Op &op = quantized_.op(step);
    const bool isFree = canHaveGains_[op.outputs.front()];
    const std::optional<Pairing::Step> &paired = pairing_.steps[step];
    const Factors &inputGains = gainsOf(input);
    if (!paired || !paired->hasSameConstants || (!isFree && inputGains.empty()))
      return {};
    const std::optional<TensorId> ourId = constantOf(quantized_, op);
    const std::optional<TensorId> theirId =
        constantOf(reference_, reference_.op(paired->reference));
    if (!ourId || !theirId)
      return {};
    const exec::TensorInfo &ourInfo = quantized_.info(*ourId);
    const exec::TensorInfo &theirInfo = reference_.info(*theirId);
    if (ourInfo.value.shape() != theirInfo.value.shape() || ourInfo.value.count() < 2)
      return {};
    const Constants weights{realValuesOf(ourInfo.value, ourInfo, pool_),
                            realValuesOf(theirInfo.value, theirInfo, pool_)};
    const Constants bias{biasOf(quantized_, op),
                         biasOf(reference_, reference_.op(paired->reference))};
    const int64_t channels = quantized_.channelsOf(input);
    const Fit fit = fitWeights(weights, bias, inputGains, role, channels);
    if (votes && !inputGains.empty() && (role == Role::Dense || !isFree)) {
      const Fit plain = fitWeights(weights, bias, {}, role, channels);
      votes_.emplace_back(input, isFree ? Vote{fit.withOwnGains, plain.withOwnGains}
                                        : Vote{fit.withNoGains, plain.withNoGains});
    }
    return fit.gains;
  }

  Factors combined(const Op &op, size_t position, Role role,
                   llvm::ArrayRef<TensorId> sources) const {
    if (op.name == "BATCH_MATMUL")
      sources = sources.take_back();
    const auto first = llvm::find_if(sources, [&](TensorId id) { return gains_.contains(id); });
    if (first == sources.end())
      return {};
    if (quantized_.channelsOf(*first) != quantized_.channelsOf(op.outputs[position]))
      if (Factors moved = withChannelsMoved(op, position, *first); !moved.empty())
        return moved;
    Factors gains = gainsOf(*first);
    for (const TensorId other : llvm::make_range(first + 1, sources.end())) {
      for (const auto [channel, gain] : llvm::enumerate(gains)) {
        const float factor = factorAt(gainsOf(other), static_cast<int64_t>(channel));
        gain = role == Role::Multiplies ? gain * factor : gain == anyGain ? factor : gain;
      }
    }
    return gains;
  }

  /// Empty for an op that, like a reshape, keeps the order in which channels take turns.
  Factors withChannelsMoved(const Op &op, size_t position, TensorId source) const {
    Factors gains;
    const auto append = [&](TensorId id, int64_t begin, int64_t count) {
      for (int64_t channel = begin; channel < begin + count; ++channel)
        gains.push_back(factorAt(gainsOf(quantized_.sourceOf(id)), channel));
    };
    const int64_t channels = quantized_.channelsOf(op.outputs[position]);
    if (op.name == "CONCATENATION") {
      for (const TensorId id : op.inputs)
        append(id, 0, quantized_.channelsOf(id));
    } else if (op.name == "SPLIT" || op.name == "SPLIT_V") {
      int64_t begin = 0;
      for (const TensorId earlier : llvm::ArrayRef(op.outputs).take_front(position))
        begin += quantized_.channelsOf(earlier);
      append(source, begin, channels);
    } else if (op.name == "PAD" && quantized_.isConstant(op.inputs[1])) {
      const exec::Shape paddings = quantized_.info(op.inputs[1]).value.integers();
      const int64_t before = paddings.size() < 2 ? 0 : paddings[paddings.size() - 2];
      gains.assign(std::clamp<int64_t>(before, 0, channels), anyGain);
      append(source, 0, quantized_.channelsOf(source));
      gains.resize(channels, anyGain);
    }
    return gains;
  }

  const Network &reference_;
  const Network &quantized_;
  const Pairing &pairing_;
  std::vector<bool> canHaveGains_;
  llvm::IntEqClasses groups_;
  std::vector<std::pair<TensorId, Vote>> votes_;
  std::unordered_map<TensorId, Factors> gains_;
  exec::BufferPool pool_;
};

Tensor combined(exec::simd::Binary function, const Tensor &values, std::span<const float> gains,
                exec::BufferPool &pool) {
  const int64_t period = std::ssize(gains);
  if (period == 0 || values.type() != ElementType::Float32 || values.count() % period != 0)
    return values;
  Tensor result = pool.allocate(ElementType::Float32, values.shape());
  const exec::Plane plane{
      values.count() / period, period, {{{0, period, 1}, {0, 0, 1}, {0, period, 1}}}};
  exec::simd::combine(function, plane, values.data(), gains.data(), result.writable());
  return result;
}

} // namespace

Gains::Gains(const Network &reference, const Network &quantized, const Pairing &pairing)
    : quantized_(quantized), bySource_(GainFinder(reference, quantized, pairing).run()) {}

std::span<const float> Gains::of(TensorId id) const {
  const auto found = bySource_.find(quantized_.sourceOf(id));
  return found == bySource_.end() ? std::span<const float>() : found->second;
}

Tensor withGains(const Tensor &values, std::span<const float> gains, exec::BufferPool &pool) {
  return combined(exec::simd::Binary::Multiply, values, gains, pool);
}

Tensor withoutGains(const Tensor &values, std::span<const float> gains, exec::BufferPool &pool) {
  return combined(exec::simd::Binary::Divide, values, gains, pool);
}

} // namespace quantlens::analysis
