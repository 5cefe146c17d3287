#pragma once

#include "core/snapshot/Snapshot.h"

/// How far a quantized model is from its float reference, as plain data. All values are real ones,
/// not stored integers.
namespace quantlens::snapshot {

/// No SQNR is reported above this, which stands for "no error at all", or below its negative.
inline constexpr double highestSqnrDb = 200;

enum class Detail : uint8_t {
  /// No layers but those that give outputs, and for them no local error.
  Outputs,
  /// Large tensors get their local error and histograms from a share of the samples.
  Layers,
  /// Every figure from every sample.
  Exhaustive,
};

struct ErrorFigures {
  double sqnrDb = highestSqnrDb;
  double rmse = 0;
  /// Only for a quantized tensor. Rounding alone gives 0.289.
  std::optional<double> rmseInSteps;
  double cosine = 1;
  double largest = 0;
};

/// Bins of equal width over `range`.
struct Histogram {
  quant::Range range;
  std::vector<double> shares;
};

struct ChannelError {
  /// Of the reference.
  quant::Range range;
  double sqnrDb = highestSqnrDb;
};

/// The part of a CONCATENATION's or PACK's result that one operand fills.
struct SliceError {
  std::string name;
  /// Along the op's axis.
  int64_t begin = 0;
  int64_t end = 0;
  /// Of the reference.
  quant::Range range;
  /// What storing the slice with the result's scale costs, whichever op does the rounding.
  ErrorFigures local;
  ErrorFigures accumulated;
};

/// A constant operand against the reference's.
struct WeightError {
  std::string name;
  /// "weights", "bias" or "constant".
  std::string role;
  ErrorFigures figures;
  /// By output channel; empty for an operand without such an axis.
  std::vector<ChannelError> channels;
};

/// One result of one op of the quantized model.
struct LayerError {
  NodeId node = 0;
  std::string name;
  std::string op;
  /// The tensor of the reference that it is held against.
  std::string referenceName;
  /// The ops on the longest path from an input.
  int depth = 0;
  /// Absent for a float tensor.
  std::optional<quant::Params> params;
  /// Of the reference.
  quant::Range range;
  /// The op's own error: it and its float counterpart get the same inputs, the reference's, rounded
  /// as the op stores them. Absent for an op that only reads state.
  std::optional<ErrorFigures> local;
  /// The part of that which storing the result causes, whatever the weights; only with `params`.
  std::optional<double> roundingSqnrDb;
  /// When both models run from their inputs.
  ErrorFigures accumulated;
  /// The reference's values that lie more than half a step outside the range of `params`.
  double clippedShare = 0;
  /// Over the same range, which holds the reference's values and the range of `params`.
  Histogram referenceHistogram;
  Histogram quantizedHistogram;
  /// From the 0.1th to the 99.9th percentile of the reference's values.
  quant::Range bulk;
  /// The reference's values that are exactly 0.
  double zeroShare = 0;
  /// Along the last axis, with the accumulated error; empty above 16,384 channels.
  std::vector<ChannelError> channels;
  std::vector<SliceError> slices;
  std::vector<WeightError> weights;
  /// Set where most of the local error is clipping that the next ops pass over, as a softmax does
  /// with low logits: the error that is left once they have read it.
  std::optional<double> noticedSqnrDb;
  /// Set where an op that must keep this layer's scale, as an average pool does, loses more by it
  /// than this layer: that op's local error, for which this layer's range is to blame.
  std::optional<double> imposedSqnrDb;

  /// What layers are ranked and coloured by: the lowest of its local SQNR as far as that is
  /// noticed, the one that it imposes, and those of its slices.
  double worstLocalSqnrDb() const;
};

struct OutputError {
  /// The OUTPUT node.
  NodeId node = 0;
  std::string name;
  /// The position in Comparison::layers of the op that gives it, casts aside, if that has one.
  Index layer = none;
  ErrorFigures accumulated;
  /// Only for an output that looks like class scores.
  std::optional<double> top1Agreement;
};

struct SampleError {
  size_t index = 0;
  /// Its file, if it has one of its own.
  std::string name;
  /// Over all outputs.
  double sqnrDb = 0;
  std::optional<int64_t> label;
  std::optional<int64_t> referenceClass;
  std::optional<int64_t> quantizedClass;
};

/// An op that has no figures.
struct LeftOut {
  /// 0 for an op of the reference.
  NodeId node = 0;
  std::string name;
  std::string op;
  std::string reason;
};

struct Comparison {
  /// There was no float model, so the reference is the quantized one with its weights dequantized.
  /// The weights' own error then cannot show.
  bool isAgainstTwin = false;
  /// The inputs were random numbers, which every display of the figures must say.
  bool isFromRandomInputs = false;
  size_t sampleCount = 0;
  /// In graph order.
  std::vector<LayerError> layers;
  std::vector<OutputError> outputs;
  /// Over all outputs together; absent if none could be computed.
  std::optional<double> outputSqnrDb;
  /// The share of samples whose label is the top class.
  std::optional<double> referenceAccuracy;
  std::optional<double> quantizedAccuracy;
  /// At most ten, the worst first.
  std::vector<SampleError> worstSamples;
  std::vector<LeftOut> leftOut;
};

} // namespace quantlens::snapshot
