#include "core/exec/Kernel.h"
#include "core/ir/OpTable.h"
#include "tests/testing/Testing.h"

#include <llvm/ADT/StringExtras.h>

#include <fstream>

namespace quantlens::exec {
namespace {

struct Column {
  std::string_view heading;
  /// The letters of a signature that admit it.
  llvm::StringRef letters;
};

constexpr Column columns[] = {{"float32", "fNBTtQq"}, {"int8", "AaCcWwQq"},
                              {"uint8", "AaUuWwQq"},  {"int16", "AaSsQq"},
                              {"hybrid", "h"},        {"plain integers", "NBTtPIiQq"},
                              {"bool", "bBTtQq"}};

/// The letter of the values that the kernel works on, or "h" for floats with quantized weights.
char mainLetterOf(llvm::StringRef signature) {
  if (signature.contains('f') && signature.find_first_of("wc") != llvm::StringRef::npos)
    return 'h';
  for (const llvm::StringRef preferred : {"ABCINPQSTUW", "acfqstuw", "bi"})
    if (const size_t at = signature.find_first_of(preferred); at != llvm::StringRef::npos)
      return signature[at];
  return 'q';
}

/// An "x" for each column that the op executes on, and else a space.
std::string marksOf(std::string_view op) {
  std::string marks(std::size(columns), ' ');
  for (const Kernel &kernel : std::ranges::equal_range(allKernels(), op, {}, &Kernel::op))
    for (const auto [mark, column] : llvm::zip_equal(marks, columns))
      if (column.letters.contains(mainLetterOf(kernel.signature)))
        mark = 'x';
  return marks;
}

/// A row for each group of ops that execute on the same types.
std::string coverageTable() {
  std::map<std::string, std::vector<std::string>, std::greater<>> groups;
  for (const ir::OpFacts &facts : ir::opTable())
    groups[marksOf(facts.builtin)].push_back("`" + std::string(facts.builtin) + "`");
  std::string heading = "| ops |";
  std::string rule = "|---|";
  for (const Column &column : columns) {
    heading += formatted(" {0} |", column.heading);
    rule += ":-:|";
  }
  std::string table = heading + "\n" + rule + "\n";
  for (auto &[marks, ops] : groups) {
    llvm::sort(ops);
    table +=
        (llvm::is_contained(marks, 'x') ? "| " : "| No kernel: ") + llvm::join(ops, ", ") + " |";
    for (const char mark : marks)
      table += mark == 'x' ? " yes |" : " |";
    table += "\n";
  }
  return table;
}

TEST(Coverage, EveryOpThatWeQuantizeExecutes) {
  for (const ir::OpFacts &facts : ir::opTable()) {
    const std::string marks = marksOf(facts.builtin);
    EXPECT_TRUE(facts.int8 != ir::Support::Runs || marks[1] == 'x') << facts.builtin;
    EXPECT_TRUE(facts.int16 != ir::Support::Runs || marks[3] == 'x') << facts.builtin;
  }
}

TEST(Coverage, TheDocsListWhatExecutes) {
  const std::filesystem::path path = testing::sourcePath("docs/execution.md");
  std::string docs = testing::contentsOf(path);
  const size_t start = docs.find("| ops |");
  ASSERT_NE(start, std::string::npos);
  const size_t length = docs.find("\n\n", start) + 1 - start;
  if (std::getenv("QUANTLENS_UPDATE_DOCS"))
    std::ofstream(path) << docs.replace(start, length, coverageTable());
  else
    EXPECT_EQ(docs.substr(start, length), coverageTable())
        << "set QUANTLENS_UPDATE_DOCS to renew it";
}

} // namespace
} // namespace quantlens::exec
