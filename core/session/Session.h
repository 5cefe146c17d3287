#pragma once

#include "core/session/IrListing.h"
#include "core/session/PassCatalog.h"
#include "core/session/Recipe.h"
#include "core/session/State.h"
#include "core/snapshot/Causes.h"
#include "core/support/Job.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace quantlens::session {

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
  /// The current step's IR against the previous step's.
  IrListing irListing(const Job &job = {});

  /// Checks that the samples fit the model. Drops the steps that rest on earlier samples.
  void setSamples(const std::filesystem::path &samples, const Job &job = {});
  /// Drops the steps that the new choices would change.
  void setRecipe(const Recipe &recipe);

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

  /// Adds a step that turns `tf` ops into TensorFlow Lite ones, if there are any. An export or a
  /// run does that by itself, but out of sight.
  void lowerToTflite(const Job &job = {});

  /// Writes the current step, as .tflite or .mlir by the extension. If the state lists
  /// `exportLosses`, a .tflite is refused unless `acceptLosses` is set.
  void exportModel(const std::filesystem::path &path, bool acceptLosses = false,
                   const Job &job = {});
  /// Runs the current step on the samples and writes its outputs, or all its tensors, as .npz.
  void writeOutputs(const std::filesystem::path &npz, bool allTensors, const Job &job = {});

private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// Throws now what `exportModel` would throw for the file's name, before any long work.
void checkExportName(const std::filesystem::path &path);

} // namespace quantlens::session
