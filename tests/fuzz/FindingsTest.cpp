#include "tests/fuzz/Targets.h"
#include "tests/testing/Testing.h"

namespace quantlens::fuzz {
namespace {

namespace fs = std::filesystem;
using testing::contentsOf;
using testing::sourcePath;

/// Each file in a target's folder under findings/ once showed a fault.
TEST(Findings, EndInAResultOrAMessage) {
  size_t count = 0;
  for (const fs::path &file : fs::recursive_directory_iterator(sourcePath("tests/fuzz/findings"))) {
    if (!fs::is_regular_file(file))
      continue;
    const Target &target = targetNamed(file.parent_path().filename().string());
    EXPECT_NO_THROW(target.run(contentsOf(file))) << file;
    ++count;
  }
  EXPECT_GT(count, 0U);
}

TEST(Mutations, EndInAResultOrAMessage) {
  const std::pair<const char *, const char *> seeds[] = {
      {"tflite", "resources/samples/digits_detector.tflite"},
      {"model", "resources/samples/digits_cnn.tflite"},
      {"model", "tests/session/version1/export.tflite"},
      {"mlir", "tests/fuzz/seeds/control-flow.mlir"},
      {"checkpoint", "tests/tensorflow/saved_model/variables/variables.index"},
      {"session", "tests/session/version1/tuned.qlens"},
  };
  for (const auto &[name, file] : seeds) {
    const Target &target = targetNamed(name);
    for (uint32_t seed = 0; seed < 25; ++seed) {
      Dice dice(seed);
      EXPECT_NO_THROW(target.run(target.mutate(contentsOf(sourcePath(file)), dice)))
          << file << ", seed " << seed;
    }
  }
}

} // namespace
} // namespace quantlens::fuzz
