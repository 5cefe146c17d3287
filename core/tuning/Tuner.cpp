#include "core/tuning/Tuner.h"

#include "core/tuning/Equalisation.h"
#include "core/tuning/RangeSearch.h"
#include "core/tuning/Regions.h"
#include "core/tuning/Sweep.h"

namespace quantlens::tuning {
namespace {

constexpr double heldOutShare = 0.25;
/// Samples to come differ from those at hand, so widening goes this many standard errors further.
constexpr double safetyMargin = 1.5;
constexpr int mostErrorMaps = 7;

struct Scored {
  Candidate candidate;
  Score score;
};

double worstSqnrDb(const Errors &errors, double standardErrors = 0) {
  return *llvm::min_element(errors.sqnrsDb(standardErrors));
}

/// So few samples are held out that one decides too much; the fitted ones must agree.
std::optional<double> accuracyDropOf(const Score &score) {
  return std::max(score.heldOut.accuracyDrop(), score.originals.accuracyDrop());
}

class Tuner {
public:
  Tuner(const Network &network, const SampleSupply &supply, const Quantizer &quantizer,
        const snapshot::TuningGoal &goal, const Job &job)
      : network_(network), goal_(goal), job_(job),
        samples_(SampleSplit::draw(network, supply, heldOutShare, job)),
        judge_(network, samples_, quantizer, job), start_(scored(Candidate(network))),
        best_(start_) {}

  Tuned run() {
    if (goal_.maxAccuracyDrop && !accuracyDropOf(start_.score))
      fail("no output is a row of class scores, so there is no accuracy to keep");
    try {
      improve();
      if (goal_.sqnrDb || goal_.maxAccuracyDrop)
        widen();
    } catch (const Cancelled &) {
      report_.wasCancelled = true;
    }
    return {best_.candidate, finishReport()};
  }

private:
  Scored scored(Candidate candidate, bool withFitted = false) {
    job_.report("Checking the quantized model");
    Score score = judge_.score(candidate, withFitted);
    return {std::move(candidate), std::move(score)};
  }

  /// Better on average, and with no output more than a decibel worse than it started.
  bool isGain(const Score &score) const {
    // The pipeline leaves an op float whose kernel would refuse its new scales.
    if (score.int8OpCount < start_.score.int8OpCount)
      return false;
    const auto soft = &Errors::OfSample::softNoises;
    const std::vector<double> noises = score.heldOut.total(soft);
    const std::vector<double> before = best_.score.heldOut.total(soft);
    for (const auto [noise, first] : llvm::zip_equal(noises, start_.score.heldOut.total(soft)))
      if (noise > 1.26 * first)
        return false;
    return relativeError(noises, before) < relativeError(before, before);
  }

  /// Keeps the best of the proposals, if one beats the model so far, and says whether one did.
  bool consider(const char *title, std::vector<Candidate> proposals) {
    snapshot::Tuning::Stage stage{title, -INFINITY};
    for (Candidate &proposal : proposals) {
      Scored next = scored(std::move(proposal));
      const double sqnrDb = next.score.heldOut.sqnrDb();
      if (isGain(next.score)) {
        best_ = std::move(next);
        stage = {title, sqnrDb, true};
      } else if (!stage.wasKept) {
        stage.sqnrDb = std::max(stage.sqnrDb, sqnrDb);
      }
    }
    return report_.stages.emplace_back(std::move(stage)).wasKept;
  }

  void improve() {
    const llvm::ArrayRef<Sample> samples = samples_.fitted;
    const auto swept = [&](const Candidate &candidate, SweepOptions options, const char *activity) {
      return sweep(candidate, samples, options, activity, job_);
    };
    if (Candidate next = withoutSaturation(best_.candidate); next.ranges != best_.candidate.ranges)
      consider("saturation", {std::move(next)});
    if (Candidate next = withAlignedInputs(best_.candidate, samples);
        next.ranges != best_.candidate.ranges)
      consider("input steps", {std::move(next)});
    consider("weight rounding",
             {swept(best_.candidate, {.roundsWeights = true}, "Rounding weights")});
    std::vector<Candidate> equalised;
    // Gains make the next weights harder to round, so the two are judged together.
    if (const Equalisation equalisation(network_, samples_, job_); equalisation.isPossible())
      for (const double strength : {0.5, 0.9})
        equalised.push_back(swept(equalisation.appliedTo(best_.candidate, strength),
                                  {.roundsWeights = true}, "Equalising channels"));
    const bool isRefused = !equalised.empty() && !consider("channel equalisation", equalised);
    consider("ranges", searchRanges(best_.candidate, samples_, job_));
    // A range that is far too wide can hide what equalisation wins.
    if (isRefused)
      consider("equalisation and ranges", searchRanges(equalised.back(), samples_, job_));
    equalised.clear();
    consider("weight refit", {swept(best_.candidate, {.roundsWeights = true, .refitsWeights = true},
                                    "Refitting weights")});
    consider("bias correction",
             {swept(best_.candidate, {.correctsBiases = true}, "Correcting biases")});

    // Soft readings chose each stage, but the true ones have the last word.
    const std::vector<double> before = start_.score.heldOut.total(&Errors::OfSample::noises);
    if (relativeError(best_.score.heldOut.total(&Errors::OfSample::noises), before) >
        relativeError(before, before)) {
      best_ = start_;
      for (snapshot::Tuning::Stage &stage : report_.stages)
        stage.wasKept = false;
    }
  }

