#pragma once

#include "core/exec/Interpreter.h"
#include "core/formats/samples/SampleReader.h"
#include "core/support/Parallel.h"

namespace quantlens::exec {

/// Quantizes the float values that are given for an integer input.
std::vector<Tensor> storedInputs(const Program &program, std::vector<Tensor> inputs);

struct LoadedSample {
  std::vector<Tensor> inputs;
  std::optional<int64_t> label;
  std::string name;
};

/// Runs a plan on each sample. Every sample runs on one thread from start to end, so no result
/// depends on the number of threads; a stateful plan takes its samples in order on a single one.
class SampleRunner {
public:
  struct Turn {
    /// Below `workerCount()`. A worker has one turn at a time.
    size_t worker;
    size_t sample;
    Interpreter &interpreter;
    std::vector<Tensor> inputs;
    std::optional<int64_t> label;
    /// Its file, if it has one of its own.
    std::string name;
  };

  using TakeCohort = llvm::function_ref<void(std::span<Turn>)>;

  SampleRunner(const Plan &plan, samples::SampleReader reader,
               size_t threads = quantlens::workerCount());

  size_t sampleCount() const { return reader_.size(); }
  size_t workerCount() const { return workerCount_; }

  /// Gives each sample a turn, with new interpreters. Of several failures, that of the earliest
  /// turn is thrown, and an Error from `take` gets the sample's number.
  void run(const Job &job, std::string_view activity, llvm::function_ref<void(Turn)> take);
  /// Gives up to `size` samples their turns at once. If that throws an Error, each of them is tried
  /// alone to find the one at fault. Above 1, the plan must have no state.
  void runInCohorts(const Job &job, std::string_view activity, size_t size, TakeCohort take);
  /// One sample as the plan takes it. Not during a run.
  LoadedSample load(size_t sample);

private:
  std::vector<Tensor> toInputs(std::vector<samples::Array> arrays) const;

  const Plan &plan_;
  samples::SampleReader reader_;
  size_t workerCount_;
};

} // namespace quantlens::exec
