#include "core/exec/Quantization.h"
#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/IntegerLayer.h"
#include "core/exec/kernels/Sequences.h"
#include "core/exec/kernels/Weights.h"
#include "core/exec/simd/Products.h"

#include <cmath>

namespace quantlens::exec {
namespace {

using Vector = std::vector<float>;

void activate(const Options &options, Vector &values) {
  if (options.text("fused_activation_function") == "TANH")
    simd::map(simd::Unary::Tanh, values.data(), values.data(), std::ssize(values));
  else
    simd::clamp(activationOf(options), values.data(), values.data(), std::ssize(values));
}

/// A limit of 0 means none.
void clip(float limit, Vector &values) {
  if (limit > 0)
    simd::clamp({-limit, limit}, values.data(), values.data(), std::ssize(values));
}

Vector biasOrZeros(const Tensor &bias, int64_t count) {
  const float *values = biasOf(bias, count);
  return values ? Vector(values, values + count) : Vector(count);
}

/// The values of float weights, or the real values of a hybrid op's. Its kernels take any byte to
/// be an int8, with one scale and no zero point.
Vector realWeights(const Call &call, size_t operand) {
  const Tensor &weights = call.input(operand);
  if (weights.type() == ElementType::Float32)
    return {weights.values().begin(), weights.values().end()};
  const Affine affine{affineOf(call.inputInfo(operand)).scale};
  Vector values(weights.count());
  std::ranges::transform(weights.values<int8_t>(), values.begin(),
                         [&](int8_t stored) { return affine.dequantize(stored); });
  return values;
}

/// With quantized weights, the vector is quantized too.
void addProduct(const Call &call, size_t operand, std::span<const float> vector, Vector &sums) {
  const Tensor &weights = call.input(operand);
  requireMatrix(weights, std::ssize(sums), std::ssize(vector));
  if (weights.type() == ElementType::Float32)
    return simd::addProduct(weights.data(), vector.data(), sums.data(), std::ssize(sums),
                            std::ssize(vector));
  std::vector<int8_t> stored(vector.size());
  const Affine affine =
      quantizeByOwnRange(vector, call.options().flag("asymmetric_quantize_inputs"), stored.data());
  std::vector<int32_t> products(sums.size());
  simd::addProduct(weights.data<int8_t>(), stored, affine.zeroPoint, products);
  const float scale = affine.scale * affineOf(call.inputInfo(operand)).scale;
  for (const auto [sum, product] : llvm::zip_equal(sums, products))
    sum += scale * static_cast<float>(product);
}

/// Its operands, from `first` on: input weights, recurrent weights, bias and state.
class RnnCell {
public:
  RnnCell(Call &call, size_t first, int64_t batch)
      : call_(call), first_(first), state_(call, first + 3, batch, width()) {}

  int64_t width() const { return sizeOf(call_.input(first_), 0); }

  Vector step(int64_t sequence, std::span<const float> input) {
    Vector output = biasOrZeros(call_.input(first_ + 2), width());
    addProduct(call_, first_, input, output);
    addProduct(call_, first_ + 1, state_[sequence], output);
    activate(call_.options(), output);
    std::ranges::copy(output, state_[sequence].begin());
    return output;
  }

private:
  const Call &call_;
  size_t first_;
  StateRows<float> state_;
};

class LstmCell {
public:
  LstmCell(Call &call, LstmOperands at, int64_t batch)
      : call_(call), at_(at), cellCount_(at.cellCount(call)),
        outputs_(call, at.outputState(), batch, width()),
        cells_(call, at.cellState(), batch, cellCount_) {}

  int64_t width() const { return at_.width(call_); }

