#pragma once

#include "app/cli/Commands.h"
#include "app/cli/ProgressLine.h"
#include "core/session/Session.h"

#include <llvm/Support/JSON.h>

namespace quantlens::cli {

/// A session set up as the arguments say, and the progress line for its work.
struct Work {
  explicit Work(const Arguments &arguments);

  /// Says what was written: `result` for programs, `detail` for people.
  void reportWritten(llvm::json::Object result, const std::string &detail);
  /// Writes the current step and says so; `result` has the command's own JSON keys.
  void exportModel(llvm::json::Object result = {});

  const Arguments &arguments;
  ProgressLine progress;
  session::Session session;
};

void printJson(llvm::json::Object result);
void requireExtension(const std::string &path, const char *extension);

} // namespace quantlens::cli