  bool meetsGoal(const Score &score) const {
    return (!goal_.sqnrDb || worstSqnrDb(score.heldOut) >= *goal_.sqnrDb) &&
           (!goal_.maxAccuracyDrop || accuracyDropOf(score) <= *goal_.maxAccuracyDrop);
  }

  /// Of SQNR, until the goal can be trusted to hold on other samples.
  double missingDb(const Score &score) const {
    return goal_.sqnrDb.value_or(-INFINITY) -
           std::min(worstSqnrDb(score.heldOut), worstSqnrDb(score.originals, safetyMargin));
  }

  bool isDone(const Score &score) const { return meetsGoal(score) && missingDb(score) <= 0; }

  void addPoint(const Score &score, std::string title) {
    report_.curve.push_back({score.int8MacShare, worstSqnrDb(score.heldOut), std::move(title)});
  }

  void widen() {
    best_ = scored(best_.candidate, /*withFitted=*/true);
    addPoint(best_.score, "");
    if (isDone(best_.score))
      return;
    report_.stages.push_back({"widening", best_.score.heldOut.sqnrDb()});
    Scored widest = best_;
    widest.candidate.wideRanges = withObservedRanges(best_.candidate, samples_, job_).wideRanges;
    for (int round = 0; round < mostErrorMaps && !isDone(best_.score); ++round) {
      ErrorMap errors(widest.candidate, samples_.fitted, round == 0 ? 12 : 4, job_);
      const std::vector<Region> order = errors.wideningOrder(job_);
      if (order.empty())
        return;
      widenAlong(order, widest);
    }
  }

  /// Until the goal holds, or the estimates behind the order have gone stale.
  void widenAlong(llvm::ArrayRef<Region> order, Scored &widest) {
    const double startDb = worstSqnrDb(widest.score.originals);
    Candidate candidate = widest.candidate;
    double errorLeft = 1;
    double measuredAtDb = 0;
    for (const auto [index, region] : llvm::enumerate(order)) {
      for (const size_t op : region.ops)
        candidate.precisions[op] =
            network_.layers[op].widened(candidate.precisions[op], region.precision);
      errorLeft -= region.gain;
      const double promisedDb = sqnrDbOf(1, errorLeft);
      // Measuring is dear, so it waits until the estimates promise a good part of what is missing.
      const double leastDb = (goal_.maxAccuracyDrop ? 0.5 : 0.1) + 0.02 * report_.curve.size();
      const double stepDb = std::max(leastDb, std::min(missingDb(widest.score) / 3, 3.0));
      if (index + 1 < order.size() && promisedDb - measuredAtDb < stepDb)
        continue;
      measuredAtDb = promisedDb;
      widest = scored(candidate, /*withFitted=*/true);
      addPoint(widest.score, titleOf(network_, region.ops));
      if (rankOf(widest.score) > rankOf(best_.score)) {
        best_ = widest;
        report_.stages.back() = {"widening", best_.score.heldOut.sqnrDb(), true};
      }
      if (isDone(best_.score) || worstSqnrDb(widest.score.originals) - startDb < promisedDb - 3)
        return;
    }
  }

  std::tuple<bool, bool, double> rankOf(const Score &score) const {
    return {isDone(score), meetsGoal(score), worstSqnrDb(score.heldOut)};
  }

  snapshot::Tuning finishReport() {
    const Score &score = best_.score;
    if (report_.curve.empty())
      addPoint(score, "");
    report_.startSqnrDb = start_.score.heldOut.sqnrDb();
    report_.sqnrDb = score.heldOut.sqnrDb();
    report_.accuracyDrop = accuracyDropOf(score);
    report_.int8MacShare = score.int8MacShare;
    report_.isGoalMet = meetsGoal(score);
    for (const auto [output, before, after] :
         llvm::enumerate(start_.score.heldOut.sqnrsDb(), score.heldOut.sqnrsDb()))
      report_.outputs.push_back({printable(judge_.outputs().nameOf(output)), before, after});
    report_.fittedSampleCount = samples_.fitted.size();
    report_.heldOutSampleCount = samples_.heldOut.size();
    return report_;
  }

  const Network &network_;
  snapshot::TuningGoal goal_;
  Job job_;
  SampleSplit samples_;
  Judge judge_;
  Scored start_;
  Scored best_;
  snapshot::Tuning report_;
};

} // namespace

Tuned tune(const Network &network, const SampleSupply &samples, const Quantizer &quantizer,
           const snapshot::TuningGoal &goal, const Job &job) {
  return Tuner(network, samples, quantizer, goal, job).run();
}

std::string titleOf(const Network &network, llvm::ArrayRef<size_t> ops) {
  const auto nameOf = [&](size_t index) {
    const exec::Op &op = network.graph().ops[index];
    return printable(op.outputs.empty() ? op.name : network.program.tensors[op.outputs[0]].name);
  };
  return ops.size() == 1 ? nameOf(ops.front()) : nameOf(ops.front()) + " to " + nameOf(ops.back());
}

} // namespace quantlens::tuning