  Vector step(int64_t sequence, std::span<const float> input) {
    const Vector forget = gate(Forget, sequence, input);
    const bool isCoupled = at_.isCoupled(call_);
    const Vector admit = isCoupled ? Vector() : gate(Input, sequence, input);
    Vector values = gate(Candidate, sequence, input);
    for (int64_t i = 0; i < cellCount_; ++i)
      values[i] =
          cells_[sequence][i] * forget[i] + values[i] * (isCoupled ? 1 - forget[i] : admit[i]);
    clip(call_.options().real("cell_clip"), values);
    std::ranges::copy(values, cells_[sequence].begin());

    activate(call_.options(), values);
    std::ranges::transform(values, gate(Output, sequence, input), values.begin(),
                           std::multiplies());
    if (call_.input(at_.projection())) {
      Vector projected = biasOrZeros(call_.input(at_.projectionBias()), width());
      addProduct(call_, at_.projection(), values, projected);
      clip(call_.options().real("proj_clip"), projected);
      values = std::move(projected);
    }
    std::ranges::copy(values, outputs_[sequence].begin());
    return values;
  }

private:
  using enum LstmOperands::Gate;

  Vector gate(LstmOperands::Gate which, int64_t sequence, std::span<const float> input) {
    Vector sums(cellCount_);
    addProduct(call_, at_.inputWeights(which), input, sums);
    const size_t recurrent = at_.recurrentWeights(which);
    if (call_.input(recurrent).rank() == 1)
      addScaled(recurrent, outputs_[sequence], sums);
    else
      addProduct(call_, recurrent, outputs_[sequence], sums);
    if (call_.input(at_.peephole(which)))
      addScaled(at_.peephole(which), cells_[sequence], sums);

    Vector values = biasOrZeros(call_.input(at_.bias(which)), cellCount_);
    if (call_.input(at_.norm(which)))
      addScaled(at_.norm(which), standardized(std::move(sums)), values);
    else
      std::ranges::transform(values, sums, values.begin(), std::plus());
    if (which == Candidate)
      activate(call_.options(), values);
    else
      simd::map(simd::Unary::Logistic, values.data(), values.data(), cellCount_);
    return values;
  }

  void addScaled(size_t operand, std::span<const float> values, Vector &sums) const {
    requireCount(call_.input(operand), std::ssize(sums), "a weight vector");
    requireCount(call_.input(operand), std::ssize(values), "a weight vector");
    const Vector factors = realWeights(call_, operand);
    for (size_t i = 0; i < sums.size(); ++i)
      sums[i] += factors[i] * values[i];
  }

  static Vector standardized(Vector values) {
    const auto count = static_cast<float>(values.size());
    const float mean = simd::sumOf(values) / count;
    float variance = 0;
    for (float &value : values) {
      value -= mean;
      variance += value * value / count;
    }
    for (float &value : values)
      value /= std::sqrt(variance + 1e-8F);
    return values;
  }

  const Call &call_;
  LstmOperands at_;
  int64_t cellCount_;
  StateRows<float> outputs_;
  StateRows<float> cells_;
};

class SvdfCell {
public:
  SvdfCell(Call &call, int64_t batch)
      : call_(call), shape_(call), timeWeights_(realWeights(call, 2)),
        state_(call, 4, batch, shape_.filters * shape_.memory) {}

  int64_t width() const { return shape_.width(); }

