#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/Weights.h"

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

void addProduct(const Tensor &weights, std::span<const float> vector, Vector &sums) {
  if (!weights)
    fail("one of its weight matrices is missing");
  requireShape(weights.shape(), {std::ssize(sums), std::ssize(vector)}, "a weight matrix");
  simd::addProduct(weights.data(), vector.data(), sums.data(), std::ssize(sums),
                   std::ssize(vector));
}

/// The state of a cell: a row for each sequence of the batch, changed in a copy of the variable.
class StateRows {
public:
  StateRows(Call &call, size_t operand, int64_t batch, int64_t width) : width_(width) {
    const Tensor &before = call.input(operand);
    requireCount(before, elementCount({batch, width}), "its state");
    values_ = call.scratch(ElementType::Float32, before.shape());
    std::ranges::copy(before.values(), values_.writable());
    call.updateVariable(operand, values_);
  }

  std::span<float> operator[](int64_t sequence) {
    return {values_.writable() + sequence * width_, static_cast<size_t>(width_)};
  }

private:
  Tensor values_;
  int64_t width_;
};

/// The size along one axis of a weight matrix.
int64_t sizeOf(const Tensor &weights, size_t axis) {
  requireRank(weights.shape(), 2, "a weight matrix");
  return weights.dim(axis);
}

/// An input of [batch, features] for one step, or with an axis for time before or after the batch.
struct Sequences {
  Sequences(const Tensor &input, bool isTimeMajor) : input(input), isTimeMajor(isTimeMajor) {
    if (input.rank() != 2)
      requireRank(input.shape(), 3, "its input");
    const bool hasTime = input.rank() == 3;
    batch = input.dim(hasTime && isTimeMajor ? 1 : 0);
    steps = hasTime ? input.dim(isTimeMajor ? 0 : 1) : 1;
  }

  /// The cell's output at each step, in the input's layout.
  template <typename Cell>
  Tensor run(Call &call, Cell cell, bool isBackward = false) const {
    const int64_t features = input.shape().back();
    Tensor output =
        call.scratch(ElementType::Float32, joined({input.shape().drop_back(), {cell.width()}}));
    for (int64_t sequence = 0; sequence < batch; ++sequence) {
      for (int64_t step = 0; step < steps; ++step) {
        const int64_t time = isBackward ? steps - 1 - step : step;
        const int64_t row = isTimeMajor ? time * batch + sequence : sequence * steps + time;
        std::ranges::copy(cell.step(sequence, input.values().subspan(row * features, features)),
                          output.writable() + row * cell.width());
      }
    }
    return output;
  }

  const Tensor &input;
  bool isTimeMajor;
  int64_t batch;
  int64_t steps;
};

/// Its operands, from `first` on: input weights, recurrent weights, bias and state.
class RnnCell {
public:
  RnnCell(Call &call, size_t first, int64_t batch)
      : call_(call), first_(first), state_(call, first + 3, batch, width()) {}

  int64_t width() const { return sizeOf(call_.input(first_), 0); }

  Vector step(int64_t sequence, std::span<const float> input) {
    Vector output = biasOrZeros(call_.input(first_ + 2), width());
    addProduct(call_.input(first_), input, output);
    addProduct(call_.input(first_ + 1), state_[sequence], output);
    activate(call_.options(), output);
    std::ranges::copy(output, state_[sequence].begin());
    return output;
  }

private:
  const Call &call_;
  size_t first_;
  StateRows state_;
};

class LstmCell {
public:
  /// Where the groups of operands begin. Only a cell that runs in one direction can have norms.
  struct Operands {
    size_t weights;
    size_t states;
    std::optional<size_t> norms;
  };

  LstmCell(Call &call, Operands operands, int64_t batch)
      : call_(call), operands_(operands), cellCount_(sizeOf(weights(inputWeights + Output), 0)),
        outputs_(call, operands.states, batch, width()),
        cells_(call, operands.states + 1, batch, cellCount_) {}

  int64_t width() const {
    return weights(projection) ? sizeOf(weights(projection), 0) : cellCount_;
  }

  Vector step(int64_t sequence, std::span<const float> input) {
    const Vector forget = gate(Forget, sequence, input);
    // Without an input gate of its own, a cell takes in as much as it forgets.
    const bool isCoupled = !weights(inputWeights + Input);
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
    if (weights(projection)) {
      Vector projected = biasOrZeros(weights(projectionBias), width());
      addProduct(weights(projection), values, projected);
      clip(call_.options().real("proj_clip"), projected);
      values = std::move(projected);
    }
    std::ranges::copy(values, outputs_[sequence].begin());
    return values;
  }

private:
  // Positions among the weights; a gate adds its own number.
  static constexpr size_t inputWeights = 0, recurrentWeights = 4, peepholes = 8, biases = 11,
                          projection = 15, projectionBias = 16;
  enum Gate : size_t { Input, Forget, Candidate, Output };

  const Tensor &weights(size_t offset) const { return call_.input(operands_.weights + offset); }

