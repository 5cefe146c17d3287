#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace quantlens {

/// For a message about a name that is not among `names`: "; the nearest name is 'conv1'", or that
/// for up to `count` names. Empty if there are none.
std::string offerNearest(llvm::StringRef wanted, llvm::ArrayRef<llvm::StringRef> names,
                         size_t count = 1);

} // namespace quantlens
