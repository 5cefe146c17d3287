#pragma once

#include "core/tuning/Machine.h"
#include "core/tuning/Outputs.h"

namespace quantlens::tuning {

/// A few of the roundings that quantization does.
struct Change {
  std::map<TensorId, Grid> grids;
  /// The ops that run with their constants rounded, in order.
  std::vector<size_t> ops;
  /// The samples to try it on, in order. On the others it is taken to do nothing.
  std::vector<size_t> samples;

  bool empty() const { return grids.empty() && ops.empty(); }
  void add(const Change &other);
};

/// The rounding of one group's tensors.
Change roundingOf(const Candidate &candidate, size_t group);

/// Measures what changes cost the outputs while all else stays float. Among all other roundings a
/// small effect would drown. Only the ops after a change run again.
class Trials {
public:
  enum class Balance : uint8_t {
    /// Soft readings against each output's present error: a decibel is worth the same in each.
    Noise,
    /// True readings against each output's power: the worst output counts most.
    Signal,
  };

  Trials(const Candidate &candidate, llvm::ArrayRef<Sample> samples, Balance balance,
         const Job &job);

  /// Of trying it on one sample.
  double workOf(const Change &change) const;
  /// The relative error of each, as a mean over all samples.
  std::vector<double> measure(llvm::ArrayRef<Change> changes, std::string_view activity);
  /// The same for changes that touch every sample, on as many as the work allows. If that is less
  /// than one, neighbours are tried together and share their error.
  std::vector<double> measureWithin(double work, llvm::ArrayRef<Change> changes,
                                    std::string_view activity);
  /// The same, but half of the work then goes into splitting the worst bundles of neighbours. As
  /// errors add up, none of a bundle is worse than the whole, and so the worst come out alone.
  std::vector<double> locateWithin(double work, llvm::ArrayRef<Change> changes,
                                   std::string_view activity);

private:
  /// Changes that are tried together, by their indices.
  struct Bundle {
    llvm::ArrayRef<size_t> members;
    double error = 0;
  };

  double workOf(llvm::ArrayRef<Change> changes) const;
  /// Their indices, by the first op that runs again.
  std::vector<size_t> inGraphOrder(llvm::ArrayRef<Change> changes) const;
  std::vector<Bundle> measureBundles(std::vector<Bundle> bundles, llvm::ArrayRef<Change> changes,
                                     size_t sampleCount, std::string_view activity);
  static void appendBundles(std::vector<Bundle> &bundles, llvm::ArrayRef<size_t> members,
                            size_t size);
  static std::vector<double> shareOut(llvm::ArrayRef<Bundle> bundles, size_t changeCount);
  /// Sums over samples, for each change and output.
  std::vector<std::vector<double>> run(llvm::ArrayRef<Change> changes, std::string_view activity);
  size_t firstOpAfter(const Change &change) const;
  Outputs::Reading tryOn(size_t worker, const Change &change, const Values &clean);
  Outputs::Reading read(const Values &values, const Values &clean) const;

  const Network &network_;
  llvm::ArrayRef<Sample> samples_;
  Job job_;
  Machine exact_;
  Machine rounded_;
  Outputs outputs_;
  /// What each output's error on one sample is divided by.
  std::vector<double> scales_;
};

} // namespace quantlens::tuning
