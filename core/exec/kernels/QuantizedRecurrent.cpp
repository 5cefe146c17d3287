#include "core/exec/FixedFunctions.h"
#include "core/exec/Quantization.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/Sequences.h"
#include "core/exec/simd/Products.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <array>
#include <numeric>

// Scales are combined in float32 or in double exactly where the runtime does so.
namespace quantlens::exec {
namespace {

using Vector = std::vector<int32_t>;

constexpr Bounds int8Bounds{INT8_MIN, INT8_MAX};
constexpr Bounds int16Bounds{INT16_MIN, INT16_MAX};

/// Zeros for an operand that is left out.
Vector valuesOf(const Tensor &tensor, int64_t count, std::string_view role) {
  if (!tensor)
    return Vector(count);
  const Shape values = tensor.integers(count, role);
  return {values.begin(), values.end()};
}

/// `start` + weights x (vector - zeroPoint)
Vector productOf(const Tensor &weights, std::span<const int8_t> vector, int32_t zeroPoint,
                 Vector start) {
  requireMatrix(weights, std::ssize(start), std::ssize(vector));
  simd::addProduct(weights.data<int8_t>(), vector, zeroPoint, start);
  return start;
}

float scaleOf(const Call &call, size_t operand) {
  return call.input(operand) ? affineOf(call.inputInfo(operand)).scale : 1;
}

/// A limit of 0, or of less than one step, means none.
Bounds clipped(Bounds bounds, float limit, float scale) {
  const int32_t steps = limit > 0 ? bounds.clampReal(limit / scale) : 0;
  return steps > 0 ? Bounds{-steps, steps} : bounds;
}

/// A function of a 16-bit number, from a table that is filled on first use.
template <auto Function, int IntegerBits>
int32_t tabulated(int32_t value) {
  static const std::vector<int16_t> table = [] {
    std::vector<int16_t> results(1 << 16);
    for (const auto [bits, result] : llvm::enumerate(results))
      result =
          Function(gemmlowp::FixedPoint<int16_t, IntegerBits>::FromRaw(static_cast<int16_t>(bits)))
              .raw();
    return results;
  }();
  return table[static_cast<uint16_t>(value)];
}

/// From 16 bits, of which `IntegerBits` are before the point, to 15 bits after it.
template <int IntegerBits>
constexpr auto tanhOf = tabulated<gemmlowp::tanh<int16_t, IntegerBits>, IntegerBits>;
constexpr std::array tanhByIntegerBits{tanhOf<0>, tanhOf<1>, tanhOf<2>, tanhOf<3>,
                                       tanhOf<4>, tanhOf<5>, tanhOf<6>};

/// A gate's sums have this many bits before the point.
constexpr int gateBits = 3;

constexpr auto logisticOf = tabulated<gemmlowp::logistic<int16_t, gateBits>, gateBits>;

/// One gate of an LSTM: from the input and the states to values with 15 bits after the point.
class LstmGate {
public:
  LstmGate(const Call &call, LstmOperands::Gate which, int cellExponent)
      : call_(call), which_(which), cellCount_(at.cellCount(call)),
        bias_(valuesOf(call.input(at.bias(which)), cellCount_, "a bias")),
        isNormalized_(call.input(at.norm(LstmOperands::Forget))) {
    const float sumScale =
        isNormalized_ ? affineOf(call.intermediates()[which]).scale : 1.0F / (1 << (15 - gateBits));
    fromInput_ =
        toRuntimeFixedPoint(scaleOf(call, at.inputWeights(which)) * scaleOf(call, 0) / sumScale);
    fromOutput_ = toRuntimeFixedPoint(scaleOf(call, at.recurrentWeights(which)) *
                                      scaleOf(call, at.outputState()) / sumScale);
    if (const Tensor &peephole = call.input(at.peephole(which))) {
      peephole_ = valuesOf(peephole, cellCount_, "a weight vector");
      // The runtime takes it to be as long as the output, which a projection shortens.
      peephole_.resize(std::min(cellCount_, at.width(call)));
      fromCell_ = toRuntimeFixedPoint(static_cast<float>(
          std::ldexp(double{scaleOf(call, at.peephole(which))}, cellExponent) / sumScale));
    }
    if (isNormalized_)
      norm_ = valuesOf(call.input(at.norm(which)), cellCount_, "a weight vector");
  }

  Vector operator()(std::span<const int8_t> input, std::span<const int8_t> output,
                    std::span<const int16_t> cells) const {
    Vector sums = productOf(call_.input(at.inputWeights(which_)), input, zeroPointOf(0),
                            isNormalized_ ? Vector(cellCount_) : bias_);
    const Vector recurrent = productOf(call_.input(at.recurrentWeights(which_)), output,
                                       zeroPointOf(at.outputState()), Vector(cellCount_));
    for (const auto [sum, more] : llvm::zip_equal(sums, recurrent))
      sum = int16Bounds.clamp(int16Bounds.clamp(rescale(sum, fromInput_)) +
                              rescale(more, fromOutput_));
    for (const auto [sum, weight, cell] : llvm::zip(sums, peephole_, cells))
      sum = int16Bounds.clamp(sum + rescale(weight * cell, fromCell_));
    if (isNormalized_ && cellCount_ > 0)
      normalize(sums);
    std::ranges::transform(sums, sums.begin(),
                           which_ == LstmOperands::Candidate ? tanhOf<gateBits> : logisticOf);
    return sums;
  }

private:
  static constexpr LstmOperands at{};

