#pragma once

#include "core/session/IrListing.h"
#include "core/session/PassCatalog.h"
#include "core/session/Recipe.h"
#include "core/session/State.h"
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
  /// Opens a .tflite or .mlir file.
  explicit Session(const std::filesystem::path &model, const Job &job = {});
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
