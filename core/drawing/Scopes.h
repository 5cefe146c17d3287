#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace quantlens::drawing {

/// A beginning of an op's name, which it may share with others.
struct Scope {
  llvm::StringRef path;
  /// It ends within a word such as `block_1_expand`, rather than at a slash.
  bool isGuessed = false;
};

/// The outermost first.
using Scopes = llvm::SmallVector<Scope, 8>;

/// A converter joins the names of the ops that it fuses with semicolons, the last op first. These
/// are the scopes of the first two; those after them mostly stem from shared constants.
std::pair<Scopes, Scopes> scopesIn(llvm::StringRef name);

/// The last part of a scope's path, without the Python module that a class is from.
std::string titleOfScope(llvm::StringRef path);

} // namespace quantlens::drawing
