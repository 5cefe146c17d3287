#pragma once

#include "core/recipe/Recipe.h"
#include "core/session/IrListing.h"
#include "core/session/PassCatalog.h"
#include "core/session/State.h"
#include "core/snapshot/Causes.h"
#include "core/support/Job.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace quantlens::samples {
struct SignatureInputs;
} // namespace quantlens::samples

namespace quantlens::snapshot {
enum class Detail : uint8_t;
struct ExportSummary;
struct Finding;
struct Findings;
struct Fix;
struct FixPreview;
struct Sensitivity;
struct Side;
struct Target;
struct TuningGoal;
struct Weights;
} // namespace quantlens::snapshot

namespace quantlens::session {

struct ExportRequest;
struct Part;
struct SavedStep;
struct Work;

/// One open model and the history of its steps: the one door for the window and the command line.
///
/// One thread at a time may use it. A call that throws (Error, Cancelled) leaves it as it was.
class Session {
public:
  /// Opens a .tflite, .mlir, .pb or .pbtxt file, or a SavedModel folder.
  explicit Session(const std::filesystem::path &model, const Job &job = {},
                   const formats::ImportOptions &options = {});
  ~Session();

  /// Plain data, safe to hand to another thread.
  State state();
  /// `state` takes the snapshots that it lacks, which cannot be cancelled. After this, each step
  /// takes its own, under its job.
  void keepSnapshots(const Job &job = {});
  /// For a caller that only exports from now on: `state` no longer describes the steps on the way,
  /// nor what the current one changed.
  void skipOtherSnapshots();
  /// The current step's IR against the previous step's.
  IrListing irListing(const Job &job = {});

  /// What samples must supply: first for the signature that is run, then for the others.
  std::vector<samples::SignatureInputs> sampleInputs() const;
  /// Checks that the samples fit the model. Drops the steps that rest on earlier samples.
  void setSamples(const samples::Source &samples, const Job &job = {});
  /// Whether their files have been rewritten or removed since `setSamples`.
  bool areSamplesOutdated() const;
  /// Drops the steps that the new choices would change.
  void setRecipe(const recipe::Recipe &recipe);

  /// Goes to the next step: at once if it has run before, else by running it.
  void step(const Job &job = {});
  /// Steps to the end. If a step throws, those before it are kept.
  void run(const Job &job = {});
  /// Goes to a step that has run. Later steps stay, so that `step` returns to them.
  void goTo(size_t step);
  /// Runs a textual pass pipeline, such as "tfl-quantize{ops-blocklist=add}", as one step after
  /// the current one. Later steps are dropped; the stages that have not run are still to come.
  void runPasses(const std::string &pipeline, const Job &job = {});

  /// Does the next small step: of the current step if inside it and not at its end, else the first
  /// of the next step. A step without small ones is done whole. While inside, `step` goes to the
  /// current step's end, and every other move leaves too.
  void stepInto(const Job &job = {});
  /// Goes to the place in the current step at which `position` small steps are done.
  void seek(size_t position, const Job &job = {});
  /// Goes forwards, through later steps too, to the next small step that touches `node`. Returns
  /// false, and stays, if there is none; steps that it ran on the way are kept.
  bool runUntilChanged(snapshot::NodeId node, const Job &job = {});

  /// Why a tensor of the current snapshot, or the quantized one that it is a cast of, has its
  /// scale.
  snapshot::Causes why(snapshot::Index graph, snapshot::Index tensor);
  /// What the steps so far had to say about an op: each pattern that declined it, with its reason,
  /// and each warning.
  std::vector<snapshot::Property> whyUnchanged(snapshot::NodeId node) const;
  /// The values of a constant of the current snapshot. They outlive the session.
  snapshot::Weights weights(snapshot::Index graph, snapshot::Index tensor, const Job &job = {});

  /// A step that has run, or without one the current place, to be held against another. It is the
  /// same pointer for as long as anyone keeps it, and outlives the session.
  std::shared_ptr<const snapshot::Side> side(std::optional<size_t> step, const Job &job = {});

