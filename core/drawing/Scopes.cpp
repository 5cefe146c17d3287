#include "core/drawing/Scopes.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::drawing {
namespace {

using llvm::StringRef;

constexpr size_t mostScopes = 16;
constexpr StringRef digits = "0123456789";

bool isNumber(StringRef text) {
  return text.find_first_not_of(digits) == StringRef::npos;
}

/// "3", "block3" and "block4a" tell one of several apart. "conv2d" does not.
bool endsInOrdinal(StringRef word) {
  if (word.size() > 1 && llvm::isLower(word.back())) {
    if (word.back() == 'd' && !word.starts_with_insensitive("block"))
      return false;
    word = word.drop_back();
  }
  return !word.empty() && llvm::isDigit(word.back());
}

/// A part such as `conv3_block2_add_1` is cut after each ordinal that more than numbers follow.
void guessScopes(StringRef name, size_t begin, size_t end, Scopes &scopes) {
  while (end > begin && !llvm::isAlpha(name[end - 1]))
    --end;
  for (size_t at = begin; at < end && scopes.size() < mostScopes; ++at) {
    if (name[at] != '_' && name[at] != '.')
      continue;
    if (endsInOrdinal(name.slice(begin, at)))
      scopes.push_back({name.take_front(at), true});
    begin = at + 1;
  }
}

Scopes scopesOfPath(StringRef name, bool endsInScope) {
  Scopes scopes;
  for (size_t begin = 0; begin < name.size() && scopes.size() < mostScopes;) {
    const size_t end = std::min(name.find('/', begin), name.size());
    guessScopes(name, begin, end, scopes);
    if (end > begin && (end < name.size() || endsInScope))
      scopes.push_back({name.take_front(end)});
    begin = end + 1;
  }
  return scopes;
}

} // namespace

std::pair<Scopes, Scopes> scopesIn(StringRef name) {
  auto [first, rest] = name.split(';');
  // From PyTorch, a name is the path of a module and a semicolon, and perhaps a number.
  const bool isModule = first.size() < name.size() && isNumber(rest.split(';').first);
  StringRef second;
  while (!rest.empty() && (isNumber(second) || second == first))
    std::tie(second, rest) = rest.split(';');
  return {scopesOfPath(first, isModule),
          isNumber(second) ? Scopes() : scopesOfPath(second, isModule)};
}

std::string titleOfScope(StringRef path) {
  const StringRef part = path.substr(path.rfind('/') + 1);
  const auto [module, last] = part.rsplit('.');
  const bool isClass = !last.empty() && (llvm::isUpper(last.front()) || last.front() == '_');
  return (isClass && module != "tf" ? last : part).str();
}

} // namespace quantlens::drawing
