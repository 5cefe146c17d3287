#include "core/analysis/Calibration.h"

#include "core/analysis/RangeChoice.h"
#include "core/exec/Cohort.h"
#include "core/exec/Lowering.h"
#include "core/exec/Pruning.h"
#include "core/exec/SampleRunner.h"
#include "core/exec/simd/Simd.h"
#include "core/ir/TensorInfo.h"
#include "core/quant/Values.h"

#include <llvm/ADT/SetVector.h>

#include <bit>
#include <mutex>
#include <set>

namespace quantlens::analysis {
namespace {
using exec::simd::Extent;
using recipe::RangeMethod;

/// What one tensor held. All threads add to it: neither an extent nor counts depend on the order.
class Record {
public:
  void add(std::span<const float> values, Extent extent) {
    std::vector<float> clamped;
    if (histogram_ && std::max(-extent.min, extent.max) > reach_) {
      clamped.resize(values.size());
      exec::simd::clamp({-reach_, reach_}, values.data(), clamped.data(), std::ssize(values));
      values = clamped;
    }
    const std::scoped_lock lock(mutex_);
    extent_ = {std::min(extent_.min, extent.min), std::max(extent_.max, extent.max)};
    if (histogram_)
      histogram_->add(values);
  }

  /// From now on it also counts values, those beyond `reach` as if they lay there.
  void count(size_t binCount, float reach = INFINITY) {
    histogram_.emplace(binCount);
    reach_ = reach;
  }

  /// Settles the range. Returns false, and starts a finer histogram, if outliers have left all
  /// that is kept in too few bins.
  bool settle(const RangeRule &rule, bool mustSettle) {
    // Adding 0 turns -0 into 0: which of the two was seen first depends on the threads.
    if (extent_.min <= extent_.max)
      range = {extent_.min + 0.0, extent_.max + 0.0};
    if (histogram_ && range && quant::isBounded(extent_.min) && quant::isBounded(extent_.max)) {
      const bool isByError = rule.method == RangeMethod::LeastError;
      range = isByError ? leastErrorRange(*histogram_, rule.bits)
                        : percentileRange(*histogram_, rule.percentile);
      const double kept = std::max(-range->min, range->max);
      const size_t binCount = histogram_->counts().size();
      const double binWidth = histogram_->binWidth();
      if (!isByError && !mustSettle && kept < binWidth * static_cast<double>(binCount) / 64) {
        count(binCount, static_cast<float>(kept + 2 * binWidth));
        return false;
      }
    }
    histogram_.reset();
    isSettled = true;
    return true;
  }

  std::optional<quant::Range> range;
  bool isSettled = false;

private:
  std::mutex mutex_;
  Extent extent_;
  std::optional<StreamingHistogram> histogram_;
  float reach_ = INFINITY;
};

class Calibrator {
public:
  Calibrator(const samples::Source &samples, const RangeRule &rule, const Job &job)
      : samples_(samples), rule_(rule), job_(job) {}

  Calibration calibrate(llvm::ArrayRef<mlir::func::FuncOp> functions) {
    // Each further pass looks at least 30 times closer.
    constexpr int mostPasses = 4;
    for (int pass = 1, unsettled = 1; unsettled > 0; ++pass) {
      for (const mlir::func::FuncOp function : functions)
        run(function, pass == 1 ? "Calibrating" : "Calibrating within the outliers");
      unsettled = 0;
      for (auto &[value, record] : records_)
        unsettled += !record->isSettled && !record->settle(rule_, pass == mostPasses);
    }
    Calibration calibration;
    calibration.leftOut = leftOut_.takeVector();
    for (const auto &[value, record] : records_)
      if (record->range)
        calibration.ranges[value] = *record->range;
    return calibration;
  }

private:
  /// By tensor id; null for a tensor that needs no more values.
  std::vector<Record *> recordsFor(const exec::Plan &plan, std::span<const mlir::Value> values) {
    // Keeps the histograms of a huge graph within 256 MB.
    const size_t binCount =
        std::clamp<size_t>(std::bit_floor((size_t{1} << 25) / (values.size() + 1)), 256, 4096);
    std::vector<Record *> byId(values.size());
    for (const auto [id, value] : llvm::enumerate(values)) {
      if (plan.program().tensors[id].type != ElementType::Float32)
        continue;
      std::unique_ptr<Record> &record = records_[value];
      if (!record) {
        record = std::make_unique<Record>();
        // Each value of a folded constant is met in every run, so none is an outlier.
        if (rule_.method != RangeMethod::MinMax &&
            !plan.isConstant(static_cast<exec::TensorId>(id)))
          record->count(binCount);
      }
      byId[id] = record->isSettled ? nullptr : record.get();
    }
    return byId;
  }

  void run(mlir::func::FuncOp function, std::string_view activity) {
    exec::Lowered lowered = exec::lower(function);
    leftOut_.insert_range(
        exec::describeCauses(lowered.program, exec::leaveOutUnrunnable(lowered.program)));
    const exec::Plan plan(std::move(lowered.program), job_);
    const samples::Source once{.randomCount = 1};
    exec::SampleRunner runner(
        plan, exec::openSamples(function, function.getNumArguments() > 0 ? samples_ : once));

    std::vector recordsByWorker(runner.workerCount(), recordsFor(plan, lowered.values));
    const size_t cohortSize = exec::cohortSizeFor(plan, [&](exec::TensorId id) {
      const auto type = mlir::dyn_cast<mlir::RankedTensorType>(lowered.values[id].getType());
      return type ? checkedElementCount(ir::initialShapeOf(lowered.values[id])) : std::nullopt;
    });
    runner.runInCohorts(job_, activity, cohortSize, [&](std::span<exec::SampleRunner::Turn> turns) {
      exec::runCohort(plan, turns, [&](exec::TensorId id, const exec::Tensor &tensor) {
        Record *&record = recordsByWorker[turns.front().worker][id];
        if (!record)
          return;
        const Extent extent = exec::simd::extentOf(tensor.values());
        if (extent.hasNaN)
          fail("tensor '{0}' holds NaN, so it has no range; {1}",
               printable(plan.program().tensors[id].name),
               samples_.isRandom() ? "this model needs real samples"
                                   : "check how the samples are scaled, or remove this one");
        record->add(tensor.values(), extent);
        if (plan.isConstant(id))
          record = nullptr;
      });
    });
  }

  const samples::Source &samples_;
  const RangeRule &rule_;
  const Job &job_;
  llvm::DenseMap<mlir::Value, std::unique_ptr<Record>> records_;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> leftOut_;
};

} // namespace

Calibration calibrate(llvm::ArrayRef<mlir::func::FuncOp> functions, const samples::Source &samples,
                      const RangeRule &rule, const Job &job) {
  return Calibrator(samples, rule, job).calibrate(functions);
}

} // namespace quantlens::analysis