  int32_t zeroPointOf(size_t operand) const { return affineOf(call_.inputInfo(operand)).zeroPoint; }

  /// To a mean of 0 and a variance of 1, with ten more bits of precision; then weights and bias.
  void normalize(Vector &sums) const {
    constexpr int64_t fine = 1 << 10;
    const int64_t mean = std::accumulate(sums.begin(), sums.end(), int64_t{0}) * fine / cellCount_;
    const int64_t squares = std::inner_product(sums.begin(), sums.end(), sums.begin(), int64_t{0});
    const float scale = scaleOf(call_, at.norm(which_));
    auto variance =
        static_cast<int32_t>((squares * (fine * fine / cellCount_) - mean * mean) / (fine * fine));
    if (variance < 1)
      variance = Bounds{.low = 1}.clampReal(10000 * scale);
    const Multiplier inverseDeviation = inverseSquareRootOf(variance);
    Multiplier toGate = toRuntimeFixedPoint(scale);
    toGate.exponent += 15 - gateBits;

    for (const auto [sum, weight, bias] : llvm::zip_equal(sums, norm_, bias_)) {
      const int32_t standard = rescale(static_cast<int32_t>(sum * fine - mean), inverseDeviation);
      sum = int16Bounds.clamp(rescale(shiftRounding(standard * weight + bias, 10), toGate));
    }
  }

  const Call &call_;
  LstmOperands::Gate which_;
  int64_t cellCount_;
  Vector bias_;
  bool isNormalized_;
  Vector peephole_;
  Vector norm_;
  Multiplier fromInput_;
  Multiplier fromOutput_;
  Multiplier fromCell_;
};

/// Its activation is always tanh, whatever the option says.
class LstmCell {
public:
  LstmCell(Call &call, int64_t batch)
      : call_(call), cellExponent_(cellExponentOf(call)),
        outputs_(call, at.outputState(), batch, width()),
        cells_(call, at.cellState(), batch, at.cellCount(call)) {
    if (call.intermediates().size() != gates_.size() + 1)
      fail("it has {0}, but its kernel needs 5",
           formatCount(call.intermediates().size(), "intermediate tensor"));
    for (const LstmOperands::Gate which : {Input, Forget, Candidate, Output})
      if (which != Input || !at.isCoupled(call))
        gates_[which].emplace(call, which, cellExponent_);

    hidden_ = affineOf(call.intermediates().back());
    toHidden_ = toRuntimeFixedPoint(static_cast<float>(0x1p-30 / hidden_.scale));
    toOutput_ = toRuntimeFixedPoint(scaleOf(call, at.projection()) * hidden_.scale /
                                    scaleOf(call, at.outputState()));
    cellBounds_ =
        clipped(int16Bounds, call.options().real("cell_clip"), scaleOf(call, at.cellState()));
    outputBounds_ =
        clipped(int8Bounds, call.options().real("proj_clip"), affineOf(call.outputInfo()).scale);
    projectionBias_ = valuesOf(call.input(at.projectionBias()), width(), "a bias");
  }

  int64_t width() const { return at.width(call_); }

  std::span<const int8_t> step(int64_t sequence, std::span<const int8_t> input) {
    const std::span<int8_t> output = outputs_[sequence];
    const std::span<int16_t> cells = cells_[sequence];
    const auto gate = [&](LstmOperands::Gate which) {
      return gates_[which] ? (*gates_[which])(input, output, cells) : Vector();
    };
    const Vector forget = gate(Forget);
    const Vector admit = gate(Input);
    const Vector candidate = gate(Candidate);
    for (const auto [i, cell] : llvm::enumerate(cells)) {
      const int32_t share = admit.empty() ? INT16_MAX - forget[i] : admit[i];
      const auto kept = static_cast<int16_t>(shiftRounding(forget[i] * cell, 15));
      const auto added =
          static_cast<int16_t>(shiftRounding(share * candidate[i], 30 + cellExponent_));
      cell = static_cast<int16_t>(cellBounds_.clamp(kept + added));
    }

    const Tensor &projection = call_.input(at.projection());
    // Before a projection the runtime negates the zero point, which shifts what is clipped.
    const int32_t zeroPoint = projection ? -hidden_.zeroPoint : hidden_.zeroPoint;
    const Vector emit = gate(Output);
    std::vector<int8_t> hidden(cells.size());
    for (const auto [value, share, cell] : llvm::zip_equal(hidden, emit, cells)) {
      const int32_t product = share * tanhByIntegerBits[15 + cellExponent_](cell);
      value = static_cast<int8_t>(int8Bounds.clamp(rescale(product, toHidden_) + zeroPoint));
    }
    if (!projection) {
      std::ranges::copy(hidden, output.begin());
      return output;
    }
    const int32_t outputZeroPoint = affineOf(call_.inputInfo(at.outputState())).zeroPoint;
    std::ranges::transform(productOf(projection, hidden, zeroPoint, projectionBias_),
                           output.begin(), [&](int32_t sum) {
                             return static_cast<int8_t>(
                                 outputBounds_.clamp(rescale(sum, toOutput_) + outputZeroPoint));
                           });
    return output;
  }

private:
  using enum LstmOperands::Gate;
  static constexpr LstmOperands at{};

