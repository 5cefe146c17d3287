#pragma once

#include "core/exec/Plan.h"
#include "core/tuning/Candidate.h"
#include "core/tuning/Outputs.h"

namespace quantlens::tuning {

/// Runs the pipeline on a candidate, and lends out the quantized model.
using Quantizer = std::function<void(const Candidate &, llvm::function_ref<void(exec::Program)>)>;

/// The errors of a quantized model on some samples.
struct Errors {
  struct OfSample {
    /// By output.
    std::vector<double> signals;
    std::vector<double> noises;
    std::vector<double> softNoises;
    /// 1 if only the float model gives its label, -1 if only the quantized one does.
    std::optional<int> lostLabel;
  };

  /// For each output, the sum over the samples.
  std::vector<double> total(std::vector<double> OfSample::*figure) const;
  /// Over all outputs.
  double sqnrDb() const;
  /// For each output, less so many standard errors.
  std::vector<double> sqnrsDb(double standardErrors = 0) const;
  /// In percentage points; absent without labels.
  std::optional<double> accuracyDrop() const;
  Errors with(const Errors &other) const;

  std::vector<OfSample> samples;
};

struct Score {
  /// On the held-out samples and nudged copies of them.
  Errors heldOut;
  /// On the held-out samples and, where asked for, the fitted ones.
  Errors originals;
  /// Of the ops, in a model without products.
  double int8MacShare = 1;
  size_t int8OpCount = 0;
};

/// Holds the real quantized model, with the runtime's arithmetic, against the float one.
class Judge {
public:
  Judge(const Network &network, const SampleSplit &samples, Quantizer quantizer, const Job &job);

  const Outputs &outputs() const { return outputs_; }
  Score score(const Candidate &candidate, bool withFitted = false);

private:
  struct Readings {
    Outputs::Reading plain;
    Outputs::Reading soft;
  };
  struct Set {
    std::vector<Sample> samples;
    std::vector<Readings> references;
  };

  void run(const exec::Plan &plan, const Set &set,
           llvm::function_ref<void(size_t sample, Readings)> take) const;
  Errors errorsOn(const exec::Plan &plan, Set &set) const;

  const Network &network_;
  Quantizer quantizer_;
  Job job_;
  Outputs outputs_;
  Set heldOut_;
  Set nudged_;
  Set fitted_;
};

} // namespace quantlens::tuning
