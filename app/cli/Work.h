#pragma once

#include "app/cli/Commands.h"
#include "app/cli/ProgressLine.h"
#include "core/session/ExportRequest.h"
#include "core/session/Project.h"
#include "core/session/SavedSession.h"

#include <llvm/Support/JSON.h>

namespace quantlens::cli {

/// Whether the output may take the place of the model. After rounding, that could not be had back.
enum class Replacing : uint8_t { Refused, Allowed };

/// A session set up as the arguments, and any session file among them, say, and the progress line
/// for its work.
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
  /// Throws now if the output is a file that the session reads.
  void checkOutput(Replacing replacing);
  /// Writes the current step and says so; `result` has the command's own JSON keys.
  void exportModel(Replacing replacing, llvm::json::Object result = {});
  session::ExportRequest exportRequest() const;

  const Arguments &arguments;
  ProgressLine progress;
  /// Set if MODEL is a .qlens file.
  std::optional<session::SavedSession> saved;
  samples::Source samples;
  recipe::Recipe recipe;
  snapshot::Target target;

private:
  session::Session &open();
  session::Session &reopen();
  void changeRecipe();

  /// One of these two is set. A project hashes the model, which only a saved session needs.
  std::unique_ptr<session::Project> project_;
  std::unique_ptr<session::Session> opened_;

public:
  session::Session &session;
  samples::Contents sampleContents;
};

/// For a session file, the model that it starts from.
std::string modelOf(const std::string &path);
void requireExtension(const std::string &path, const char *extension);

} // namespace quantlens::cli
