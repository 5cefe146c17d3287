#include "core/support/Parallel.h"

#include "core/support/CancelPoint.h"

#include <llvm/Support/Threading.h>

#include <atomic>
#include <thread>

namespace quantlens {

static thread_local const Job *scopedJob = nullptr;

size_t workerCount() {
  // A worker may hold all activations of a sample.
  static const size_t count =
      std::clamp<size_t>(llvm::hardware_concurrency().compute_thread_count(), 1, 16);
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

CancelScope::CancelScope(const Job &job) : outer_(std::exchange(scopedJob, &job)) {}

CancelScope::~CancelScope() {
  scopedJob = outer_;
}

void cancelPoint() {
  if (scopedJob)
    scopedJob->throwIfCancelled();
}

void inPieces(size_t count, llvm::function_ref<void(size_t, size_t, size_t)> work) {
  if (count <= pieceSize)
    return work(0, 0, count);
  inParallel((count + pieceSize - 1) / pieceSize,
             [&, job = scopedJob](size_t worker, size_t piece) {
               if (job)
                 job->throwIfCancelled();
               work(worker, piece * pieceSize, std::min(count, (piece + 1) * pieceSize));
             });
}

} // namespace quantlens
