#pragma once

#include "core/support/Job.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include <vector>

namespace quantlens {

size_t workerCount();

/// Calls `work(worker, index)` for each index below `count`, on all cores. Of several exceptions,
/// that of the lowest index is thrown.
void inParallel(size_t count, llvm::function_ref<void(size_t worker, size_t index)> work);

/// While it lives, `inPieces` on this thread ends with Cancelled once the job is. Weights are read
/// and converted far below anything that knows of a job.
class CancelScope {
public:
  explicit CancelScope(const Job &job);
  CancelScope(const CancelScope &) = delete;
  ~CancelScope();

private:
  const Job *outer_;
};

/// Enough to be worth a thread, and so many bytes fill a huge page.
inline constexpr size_t pieceSize = size_t{1} << 21;

/// Calls `work(worker, begin, end)` for pieces that cover [0, count), on all cores. The pieces do
/// not depend on the number of threads.
void inPieces(size_t count, llvm::function_ref<void(size_t worker, size_t begin, size_t end)> work);

/// Hands each `compute(worker, index)` to `take` in order, so that sums do not depend on the number
/// of threads. Only a few results exist at a time.
template <typename Compute, typename Take>
void mapInOrder(size_t count, Compute compute, Take take) {
  const size_t batch = 8 * workerCount();
  for (size_t first = 0; first < count; first += batch) {
    std::vector<std::invoke_result_t<Compute, size_t, size_t>> results(
        std::min(batch, count - first));
    inParallel(results.size(), [&](size_t worker, size_t index) {
      results[index] = compute(worker, first + index);
    });
    for (auto &result : results)
      take(std::move(result));
  }
}

} // namespace quantlens
