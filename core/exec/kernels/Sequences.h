#pragma once

#include "core/exec/Kernel.h"

/// What the float and the integer recurrent ops share.
namespace quantlens::exec {

/// The state of a cell: a row for each sequence of the batch, changed in a copy of the variable.
template <typename T>
class StateRows {
public:
  StateRows(Call &call, size_t operand, int64_t batch, int64_t width) : width_(width) {
    const Tensor &before = call.input(operand);
    requireCount(before, elementCount({batch, width}), "its state");
    values_ = call.scratch(before.type(), before.shape());
    std::ranges::copy(before.values<T>(), values_.writable<T>());
    call.updateVariable(operand, values_);
  }

  std::span<T> operator[](int64_t sequence) {
    return {values_.writable<T>() + sequence * width_, static_cast<size_t>(width_)};
  }

private:
  Tensor values_;
  int64_t width_;
};

/// The size along one axis of a weight matrix.
inline int64_t sizeOf(const Tensor &weights, size_t axis) {
  requireRank(weights.shape(), 2, "a weight matrix");
  return weights.dim(axis);
}

inline void requireMatrix(const Tensor &weights, int64_t rows, int64_t columns) {
  if (!weights)
    fail("one of its weight matrices is missing");
  requireShape(weights.shape(), {rows, columns}, "a weight matrix");
}

/// An input of [batch, features] for one step, or with an axis for time before or after the batch.
template <typename T>
struct Sequences {
  Sequences(const Tensor &input, bool isTimeMajor) : input(input), isTimeMajor(isTimeMajor) {
    if (input.rank() != 2)
      requireRank(input.shape(), 3, "its input");
    const bool hasTime = input.rank() == 3;
    batch = input.dim(hasTime && isTimeMajor ? 1 : 0);
    steps = hasTime ? input.dim(isTimeMajor ? 0 : 1) : 1;
  }

  /// The cell's output at each step, in the input's type and layout.
  template <typename Cell>
  Tensor run(Call &call, Cell cell, bool isBackward = false) const {
    const int64_t features = input.shape().back();
    Tensor output = call.scratch(input.type(), joined({input.shape().drop_back(), {cell.width()}}));
    for (int64_t sequence = 0; sequence < batch; ++sequence) {
      for (int64_t step = 0; step < steps; ++step) {
        const int64_t time = isBackward ? steps - 1 - step : step;
        const int64_t row = isTimeMajor ? time * batch + sequence : sequence * steps + time;
        std::ranges::copy(cell.step(sequence, input.values<T>().subspan(row * features, features)),
                          output.writable<T>() + row * cell.width());
      }
    }
    return output;
  }

  const Tensor &input;
  bool isTimeMajor;
  int64_t batch;
  int64_t steps;
};

/// Where an LSTM's operands lie.
struct LstmOperands {
  enum Gate : size_t { Input, Forget, Candidate, Output };

  size_t inputWeights(Gate gate) const { return first + gate; }
  size_t recurrentWeights(Gate gate) const { return first + 4 + gate; }
  /// The candidate has none, so the output gate's takes its place in the list.
  size_t peephole(Gate gate) const {
    return gate == Candidate ? none : first + 8 + std::min(gate, Candidate);
  }
  size_t bias(Gate gate) const { return first + 11 + gate; }
  size_t projection() const { return first + 15; }
  size_t projectionBias() const { return first + 16; }
  size_t outputState() const { return states; }
  size_t cellState() const { return states + 1; }
  size_t norm(Gate gate) const { return norms == none ? none : norms + gate; }

  int64_t cellCount(const Call &call) const { return sizeOf(call.input(inputWeights(Output)), 0); }
  int64_t width(const Call &call) const {
    return call.input(projection()) ? sizeOf(call.input(projection()), 0) : cellCount(call);
  }
  /// Without an input gate of its own, a cell takes in as much as it forgets.
  bool isCoupled(const Call &call) const { return !call.input(inputWeights(Input)); }

  /// An operand that is always left out.
  static constexpr size_t none = SIZE_MAX;
  /// Where the groups begin; by default in an op that runs in one direction.
  size_t first = 1;
  size_t states = 18;
  size_t norms = 20;
};

/// Each filter of an SVDF remembers its last responses to the input and weighs them over time. A
/// unit is the sum of `rank` filters.
struct SvdfShape {
  explicit SvdfShape(const Call &call)
      : filters(sizeOf(call.input(2), 0)), memory(sizeOf(call.input(2), 1)),
        rank(call.options().integer("rank")) {
    if (rank < 1 || memory < 1 || filters % rank != 0)
      fail("its time weights of shape {0}x{1} do not fit its rank {2}", filters, memory, rank);
  }

  int64_t width() const { return filters / rank; }

  /// Adds a filter's newest response to its part of `state`, and returns that part.
  template <typename T>
  std::span<T> remember(std::span<T> state, int64_t filter, T response) const {
    const std::span<T> history = state.subspan(filter * memory, memory);
    *std::shift_left(history.begin(), history.end(), 1) = response;
    return history;
  }

  int64_t filters;
  int64_t memory;
  int64_t rank;
};

} // namespace quantlens::exec
