#include "core/support/Limits.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::limits {

void checkOps(size_t count) {
  if (count > ops)
    fail("the model has {0:N} ops; the limit is {1:N}", count, ops);
}

void checkRank(size_t axisCount) {
  if (axisCount > rank)
    fail("a tensor has {0:N} axes; the limit is {1}", axisCount, rank);
}

void checkCallDepth(size_t depth) {
  if (depth > nesting)
    fail("calls nest too deeply; the limit is {0} levels", nesting);
}

void checkBrackets(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    switch (text[at]) {
    case '"':
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\';
      break;
    case '/':
      if (text.substr(at).starts_with("//"))
        at = std::min(text.find('\n', at), text.size());
      break;
    case '-': at += text.substr(at).starts_with("->"); break;
    case '(':
    case '[':
    case '{':
    case '<':
      if (++depth > nesting)
        fail("its brackets nest too deeply; the limit is {0} levels", nesting);
      break;
    case ')':
    case ']':
    case '}':
    case '>': depth = std::max(depth - 1, 0); break;
    default: break;
    }
  }
}

void checkUnpackedBytes(uint64_t byteCount) {
  if (byteCount > unpackedBytes)
    fail("a repeated or sparse constant would unpack to {0}; the limit is {1}",
         formatByteCount(byteCount), formatByteCount(unpackedBytes));
}

void checkLoopRounds(size_t count) {
  if (count > loopRounds)
    fail("its loop does not end; the limit is {0:N} rounds", loopRounds);
}

void checkSamples(uint64_t count) {
  if (count > samples)
    fail("there are {0:N} samples; the limit is {1:N}", count, samples);
}

} // namespace quantlens::limits