  /// The float model to compare with. Without one, that is the model as it was opened or, if that
  /// is quantized already, its dequantized twin. An empty path returns to that.
  void setReference(const std::filesystem::path &model, const Job &job = {});
  /// Runs the current place beside the reference on the samples. The result is kept with the step.
  std::shared_ptr<const snapshot::Comparison> compare(snapshot::Detail detail, const Job &job = {});
  /// Gives each step that has run its `outputSqnrDb`. Steps that are done stay so if it throws.
  void measureSteps(const Job &job = {});
  /// From now on, keeps up to `budget` bytes of results, so that measuring the outputs runs only
  /// what lies downstream of a change. It changes no figure.
  void rememberResults(size_t budget = size_t{512} << 20);

  /// The findings at the current place. The checks that need data use `State::comparison`, and are
  /// listed as not checked without it.
  snapshot::Findings check(const snapshot::Target &target, const Job &job = {});
  /// Tries the fix on a copy.
  snapshot::FixPreview previewFix(const snapshot::Finding &finding, const snapshot::Fix &fix,
                                  const snapshot::Target &target, const Job &job = {});
  /// One action for `undo`.
  void applyFix(const snapshot::Fix &fix, const Job &job = {});
  /// Applies each fix that needs no choice, until none is left. Returns their titles.
  std::vector<std::string> fixAll(const snapshot::Target &target, const Job &job = {});

  /// Makes the rules hold at the current step, as one action for `undo`. A model that we quantize
  /// gets them in its recipe and is quantized again; one that came quantized gets a new step.
  void edit(const std::vector<recipe::Rule> &rules, const std::string &title, const Job &job = {});
  /// Takes back the last edit, fix, pass, tuning or change of recipe.
  void undo(const Job &job = {});
  void redo(const Job &job = {});

  /// Ranks the float model's ops and regions under the present recipe.
  snapshot::Sensitivity sensitivity(const Job &job = {});
  /// Quantizes with a tuned step in place of calibration, to the end of the pipeline. If it is
  /// cancelled once it has a model, it keeps the best so far and returns.
  snapshot::Tuning tune(const snapshot::TuningGoal &goal, const Job &job = {});

  /// Adds a step that turns `tf` ops into TensorFlow Lite ones, if there are any. An export or a
  /// run does that by itself, but out of sight.
  void lowerToTflite(const Job &job = {});

  /// Writes the current place, or a part of it, and says what that changed. A .tflite is read back
  /// and checked before it replaces anything. No file that the session reads is overwritten.
  snapshot::ExportSummary exportModel(const ExportRequest &request, const Job &job = {});
  /// The same for the whole model, with no target.
  void exportModel(const std::filesystem::path &path, bool acceptLosses = false,
                   const Job &job = {});
  /// Runs the current place on the samples and writes what reaches the part's inputs as .npz.
  void writePartInputs(const Part &part, const std::filesystem::path &npz, const Job &job = {});
  /// Runs the current step on the samples and writes its outputs, or all its tensors, as .npz.
  /// Returns a sentence for each op that could not be executed, whose dependents are missing too.
  std::vector<std::string> writeOutputs(const std::filesystem::path &npz, bool allTensors,
                                        const Job &job = {});

  Work work() const;
  /// The titles of the user's own steps, and of a tuning, that other samples would drop.
  std::vector<std::string> workOnSamples() const;
  /// Whether the current step's model shows all of `work`.
  bool showsAllWork() const;
  /// The steps that have run, after the import.
  std::vector<SavedStep> savedSteps() const;
  /// Takes a saved recipe, whose rules may name what only its steps will bring.
  void restoreRecipe(const recipe::Recipe &recipe);
  /// Runs a saved step after the current one.
  void restoreStep(const SavedStep &step, const Job &job = {});

private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// Throws now what `exportModel` would throw for the file's name, before any long work.
void checkExportName(const std::filesystem::path &path);

} // namespace quantlens::session
