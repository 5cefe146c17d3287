#include "core/exec/SampleRunner.h"

#include "core/exec/Quantization.h"

#include <mutex>
#include <numeric>

namespace quantlens::exec {

SampleRunner::SampleRunner(const Plan &plan, samples::SampleReader reader, size_t threads)
    : plan_(plan), reader_(std::move(reader)),
      workerCount_(plan.isStateful() ? 1 : std::clamp<size_t>(threads, 1, reader_.size())) {}

std::vector<Tensor> storedInputs(const Program &program, std::vector<Tensor> inputs) {
  for (auto [id, given] : llvm::zip_equal(program.functions.front().inputs, inputs)) {
    const TensorInfo &info = program.tensors[id];
    if (given.type() != info.type && info.params) {
      Tensor stored = Tensor::allocate(info.type, given.shape());
      quantize(given, info, stored);
      given = std::move(stored);
    }
  }
  return inputs;
}

std::vector<Tensor> SampleRunner::toInputs(std::vector<samples::Array> arrays) const {
  std::vector<Tensor> inputs;
  inputs.reserve(arrays.size());
  for (samples::Array &array : arrays)
    inputs.emplace_back(array.type, array.shape, std::move(array.data));
  return storedInputs(plan_.program(), std::move(inputs));
}

LoadedSample SampleRunner::load(size_t sample) {
  samples::Sample read = reader_.read(sample);
  return {toInputs(std::move(read.arrays)), read.label, std::move(read.name)};
}

void SampleRunner::run(const Job &job, std::string_view activity,
                       llvm::function_ref<void(Turn)> take) {
  std::vector<size_t> all(sampleCount());
  std::iota(all.begin(), all.end(), 0);
  run(job, activity, all, take);
}

void SampleRunner::run(const Job &job, std::string_view activity, std::span<const size_t> chosen,
                       llvm::function_ref<void(Turn)> take) {
  // Guards the reader, the job's reporter and everything below.
  std::mutex mutex;
  size_t started = 0;
  size_t finished = 0;
  size_t failedTurn = SIZE_MAX;
  std::exception_ptr failure;

  const auto work = [&](size_t, size_t worker) {
    size_t turn = 0;
    std::unique_lock lock(mutex, std::defer_lock);
    try {
      Interpreter interpreter(plan_, job);
      for (lock.lock(); !failure && started < chosen.size();) {
        turn = started++;
        const size_t sample = chosen[turn];
        const std::function<samples::Sample()> finishReading = reader_.fetch(sample);
        lock.unlock();
        samples::Sample read = finishReading();
        const std::string file = read.name.empty() ? "" : " ('" + printable(read.name) + "')";
        concerning(formatted("sample {0}{1}", sample, file), [&] {
          take({worker, sample, interpreter, toInputs(std::move(read.arrays)), read.label,
                std::move(read.name)});
        });
        lock.lock();
        job.report(activity, ++finished, chosen.size());
      }
    } catch (...) {
      if (!lock)
        lock.lock();
      if (turn < failedTurn) {
        failedTurn = turn;
        failure = std::current_exception();
      }
    }
  };

  job.report(activity, 0, chosen.size());
  inParallel(std::min(workerCount_, chosen.size()), work);
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace quantlens::exec
