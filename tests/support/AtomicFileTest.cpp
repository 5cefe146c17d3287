#include "core/support/File.h"
#include "tests/testing/Faults.h"
#include "tests/testing/Testing.h"

namespace quantlens {
namespace {
namespace fs = std::filesystem;
using testing::contentsOf;
using ::testing::ElementsAre;
using testing::failsWith;
using testing::namesIn;

class AtomicFile : public ::testing::Test {
protected:
  static void write(const fs::path &path) {
    writeFileAtomically(path, [](llvm::raw_ostream &out) { out << std::string(100'000, 'n'); });
  }

  void expectUntouched() const {
    EXPECT_EQ(contentsOf(target), "old");
    EXPECT_THAT(namesIn(folder.path()), ElementsAre("model"));
  }

  testing::ScratchFolder folder;
  fs::path target = folder.write("model", "old");
};

TEST_F(AtomicFile, AFullDiskIsAnError) {
  for (const int room : {0, 4096, 99'999}) {
    const auto writeOnFullDisk = [&] {
      const testing::FullDisk disk(room);
      write(target);
    };
    EXPECT_THAT(writeOnFullDisk, failsWith("model: cannot be written: File too large"));
    expectUntouched();
  }
}

TEST_F(AtomicFile, AKillLeavesNothing) {
  EXPECT_TRUE(testing::isKilledAt(50'000, [&] { write(target); }));
  EXPECT_TRUE(testing::isKilledAt(50'000, [&] { write(folder / "new"); }));
  expectUntouched();
}

TEST_F(AtomicFile, AReadOnlyFileOrFolderIsRefused) {
  fs::create_directory(folder / "shelf");
  for (const auto &[locked, file] :
       {std::pair(target, target), std::pair(folder / "shelf", folder / "shelf/new")}) {
    const testing::ReadOnly readOnly(locked);
    EXPECT_THAT([&] { write(file); }, failsWith("cannot be written: Permission denied"));
  }
  EXPECT_TRUE(fs::remove(folder / "shelf"));
  expectUntouched();
}

TEST_F(AtomicFile, WhatFailsItsCheckReplacesNothing) {
  const auto refuse = [&](const WrittenFile &file) {
    file.dropPages();
    EXPECT_EQ(contentsOf(target), "old");
    fail("it holds {0}", textOf(file.bytes));
  };
  EXPECT_THAT([&] { writeFileAtomically(target, [](auto &out) { out << "new"; }, refuse); },
              failsWith("it holds new"));
  expectUntouched();
}

TEST_F(AtomicFile, LinksAreFollowedEvenToAFileThatIsYetToCome) {
  fs::create_symlink("later", folder / "second");
  fs::create_symlink("second", folder / "first");
  write(folder / "first");
  EXPECT_TRUE(fs::is_symlink(folder / "first") && fs::is_symlink(folder / "second"));
  EXPECT_EQ(fs::file_size(folder / "later"), 100'000);

  fs::create_symlink("loop", folder / "loop");
  EXPECT_THAT([&] { write(folder / "loop"); }, failsWith("Too many levels of symbolic links"));
}

TEST_F(AtomicFile, OldDraftsAreRemovedButNoOtherFile) {
  for (const char *name : {".quantlens-0123456789ab", ".quantlens-notes"})
    fs::last_write_time(folder.write(name, ""), fs::last_write_time(target) - std::chrono::days(1));
  folder.write(".quantlens-ba9876543210", "still being written");
  write(target);
  EXPECT_THAT(namesIn(folder.path()),
              ElementsAre(".quantlens-ba9876543210", ".quantlens-notes", "model"));
}

} // namespace
} // namespace quantlens
