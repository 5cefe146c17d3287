#include "core/analysis/compare/LayerMeter.h"

#include "core/analysis/compare/RealValues.h"
#include "core/exec/View.h"

namespace quantlens::analysis {
using exec::Tensor;
using snapshot::Detail;

namespace {

constexpr int64_t mostChannels = 16384;
constexpr size_t shownBins = 128;

/// The costly figures rest on at least so many samples, where there are as many.
constexpr size_t fewestSamples = 16;
constexpr size_t longestStride = 8;
/// Clipping is rare and large, so each sample counts in which it adds this much to rounding's
/// noise.
constexpr double notableClipping = 0.25;

/// Coarser for a huge graph, whose histograms would take more memory than all else.
size_t binCountFor(const Pair &pair) {
  return pair.layers.size() <= 2000 ? 2048 : 256;
}

/// And on so many values. The layers share a budget, or a graph of many small ones would have every
/// op run again on every sample.
size_t fewestValuesFor(const Pair &pair) {
  return std::clamp<size_t>((1 << 25) / pair.layers.size(), 1 << 12, 1 << 20);
}

/// With the signal of all samples, as the reference has it: an op is not to blame for an input that
/// left it little to compute.
snapshot::ErrorFigures figuresOf(const ErrorSums &some, const ErrorSums &all,
                                 std::optional<double> step) {
  snapshot::ErrorFigures figures = some.figures(step);
  if (some.count > 0)
    figures.sqnrDb = settledSqnrDbOf(all.signal, some.noise * all.count / some.count);
  return figures;
}

} // namespace

LayerMeter::LayerMeter(const Pair &pair, const Layer &layer, Effort effort)
    : pair_(pair), layer_(layer), info_(pair.quantized.info(layer.link.quantized)), effort_(effort),
      step_(stepOf(info_.params ? &*info_.params : nullptr)), affine_(exec::affineOf(info_)),
      runsAlone_(layer.region), slices_(layer.slices.size()), wantedHistogram_(binCountFor(pair)),
      gotHistogram_(binCountFor(pair)) {
  if (const int64_t channels = pair.quantized.channelsOf(layer.link.quantized);
      channels <= mostChannels)
    channels_ = ChannelSums(channels);
  if (step_) {
    const quant::Range range = info_.params->range();
    bounds_ = {static_cast<float>(range.min - *step_ / 2),
               static_cast<float>(range.max + *step_ / 2)};
  }
  // A recurrent op's state must follow every sample.
  if (effort.detail == Detail::Layers && layer.region &&
      llvm::any_of(layer.region->steps,
                   [&](size_t step) { return pair.quantized.step(step).kernel->isStateful; }))
    effort_.detail = Detail::Exhaustive;
}

bool LayerMeter::measure(size_t sample, Values values, bool readsClipped, Lockstep &lockstep) {
  isComparable_ &= values.wanted.count() == values.got.count();
  if (!isComparable_)
    return false;
  values.got = readable(values.got, lockstep.pool());
  const bool hasChannels = values.got.rank() > 0 && values.got.shape().back() == channels_.size();
  const ErrorSums sums = errorOf(values, bounds_, hasChannels ? &channels_ : nullptr);
  accumulated_.merge(sums);
  measureSlices(values, &SliceSums::accumulated, 1, lockstep.pool());
  const bool clips = step_ && sums.clipNoise > notableClipping * sums.count * *step_ * *step_ / 12;
  if (const size_t weight = weightOf(sample, sums, clips || readsClipped))
    measureClosely(values, weight, lockstep);
  return clips;
}

size_t LayerMeter::weightOf(size_t sample, const ErrorSums &accumulated, bool hasClipping) const {
  if (effort_.detail != Detail::Layers)
    return effort_.detail == Detail::Exhaustive ? 1 : 0;
  if (hasClipping)
    return 1;
  const size_t values = static_cast<size_t>(accumulated.count) * effort_.sampleCount;
  const size_t stride = std::clamp<size_t>(
      std::min(effort_.sampleCount / fewestSamples, values / fewestValuesFor(pair_)), 1,
      longestStride);
  // One sample of each run, at a place that varies, as samples may come in a cycle of classes.
  const size_t run = sample / stride;
  const size_t length = std::min(stride, effort_.sampleCount - run * stride);
  return sample % stride == (run * 2654435761U >> 16) % length ? length : 0;
}

Tensor LayerMeter::readable(const Tensor &stored, exec::BufferPool &pool) const {
  const bool hasOneScale = info_.params && info_.params->scales.size() == 1;
  return hasOneScale && exec::isStored(stored.type()) ? stored : realValuesOf(stored, info_, pool);
}

ErrorSums LayerMeter::errorOf(const Values &values, exec::Clamp bounds,
                              ChannelSums *channels) const {
  return measureError(values.wanted.values(), exec::simd::sourceAt(values.got), affine_, bounds,
                      channels);
}

void LayerMeter::measureClosely(const Values &values, size_t weight, Lockstep &lockstep) {
  exec::BufferPool &pool = lockstep.pool();
  const auto rounded = [&](const Tensor &real) {
    return readable(storedValuesOf(real, info_, pool), pool);
  };
  wantedHistogram_.add(values.wanted.values(), weight);
  if (values.got.width() == 1)
    gotBytes_.add(values.got.values<uint8_t>(), weight);
  else
    gotHistogram_.add(realValuesOf(values.got, info_, pool).values(), weight);
  if (!slices_.empty())
    measureSlices({values.wanted, rounded(values.wanted).reshaped(values.got.shape())},
                  &SliceSums::rounding, weight, pool);

  Values alone =
      layer_.step ? Values() : Values{values.wanted, realValuesOf(values.got, info_, pool)};
  try {
    if (runsAlone_)
      alone = lockstep.runAlone(layer_);
  } catch (const Error &) {
    // The two regions do not take the same inputs after all; the other figures still hold.
    runsAlone_ = false;
  }
  if (!alone.got || alone.wanted.count() != alone.got.count())
    return;
  const auto times = static_cast<double>(weight);
  local_.merge(measureError(alone.wanted.values(), alone.got.values()), times);
  if (alone.wanted.count() == values.wanted.count())
    inherited_.merge(measureError(values.wanted.values(), alone.wanted.values()), times);
  if (!step_)
    return;
  const Tensor best = rounded(alone.wanted);
  rounding_.merge(errorOf({alone.wanted, best}), times);
  // Only its noise is used, which is the same either way round.
  arithmetic_.merge(errorOf({alone.got, best}), times);
}

void LayerMeter::measureSlices(const Values &values, ErrorSums SliceSums::*sums, size_t weight,
                               exec::BufferPool &pool) {
  const exec::ShapeRef shape = values.got.shape();
  if (slices_.empty() || layer_.sliceAxis >= std::ssize(shape) ||
      shape[layer_.sliceAxis] != layer_.slices.back().end)
    return;
  for (const auto [slice, sliceSums] : llvm::zip_equal(layer_.slices, slices_)) {
    const exec::View view =
        exec::View::dense(shape).sliced(layer_.sliceAxis, slice.begin, slice.end - slice.begin);
    const auto partOf = [&](const Tensor &whole) {
      Tensor part = pool.allocate(whole.type(), view.shape);
      exec::copyView(whole, view, part, exec::View::dense(view.shape));
      return part;
    };
    (sliceSums.*sums)
        .merge(errorOf({partOf(values.wanted), partOf(values.got)}), static_cast<double>(weight));
  }
}

void LayerMeter::merge(LayerMeter other) {
  isComparable_ &= other.isComparable_;
  runsAlone_ &= other.runsAlone_;
  accumulated_.merge(other.accumulated_);
  local_.merge(other.local_);
  rounding_.merge(other.rounding_);
  arithmetic_.merge(other.arithmetic_);
  inherited_.merge(other.inherited_);
  analysis::merge(channels_, other.channels_);
  for (const auto [ours, theirs] : llvm::zip_equal(slices_, other.slices_)) {
    ours.accumulated.merge(theirs.accumulated);
    ours.rounding.merge(theirs.rounding);
  }
  wantedHistogram_.merge(std::move(other.wantedHistogram_));
  gotHistogram_.merge(std::move(other.gotHistogram_));
  gotBytes_.merge(other.gotBytes_);
}

std::optional<double> LayerMeter::inheritedSqnrDb() const {
  if (!runsAlone_ || inherited_.count == 0)
    return std::nullopt;
  return figuresOf(inherited_, accumulated_, step_).sqnrDb;
}

std::optional<double> LayerMeter::sqnrDbWithoutClipping() const {
  if (local_.count == 0 ||
      accumulated_.clipNoise / accumulated_.count <= local_.noise / local_.count / 2)
    return std::nullopt;
  return figuresOf(arithmetic_, accumulated_, step_).sqnrDb;
}

snapshot::LayerError LayerMeter::result() const {
  const Network &network = pair_.quantized;
  snapshot::LayerError error{
      .node = network.nodeOf(layer_.named),
      .name = printable(network.info(layer_.named).name),
      .op = layer_.step ? printable(network.op(*layer_.step).name) : "INPUT",
      .referenceName =
          printable(pair_.reference.info(pair_.reference.sourceOf(layer_.link.reference)).name),
      .depth = network.depthOf(layer_.named),
      .params = info_.params,
      .range = accumulated_.range(),
      .accumulated = accumulated_.figures(step_),
      .clippedShare = accumulated_.count > 0 ? accumulated_.clipped / accumulated_.count : 0,
  };
  if (local_.count > 0 && (runsAlone_ || !layer_.step)) {
    error.local = figuresOf(local_, accumulated_, step_);
    if (step_)
      error.roundingSqnrDb = figuresOf(rounding_, accumulated_, step_).sqnrDb;
  }

  if (const uint64_t total = wantedHistogram_.total()) {
    StreamingHistogram got = gotHistogram_;
    gotBytes_.addTo(got, [&](uint8_t byte) {
      return affine_.dequantize(info_.type == ElementType::Int8 ? static_cast<int8_t>(byte) : byte);
    });
    quant::Range span = error.range;
    const quant::Range other = step_ ? info_.params->range() : got.range();
    span = {std::min(span.min, other.min), std::max(span.max, other.max)};
    error.referenceHistogram = {span, wantedHistogram_.sharesOver(span, shownBins)};
    error.quantizedHistogram = {span, got.sharesOver(span, shownBins)};
    error.bulk = {wantedHistogram_.quantile(0.001), wantedHistogram_.quantile(0.999)};
    error.zeroShare =
        static_cast<double>(wantedHistogram_.zeroCount()) / static_cast<double>(total);
  }
  error.channels = errorsOf(channels_);
  for (const auto [slice, sums] : llvm::zip_equal(layer_.slices, slices_))
    if (sums.accumulated.count > 0)
      error.slices.push_back({printable(network.info(slice.operand).name), slice.begin, slice.end,
                              sums.accumulated.range(),
                              figuresOf(sums.rounding, sums.accumulated, step_),
                              sums.accumulated.figures(step_)});
  return error;
}

} // namespace quantlens::analysis
