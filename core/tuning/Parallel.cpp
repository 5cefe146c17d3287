#include "core/tuning/Parallel.h"

#include "core/exec/SampleRunner.h"

#include <atomic>
#include <thread>

namespace quantlens::tuning {

size_t workerCount() {
  // Each worker holds all activations of a sample.
  static const size_t count = std::clamp<size_t>(exec::availableCores(), 1, 16);
  return count;
}

void inParallel(size_t count, llvm::function_ref<void(size_t, size_t)> work) {
  std::atomic<size_t> next = 0;
  std::vector<std::exception_ptr> failures(count);
  const auto drain = [&](size_t worker) {
    for (size_t index = next++; index < count; index = next++) {
      try {
        work(worker, index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (size_t worker = 1; worker < std::min(workerCount(), count); ++worker)
      helpers.emplace_back(drain, worker);
    drain(0);
  }
  for (const std::exception_ptr &failure : failures)
    if (failure)
      std::rethrow_exception(failure);
}

} // namespace quantlens::tuning
