#pragma once

#include "core/snapshot/Sqnr.h"
#include "core/tuning/Samples.h"

namespace quantlens::tuning {

/// Beyond this, the 8-bit result of a LOGISTIC no longer changes.
inline constexpr float logisticReach = 6.3F;

/// Reads the real-valued outputs of a float or quantized program. The few parts that an output is
/// joined from, such as scores and boxes, count as outputs of their own.
///
/// A classifier is sure of most samples, so the error of its probabilities comes from a few and is
/// mostly luck. Read softly, its logits are first divided by a temperature that lets most count.
class Outputs {
public:
  using Lookup = llvm::function_ref<const Tensor &(TensorId)>;
  /// One float tensor for each output.
  using Reading = std::vector<Tensor>;

  /// Throws an Error if it has no such output.
  explicit Outputs(const exec::Program &program);
  /// The same outputs, as softly, of a quantized version of the program.
  Outputs of(const exec::Program &program) const;

  /// Chooses the temperatures. `program` is the float one that this was made from.
  void soften(const exec::Program &program, llvm::ArrayRef<Sample> samples, const Job &job);

  size_t size() const { return probes_.size(); }
  const std::string &nameOf(size_t output) const { return probes_[output].name; }
  bool reads(TensorId tensor) const;
  Reading read(Lookup valueOf) const;
  Reading readSoftly(Lookup valueOf) const;
  /// Absent unless an output is one row of scores.
  std::optional<int64_t> topClassOf(const Reading &reading) const;

private:
  struct Probe {
    std::string name;
    TensorId result = exec::noTensor;
    /// The operand of the SOFTMAX or LOGISTIC that gives the result.
    TensorId logits = exec::noTensor;
    /// Absent for a LOGISTIC.
    std::optional<float> beta;
    float temperature = 1;
    bool holdsProbabilities = false;
    bool picksLowest = false;
    /// For a part: the operands of the CONCATENATION, and which of them it is.
    std::vector<TensorId> parts;
    size_t part = 0;
    int64_t axis = 0;
  };

  Tensor realValueOf(TensorId tensor, Lookup valueOf) const;
  Tensor resultOf(const Probe &probe, Lookup valueOf) const;
  Tensor probabilities(const Probe &probe, float temperature, Lookup valueOf) const;

  std::vector<Probe> probes_;
  std::map<TensorId, exec::TensorInfo> infos_;
};

/// For each output, the sum of squares, or that of the differences. An element that `other` lacks
/// counts as 0.
std::vector<double> energiesOf(const Outputs::Reading &reading, const Outputs::Reading &other = {});

void addTo(std::vector<double> &sums, llvm::ArrayRef<double> terms);
/// The mean of `errors[i] / scales[i]`, in which no output can hide another.
double relativeError(llvm::ArrayRef<double> errors, llvm::ArrayRef<double> scales);
using snapshot::sqnrDbOf;

} // namespace quantlens::tuning
