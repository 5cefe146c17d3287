#include "core/session/ImportText.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::session {
using llvm::StringRef;

std::vector<std::string> parseNames(const std::string &text) {
  std::vector<std::string> names;
  for (const StringRef name : llvm::split(text, ','))
    if (!name.trim().empty())
      names.push_back(name.trim().str());
  return names;
}

std::vector<std::vector<int64_t>> parseShapes(const std::string &text) {
  std::vector<std::vector<int64_t>> shapes;
  const std::string lowerCase = StringRef(text).trim().lower();
  if (lowerCase.empty())
    return shapes;
  const bool usesX = StringRef(lowerCase).contains('x') || StringRef(lowerCase).contains("scalar");
  for (StringRef shape : llvm::split(lowerCase, usesX ? ',' : ':')) {
    std::vector<int64_t> &sizes = shapes.emplace_back();
    shape = shape.trim(" []()");
    if (shape.empty() || shape == "scalar")
      continue;
    for (StringRef word : llvm::split(shape, usesX ? 'x' : ',')) {
      word = word.trim();
      int64_t &size = sizes.emplace_back(-1);
      if (word != "?" && word != "none" && (word.getAsInteger(10, size) || size < -1))
        fail("input shapes: '{0}' is not a size; write shapes as 1x49x10,?x3", printable(word));
    }
  }
  return shapes;
}

} // namespace quantlens::session
