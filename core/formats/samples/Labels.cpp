#include "core/formats/samples/Labels.h"

#include "core/formats/samples/SampleCursor.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace quantlens::samples {
namespace {

std::optional<int64_t> classIn(std::span<const double> row) {
  if (row.size() == 1)
    return row[0] >= 0 && row[0] <= INT32_MAX && row[0] == std::floor(row[0])
               ? std::optional(static_cast<int64_t>(row[0]))
               : std::nullopt;
  // Smoothed labels count too.
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  if (std::abs(sum - 1) < 0.01 && std::ranges::min(row) >= 0)
    return std::ranges::max_element(row) - row.begin();
  return std::nullopt;
}

} // namespace

std::optional<std::vector<int64_t>> readLabels(const ArraySource &array, int64_t sampleCount) {
  const std::unique_ptr<Stream> stream = concerning(describe(array), array.open);
  Shape shape;
  try {
    shape = readNpyHeader(*stream, array.byteCount).shape;
  } catch (const NotNumbers &) {
    return std::nullopt;
  } catch (const Error &error) {
    fail("{0}: {1}", describe(array), error.what());
  }
  // A file that is one sample need not count it.
  const bool isOneRow = sampleCount == 1 && shape.size() <= 1;
  const bool hasOneEach = isOneRow || (!shape.empty() && shape.front() == sampleCount);
  if (!hasOneEach && array.name != labelArrayNames.front())
    return std::nullopt;
  if (!hasOneEach)
    fail("{0} holds {1} for {2}; give each sample one", describe(array),
         formatCount(shape.empty() ? 1 : shape.front(), "label"),
         formatCount(sampleCount, "sample"));
  if (llvm::is_contained(shape, 0) ||
      (shape.size() > 2 &&
       std::any_of(shape.begin() + 1, shape.end() - 1, [](int64_t size) { return size != 1; })))
    return std::nullopt;

  return concerning(describe(array), [&]() -> std::optional<std::vector<int64_t>> {
    std::vector<int64_t> labels;
    for (SampleCursor cursor(array, sampleCount); !cursor.atEnd();) {
      const Bytes row = convertElements(cursor.type(), cursor.next(), ElementType::Float64);
      const std::optional<int64_t> label = classIn(row.as<double>());
      if (!label)
        return std::nullopt;
      labels.push_back(*label);
    }
    return labels;
  });
}

std::vector<int64_t> linesOf(std::span<const std::string> folders, std::string_view classList) {
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(classList).split(lines, '\n');
  llvm::StringMap<int64_t> numbers;
  for (const auto [number, line] : llvm::enumerate(lines))
    numbers.try_emplace(line.trim(), number);
  // ImageNet's list has "n01440764 tench", and Teachable Machine's "0 cat".
  for (const auto [number, line] : llvm::enumerate(lines)) {
    const auto [first, rest] = llvm::getToken(line);
    uint32_t ownNumber = 0;
    if (!llvm::to_integer(first, ownNumber, 10))
      ownNumber = number;
    numbers.try_emplace(first, ownNumber);
    numbers.try_emplace(rest.trim(), ownNumber);
  }
  std::vector<int64_t> classes;
  for (const std::string &folder : folders)
    classes.push_back(numbers.contains(folder) ? numbers.at(folder) : -1);
  return classes;
}

std::vector<int64_t> numberClasses(std::span<const std::string> folders) {
  std::vector<int64_t> classes;
  for (const std::string &folder : folders)
    if (uint32_t number = 0; llvm::to_integer(folder, number, 10))
      classes.push_back(number);
  if (classes.size() == folders.size())
    return classes;

  std::vector<std::string> sorted(folders.begin(), folders.end());
  std::ranges::sort(sorted);
  classes.clear();
  for (const std::string &folder : folders)
    classes.push_back(std::ranges::lower_bound(sorted, folder) - sorted.begin());
  return classes;
}

} // namespace quantlens::samples
