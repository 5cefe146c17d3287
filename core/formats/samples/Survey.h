#pragma once

#include "core/formats/samples/SampleReader.h"
#include "core/support/Job.h"

namespace quantlens::samples {

struct InputSurvey {
  static InputSurvey of(const Input &input);
  void add(const Array &array, const Input &input);

  std::string name;
  /// Of the real values of all samples.
  quant::Range span;
  /// What the model says that it takes, by its quantization or its metadata.
  std::optional<quant::Range> expected;
  size_t valueCount = 0;
};

/// What tells whether samples are fit to calibrate with.
struct Survey {
  size_t count = 0;
  /// Equal samples count once.
  size_t distinctCount = 0;
  std::vector<InputSurvey> inputs;
};

/// Reads every sample, so it throws what a run on them would.
Survey survey(SampleReader reader, const Job &job = {});

/// The float32 values that an array for `input` stands for.
Array realValuesOf(const Array &array, const Input &input);

} // namespace quantlens::samples
