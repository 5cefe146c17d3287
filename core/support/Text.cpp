#include "core/support/Text.h"

#include "core/support/Error.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace quantlens {

std::string formatShape(std::span<const int64_t> shape) {
  if (shape.empty())
    return "scalar";
  std::string text;
  for (const int64_t size : shape) {
    if (!text.empty())
      text += 'x';
    text += size < 0 ? "?" : std::to_string(size);
  }
  return text;
}

std::string formatNumber(double value, int digits) {
  std::array<char, 40> text{};
  char *end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr;
  return {text.data(), end};
}

std::string formatByteCount(uint64_t bytes) {
  constexpr std::array units = {"B", "kB", "MB", "GB", "TB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit)
    amount /= 1000;
  return formatNumber(amount, 3) + " " + units[unit];
}

std::string formatCount(uint64_t count, std::string_view noun) {
  return formatted("{0:N} {1}{2}", count, noun, count == 1 ? "" : "s");
}

/// Beyond ASCII: terminals' controls, line breaks, what turns a line around, and what XML refuses.
static bool isControl(llvm::UTF32 code) {
  return (code >= 0x80 && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; }))
    return std::string(text);
  const std::string valid = llvm::json::fixUTF8(text);
  const auto *next = reinterpret_cast<const llvm::UTF8 *>(valid.data());
  const llvm::UTF8 *const end = next + valid.size();
  std::string line;
  while (next < end) {
    const llvm::UTF8 *const start = next;
    llvm::UTF32 code = 0;
    llvm::convertUTF8Sequence(&next, end, &code, llvm::strictConversion);
    if (code == '\n')
      line += "\\n";
    else if (code < 0x20 || code == 0x7f)
      line += formatted("\\x{0:x-2}", code);
    else if (isControl(code))
      line += formatted("\\u{0:x-4}", code);
    else
      line.append(start, next);
  }
  return line;
}

} // namespace quantlens
