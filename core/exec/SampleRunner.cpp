#include "core/exec/SampleRunner.h"

#include "core/exec/Quantization.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <deque>
#include <mutex>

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
  runInCohorts(job, activity, 1, [&](std::span<Turn> turns) { take(std::move(turns.front())); });
}

static std::string describeSample(size_t sample, const std::string &file) {
  return formatted("sample {0}{1}", sample, file.empty() ? "" : " ('" + printable(file) + "')");
}

static void takeNamingTheFault(std::span<SampleRunner::Turn> turns, SampleRunner::TakeCohort take) {
  if (turns.size() == 1)
    return concerning(describeSample(turns[0].sample, turns[0].name), [&] { take(turns); });
  try {
    take(turns);
  } catch (const Error &) {
    for (SampleRunner::Turn &turn : turns)
      takeNamingTheFault({&turn, 1}, take);
    throw;
  }
}

void SampleRunner::runInCohorts(const Job &job, std::string_view activity, size_t size,
                                TakeCohort take) {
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
      const BufferPool pool;
      std::deque<Interpreter> interpreters;
      while (interpreters.size() < size)
        interpreters.emplace_back(plan_, job, pool);
      for (lock.lock(); !failure && started < sampleCount();) {
        turn = started;
        started = std::min(turn + size, sampleCount());
        const auto cohort = llvm::seq(turn, started);
        const auto readings =
            llvm::map_to_vector(cohort, [&](size_t sample) { return reader_.fetch(sample); });
        lock.unlock();
        std::vector<Turn> turns;
        for (const auto [sample, finishReading, interpreter] :
             llvm::zip_first(cohort, readings, interpreters)) {
          samples::Sample read = finishReading();
          std::vector<Tensor> inputs = concerning(describeSample(sample, read.name),
                                                  [&] { return toInputs(std::move(read.arrays)); });
          turns.push_back(
              {worker, sample, interpreter, std::move(inputs), read.label, std::move(read.name)});
        }
        takeNamingTheFault(turns, take);
        lock.lock();
        job.report(activity, finished += cohort.size(), sampleCount());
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

  job.report(activity, 0, sampleCount());
  inParallel(workerCount_, work);
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace quantlens::exec