  static int cellExponentOf(const Call &call) {
    const float scale = scaleOf(call, at.cellState());
    const std::optional<int> exponent = powerOfTwoIn(scale);
    if (!exponent || *exponent < -15 || *exponent > -9)
      fail("its cell state has the scale {0:e}, but needs a power of two from 2^-15 to 2^-9",
           scale);
    return *exponent;
  }

  const Call &call_;
  int cellExponent_;
  StateRows<int8_t> outputs_;
  StateRows<int16_t> cells_;
  std::array<std::optional<LstmGate>, 4> gates_;
  /// What the cells give out, before any projection.
  Affine hidden_;
  Multiplier toHidden_;
  Multiplier toOutput_;
  Bounds cellBounds_;
  Bounds outputBounds_;
  Vector projectionBias_;
};

/// Like the runtime, it leaves its activation to the range of its output.
template <typename State>
class SvdfCell {
public:
  SvdfCell(Call &call, int64_t batch)
      : call_(call), shape_(call), state_(call, 4, batch, shape_.filters * shape_.memory),
        bias_(valuesOf(call.input(3), width(), "its bias")) {}

  int64_t width() const { return shape_.width(); }

  std::vector<int8_t> step(int64_t sequence, std::span<const int8_t> input) {
    const Affine given = affineOf(call_.inputInfo(0));
    const Affine held = affineOf(call_.inputInfo(4));
    const Affine result = affineOf(call_.outputInfo());
    const Multiplier toState = toRuntimeFixedPoint(given.scale * scaleOf(call_, 1) / held.scale);
    const Multiplier toOutput = toRuntimeFixedPoint(held.scale * scaleOf(call_, 2) / result.scale);
    const int32_t zeroPoint = sizeof(State) == 1 ? held.zeroPoint : 0;
    const Bounds bounds = boundsOf(call_.inputInfo(4).type);

    const Vector responses =
        productOf(call_.input(1), input, given.zeroPoint, Vector(shape_.filters));
    Vector sums = bias_;
    const auto *weight = call_.input(2).data<State>();
    for (int64_t filter = 0; filter < shape_.filters; ++filter) {
      const auto response =
          static_cast<State>(bounds.clamp(rescale(responses[filter], toState) + zeroPoint));
      for (const State past : shape_.remember(state_[sequence], filter, response))
        sums[filter / shape_.rank] += *weight++ * (past - zeroPoint);
    }
    std::vector<int8_t> output(sums.size());
    std::ranges::transform(sums, output.begin(), [&](int32_t sum) {
      return static_cast<int8_t>(int8Bounds.clamp(rescale(sum, toOutput) + result.zeroPoint));
    });
    return output;
  }

private:
  const Call &call_;
  SvdfShape shape_;
  StateRows<State> state_;
  Vector bias_;
};

template <typename State>
void svdf(Call &call) {
  const Sequences<int8_t> sequences(call.input(), /*isTimeMajor=*/true);
  call.setOutput(sequences.run(call, SvdfCell<State>(call, sequences.batch)));
}

template <bool IsAlwaysTimeMajor>
void lstm(Call &call) {
  const Sequences<int8_t> sequences(call.input(),
                                    IsAlwaysTimeMajor || call.options().flag("time_major"));
  call.setOutput(sequences.run(call, LstmCell(call, sequences.batch)));
}

constexpr std::string_view lstmSignature =
    "c  c? c c c  c? c c c  s? s? s?  i? i i i  c? i?  c s  s? s? s? s? -> c";

} // namespace

std::span<const Kernel> quantizedRecurrentKernels() {
  static constexpr Kernel kernels[] = {
      {"LSTM", lstmSignature, lstm<true>, stateful},
      {"SVDF", "c c s i? s -> c", svdf<int16_t>, stateful},
      // Only the runtime for microcontrollers has this one.
      {"SVDF", "c c c i? c -> c", svdf<int8_t>, stateful},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", lstmSignature, lstm<false>, stateful},
  };
  return kernels;
}

} // namespace quantlens::exec