  Vector gate(Gate which, int64_t sequence, std::span<const float> input) {
    Vector sums(cellCount_);
    addProduct(weights(inputWeights + which), input, sums);
    const Tensor &recurrent = weights(recurrentWeights + which);
    if (recurrent.rank() == 1)
      addScaled(recurrent, outputs_[sequence], sums);
    else
      addProduct(recurrent, outputs_[sequence], sums);
    // The candidate has no peephole, so the output gate's takes its place in the list.
    const Tensor &peephole = weights(peepholes + std::min(which, Candidate));
    if (peephole && which != Candidate)
      addScaled(peephole, cells_[sequence], sums);

    Vector values = biasOrZeros(weights(biases + which), cellCount_);
    if (operands_.norms && call_.input(*operands_.norms + which))
      addScaled(call_.input(*operands_.norms + which), standardized(std::move(sums)), values);
    else
      std::ranges::transform(values, sums, values.begin(), std::plus());
    if (which == Candidate)
      activate(call_.options(), values);
    else
      simd::map(simd::Unary::Logistic, values.data(), values.data(), cellCount_);
    return values;
  }

  static void addScaled(const Tensor &factors, std::span<const float> values, Vector &sums) {
    requireCount(factors, std::ssize(sums), "a weight vector");
    requireCount(factors, std::ssize(values), "a weight vector");
    for (size_t i = 0; i < sums.size(); ++i)
      sums[i] += factors.data()[i] * values[i];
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
  Operands operands_;
  int64_t cellCount_;
  StateRows outputs_;
  StateRows cells_;
};

/// Each filter remembers its last responses to the input and weighs them over time. A unit is the
/// sum of `rank` filters.
class SvdfCell {
public:
  SvdfCell(Call &call, int64_t batch)
      : call_(call), filters_(sizeOf(call.input(2), 0)), memory_(sizeOf(call.input(2), 1)),
        rank_(call.options().integer("rank")), state_(call, 4, batch, filters_ * memory_) {
    if (rank_ < 1 || memory_ < 1 || filters_ % rank_ != 0)
      fail("its time weights of shape {0}x{1} do not fit its rank {2}", filters_, memory_, rank_);
  }

  int64_t width() const { return filters_ / rank_; }

  Vector step(int64_t sequence, std::span<const float> input) {
    Vector responses(filters_);
    addProduct(call_.input(1), input, responses);
    Vector output = biasOrZeros(call_.input(3), width());
    for (int64_t filter = 0; filter < filters_; ++filter) {
      const std::span<float> history = state_[sequence].subspan(filter * memory_, memory_);
      *std::shift_left(history.begin(), history.end(), 1) = responses[filter];
      simd::addProduct(call_.input(2).data() + filter * memory_, history.data(),
                       &output[filter / rank_], 1, memory_);
    }
    activate(call_.options(), output);
    return output;
  }

private:
  const Call &call_;
  int64_t filters_;
  int64_t memory_;
  int64_t rank_;
  StateRows state_;
};

void svdf(Call &call) {
  const Sequences sequences(call.input(), /*isTimeMajor=*/true);
  call.setOutput(sequences.run(call, SvdfCell(call, sequences.batch)));
}

void rnn(Call &call) {
  const Sequences sequences(call.input(), call.options().flag("time_major"));
  call.setOutput(sequences.run(call, RnnCell(call, 1, sequences.batch)));
}

template <bool IsAlwaysTimeMajor>
void lstm(Call &call) {
  const Sequences sequences(call.input(), IsAlwaysTimeMajor || call.options().flag("time_major"));
  call.setOutput(sequences.run(call, LstmCell(call, {1, 18, 20}, sequences.batch)));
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
  const Sequences sequences(call.input(), call.options().flag("time_major"));
  const Tensor forward = sequences.run(call, RnnCell(call, 1, sequences.batch));
  setBothOutputs(call, forward, sequences.run(call, RnnCell(call, 5, sequences.batch), true));
}

void bidirectionalLstm(Call &call) {
  refuseAuxiliaryInput(call, 39);
  const Sequences sequences(call.input(), call.options().flag("time_major", true));
  const Tensor forward = sequences.run(call, LstmCell(call, {1, 35}, sequences.batch));
  setBothOutputs(call, forward,
                 sequences.run(call, LstmCell(call, {18, 37}, sequences.batch), true));
}

#define LSTM_WEIGHTS " f? f f f  f? f f f  f? f? f?  f? f f f  f? f? "
#define LSTM_SIGNATURE "f" LSTM_WEIGHTS "f f  f? f? f? f? -> f"

} // namespace

std::span<const Kernel> recurrentKernels() {
  static constexpr Kernel kernels[] = {
      {"BIDIRECTIONAL_SEQUENCE_LSTM",
       "f" LSTM_WEIGHTS LSTM_WEIGHTS "f f f f  f? f? f? f? f? f? f? f? f? -> f f?",
       bidirectionalLstm, stateful},
      {"BIDIRECTIONAL_SEQUENCE_RNN", "f  f f f f  f f f f  f? f? f? -> f f?", bidirectionalRnn,
       stateful},
      {"LSTM", LSTM_SIGNATURE, lstm<true>, stateful},
      {"RNN", "f f f f f -> f", rnn, stateful},
      {"SVDF", "f f f f? f -> f", svdf, stateful},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", LSTM_SIGNATURE, lstm<false>, stateful},
      {"UNIDIRECTIONAL_SEQUENCE_RNN", "f f f f f -> f", rnn, stateful},
  };
  return kernels;
}

} // namespace quantlens::exec
