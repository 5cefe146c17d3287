#pragma once

#include "core/report/ComparisonReport.h"

/// What the text and the HTML report both say.
namespace quantlens::report {

/// "int8.tflite against model.tflite, on 100 samples".
std::string headlineOf(const ComparisonReport &report);
/// What the reader must know to trust the figures.
std::vector<std::string> caveatsOf(const ComparisonReport &report);
/// "87% in float, 85.5% quantized"; empty without labels.
std::string describeAccuracy(const snapshot::Comparison &comparison);
/// "#12 cat.png: 9.1 dB, class 3 → 5, label 3".
std::string describe(const snapshot::SampleError &sample);

/// The layers that have a local error, the worst first.
std::vector<const snapshot::LayerError *> worstFirst(const snapshot::Comparison &comparison);
/// Null if it has no weights, or the very same as the reference.
const snapshot::WeightError *weightsOf(const snapshot::LayerError &layer);
/// The likeliest cause of a layer's local error, in a few words; empty if nothing stands out.
std::string causeOf(const snapshot::LayerError &layer);

} // namespace quantlens::report
