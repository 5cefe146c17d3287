#pragma once

#include "core/session/Session.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

namespace quantlens::cli {

/// True if some op, other than a cast, works on integers.
bool hasQuantizedOps(const snapshot::Snapshot &model);

/// Explains each tensor of that name or, for an empty one, all that are quantized: to `out` for
/// people, and in the result for programs. Throws an Error that offers similar names, or says that
/// the tensor is not quantized.
llvm::json::Object reportWhy(session::Session &session, const std::string &name,
                             llvm::raw_ostream &out);

} // namespace quantlens::cli
