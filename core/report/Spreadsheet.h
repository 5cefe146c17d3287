#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace quantlens::report {

/// A spreadsheet would take a cell that starts like a formula for one, unless an apostrophe leads.
inline std::string asTextCell(llvm::StringRef text) {
  const bool isLikeFormula = text.ltrim().take_front().find_first_of("=+-@") == 0;
  return (isLikeFormula ? "'" : "") + text.str();
}

/// In quotes, so that it may hold quotes and separators.
inline std::string quotedCell(llvm::StringRef text) {
  std::string cell = "\"";
  for (const char character : text)
    cell.append(character == '"' ? 2 : 1, character);
  return cell + '"';
}

} // namespace quantlens::report
