#include "core/support/NearestNames.h"

#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens {
using llvm::StringRef;

std::string offerNearest(StringRef wanted, llvm::ArrayRef<StringRef> names, size_t count) {
  constexpr unsigned farthest = 32;
  std::vector<std::tuple<bool, unsigned, StringRef>> candidates;
  for (const StringRef name : names)
    candidates.emplace_back(!name.contains_insensitive(wanted),
                            name.edit_distance_insensitive(wanted, true, farthest), name);
  llvm::sort(candidates);
  std::vector<std::string> offers;
  for (const auto &candidate : llvm::ArrayRef(candidates).take_front(count))
    offers.push_back("'" + printable(std::get<StringRef>(candidate)) + "'");
  if (offers.empty())
    return {};
  return (count == 1 ? "; the nearest name is " : "; the nearest names are ") +
         llvm::join(offers, ", ");
}

} // namespace quantlens
