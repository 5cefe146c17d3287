#pragma once

#include "core/tuning/Candidate.h"
#include "core/tuning/Samples.h"

namespace quantlens::tuning {

/// Connected ops, and what giving them a wider precision does.
struct Region {
  /// In graph order.
  std::vector<size_t> ops;
  Precision precision = Precision::Float;
  /// The share of the outputs' error that it removes.
  double gain = 0;
  /// What it adds to the work on a device, in 8-bit multiply-accumulates.
  double cost = 0;
};

/// Splits a candidate's output error among the roundings that cause it, by measuring each alone.
/// A tensor's rounding goes only once all ops around it are wide, so regions win what no op does.
class ErrorMap {
public:
  /// Does about that many seconds of work.
  ErrorMap(const Candidate &candidate, llvm::ArrayRef<Sample> samples, double seconds,
           const Job &job);

  /// For that op alone in float.
  Region regionOf(size_t op);
  /// Float regions of several ops that do not overlap, each the best around for its cost.
  std::vector<Region> separateRegions();
  /// Regions to widen one after the other, each with the most gain for its cost by then. They
  /// remove most of the error, but leave the model a quantized one.
  std::vector<Region> wideningOrder(const Job &job);

private:
  struct Source {
    /// It goes once all of these are that wide.
    std::vector<size_t> ops;
    Precision cure = Precision::Int16;
    double share = 0;
  };

  bool isCured(const Source &source) const;
  Precision widened(size_t op, Precision wanted) const;
  double costAround(llvm::ArrayRef<size_t> ops) const;
  Region evaluate(std::vector<size_t> ops, Precision precision);
  Region growFrom(size_t source, Precision precision);
  std::vector<size_t> sourcesAround(llvm::ArrayRef<size_t> ops) const;

  const Network &network_;
  std::vector<Precision> precisions_;
  std::vector<Source> sources_;
  std::vector<std::vector<size_t>> sourcesByOp_;
  /// Of a conversion beyond its elements, which keeps regions few.
  double borderCost_ = 1;
};

} // namespace quantlens::tuning
