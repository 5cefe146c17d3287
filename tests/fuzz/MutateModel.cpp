#include "core/support/File.h"
#include "tests/fuzz/Mutation.h"

/// mutate_model MODEL SEED prints a damaged copy of a .tflite or .pb file.
int main(int argc, char **argv) try {
  using namespace quantlens;
  uint32_t seed = 0;
  if (argc != 3 || llvm::StringRef(argv[2]).getAsInteger(10, seed))
    throw std::invalid_argument("usage: mutate_model MODEL SEED");
  fuzz::Dice dice(seed);
  const fuzz::Mutation mutate = dice.oneIn(5)                          ? fuzz::mutateBytes
                                : lowerCaseExtension(argv[1]) == ".pb" ? fuzz::mutateGraph
                                                                       : fuzz::mutateTflite;
  const Bytes file = readFile(argv[1]);
  llvm::outs() << mutate({file.as<char>().data(), file.size()}, dice);
  return 0;
} catch (const std::exception &error) {
  llvm::errs() << error.what() << '\n';
  return 2;
}
