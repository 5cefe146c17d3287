#include "core/support/File.h"
#include "core/support/Text.h"
#include "tests/testing/Testing.h"

namespace quantlens {
namespace {
namespace fs = std::filesystem;
using testing::contentsOf;
using testing::failsWith;
using testing::ScratchFolder;

void writeText(const fs::path &path, const char *text) {
  writeFileAtomically(path, [&](llvm::raw_ostream &out) { out << text; });
}

TEST(File, FailedWriteLeavesTheTargetAndNoLitter) {
  const ScratchFolder folder;
  const fs::path target = folder.write("model.tflite", "old");
  auto writeHalf = [&] {
    writeFileAtomically(target, [](llvm::raw_ostream &out) {
      out << "half";
      fail("gave up");
    });
  };
  EXPECT_THAT(writeHalf, failsWith("gave up"));
  EXPECT_EQ(contentsOf(target), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(File, WriteKeepsLinksAndPermissions) {
  const ScratchFolder folder;
  const fs::path target = folder.write("real", "old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(target, folder / "link");
  writeText(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(contentsOf(target), "new");
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(File, WritesIntoAFolderWithAPercentSign) {
  const ScratchFolder folder;
  fs::create_directory(folder / "99%");
  writeText(folder / "99%/out", "text");
  EXPECT_EQ(contentsOf(folder / "99%/out"), "text");
}

TEST(File, ErrorsNameTheFileAndTheCause) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { readFile(folder / "gone"); }, failsWith("gone: cannot be read: No such file"));
  EXPECT_THAT([&] { readFile(folder.path()); }, failsWith("Is a directory"));
  EXPECT_THAT([&] { writeText(folder / "gone/out", ""); }, failsWith("out: cannot be written"));
  EXPECT_THAT([&] { writeText(folder.path(), ""); }, failsWith("not a regular file"));
}

TEST(Text, Formats) {
  EXPECT_EQ(formatShape(std::vector<int64_t>{-1, 8, 3}), "?x8x3");
  EXPECT_EQ(formatShape({}), "scalar");
  EXPECT_EQ(formatByteCount(999'700), "1 MB");
  EXPECT_EQ(formatCount(1204, "op"), "1,204 ops");
  EXPECT_EQ(printable("a\nb\x1b\xff"), "a\\nb\\x1b\xef\xbf\xbd");
}

} // namespace
} // namespace quantlens
