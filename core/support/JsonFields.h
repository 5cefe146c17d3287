#pragma once

#include "core/support/Error.h"

#include <llvm/Support/JSON.h>

#include <optional>

namespace quantlens {

/// Throws an Error with the line and column of the first fault.
llvm::json::Value parseJson(llvm::StringRef text);

/// A JSON object whose members must all be known, so that a misspelt one is not ignored.
class JsonFields {
public:
  JsonFields(const llvm::json::Value &value, std::initializer_list<llvm::StringRef> known);

  const llvm::json::Value *find(llvm::StringRef name) const { return object_->get(name); }

  /// Without `otherwise`, it must be there.
  template <typename T>
  T get(llvm::StringRef name, const std::optional<T> &otherwise = std::nullopt) const {
    if (!find(name) && otherwise)
      return *otherwise;
    if (!find(name))
      fail("'{0}' is missing", name);
    T result{};
    llvm::json::Path::Root root(name);
    if (!fromJSON(*find(name), result, root))
      throw Error(llvm::toString(root.getError()));
    return result;
  }

private:
  const llvm::json::Object *object_;
};

} // namespace quantlens