  Vector step(int64_t sequence, std::span<const float> input) {
    Vector responses(shape_.filters);
    addProduct(call_, 1, input, responses);
    Vector output = biasOrZeros(call_.input(3), width());
    for (int64_t filter = 0; filter < shape_.filters; ++filter)
      simd::addProduct(&timeWeights_[filter * shape_.memory],
                       shape_.remember(state_[sequence], filter, responses[filter]).data(),
                       &output[filter / shape_.rank], 1, shape_.memory);
    activate(call_.options(), output);
    return output;
  }

private:
  const Call &call_;
  SvdfShape shape_;
  Vector timeWeights_;
  StateRows<float> state_;
};

void svdf(Call &call) {
  const Sequences<float> sequences(call.input(), /*isTimeMajor=*/true);
  call.setOutput(sequences.run(call, SvdfCell(call, sequences.batch)));
}

void rnn(Call &call) {
  const Sequences<float> sequences(call.input(), call.options().flag("time_major"));
  call.setOutput(sequences.run(call, RnnCell(call, 1, sequences.batch)));
}

template <bool IsAlwaysTimeMajor>
void lstm(Call &call) {
  const Sequences<float> sequences(call.input(),
                                   IsAlwaysTimeMajor || call.options().flag("time_major"));
  call.setOutput(sequences.run(call, LstmCell(call, {}, sequences.batch)));
}

/// The two directions' outputs, side by side or as two results.
void setBothOutputs(Call &call, const Tensor &forward, const Tensor &backward) {
  if (call.outputCount() == 1) {
    join(call, {forward, backward}, forward.rank() - 1);
    return;
  }
  call.setOutput(forward, 0);
  call.setOutput(backward, 1);
}

/// The operands from `first` on belong to a second, auxiliary input.
void refuseAuxiliaryInput(const Call &call, size_t first) {
  for (size_t operand = first; operand < call.inputCount(); ++operand)
    if (call.input(operand).count() > 0)
      fail("there is no kernel for an auxiliary input");
}

void bidirectionalRnn(Call &call) {
  refuseAuxiliaryInput(call, 9);
  const Sequences<float> sequences(call.input(), call.options().flag("time_major"));
  const Tensor forward = sequences.run(call, RnnCell(call, 1, sequences.batch));
  setBothOutputs(call, forward, sequences.run(call, RnnCell(call, 5, sequences.batch), true));
}

void bidirectionalLstm(Call &call) {
  refuseAuxiliaryInput(call, 39);
  const Sequences<float> sequences(call.input(), call.options().flag("time_major", true));
  const Tensor forward =
      sequences.run(call, LstmCell(call, {1, 35, LstmOperands::none}, sequences.batch));
  setBothOutputs(
      call, forward,
      sequences.run(call, LstmCell(call, {18, 37, LstmOperands::none}, sequences.batch), true));
}

// The letters of the weights, and of the recurrent ones: diagonal ones stay float in a hybrid op.
#define LSTM_WEIGHTS(W, R)                                                                         \
  " " W "? " W " " W " " W " " R "? " R " " R " " R " " W "? " W "? " W "? f? f f f " W "? f? "
#define LSTM(W, R) "f" LSTM_WEIGHTS(W, R) "f f  f? f? f? f? -> f"
#define BOTH_LSTM(W)                                                                               \
  "f" LSTM_WEIGHTS(W, W) LSTM_WEIGHTS(W, W) "f f f f  f? q? q? q? q? q? q? q? q? -> f f?"

} // namespace

std::span<const Kernel> recurrentKernels() {
  static constexpr Kernel kernels[] = {
      {"BIDIRECTIONAL_SEQUENCE_LSTM", BOTH_LSTM("f"), bidirectionalLstm, stateful},
      {"BIDIRECTIONAL_SEQUENCE_LSTM", BOTH_LSTM("w"), bidirectionalLstm, stateful},
      {"BIDIRECTIONAL_SEQUENCE_RNN", "f  f f f f  f f f f  f? f? f? -> f f?", bidirectionalRnn,
       stateful},
      {"BIDIRECTIONAL_SEQUENCE_RNN", "f  w w f f  w w f f  f? q? q? -> f f?", bidirectionalRnn,
       stateful},
      {"LSTM", LSTM("f", "f"), lstm<true>, stateful},
      {"LSTM", LSTM("w", "w"), lstm<true>, stateful},
      {"RNN", "f f f f f -> f", rnn, stateful},
      {"RNN", "f w w f f -> f", rnn, stateful},
      {"SVDF", "f f f f? f -> f", svdf, stateful},
      {"SVDF", "f w w f? f -> f", svdf, stateful},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", LSTM("f", "f"), lstm<false>, stateful},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", LSTM("w", "w"), lstm<false>, stateful},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", LSTM("w", "f"), lstm<false>, stateful},
      {"UNIDIRECTIONAL_SEQUENCE_RNN", "f f f f f -> f", rnn, stateful},
      {"UNIDIRECTIONAL_SEQUENCE_RNN", "f w w f f -> f", rnn, stateful},
  };
  return kernels;
}

} // namespace quantlens::exec
