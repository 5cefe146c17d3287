#pragma once

#include "app/cli/Commands.h"
#include "app/cli/ProgressLine.h"
#include "core/session/Session.h"

#include <llvm/Support/JSON.h>

namespace quantlens::cli {

/// A session set up as the arguments say, and the progress line for its work.
struct Work {
  explicit Work(const Arguments &arguments);
  /// After a result, says what the user should know of the samples behind it.
  ~Work();

  bool hasSamples() const { return !samples.empty(); }
  /// Throws an Error that offers random inputs unless there are samples for `purpose`.
  void requireSamples(const char *purpose) const;

  /// Adds what is known of the samples, and prints it.
  void printJson(llvm::json::Object result,
                 llvm::function_ref<void(llvm::json::OStream &)> addMoreKeys = {});

  /// Says what was written: `result` for programs, `detail` for people.
  void reportWritten(llvm::json::Object result, const std::string &detail);
  /// Writes the current step and says so; `result` has the command's own JSON keys.
  void exportModel(llvm::json::Object result = {});

  const Arguments &arguments;
  ProgressLine progress;
  samples::Source samples;
  recipe::Recipe recipe;
  session::Session session;
  samples::Contents sampleContents;
};

/// For a command that rounds: the model cannot be had back from its result.
void checkRoundedOutput(const Arguments &arguments);
void requireExtension(const std::string &path, const char *extension);

} // namespace quantlens::cli
