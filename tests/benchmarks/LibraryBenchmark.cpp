// Times the calls of one session, as a program that links the library makes them.
// usage: library_benchmark OUT.tflite MODEL SAMPLES [MODEL SAMPLES ...]

#include "core/session/Session.h"
#include "core/snapshot/Comparison.h"
#include "core/support/Error.h"

#include <llvm/Support/raw_ostream.h>

#include <chrono>

namespace {
using namespace quantlens;
using std::filesystem::path;

void printTimeOf(llvm::function_ref<void()> call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  llvm::outs() << formatted(" {0:F1} ms |", time.count());
}

void printRow(const path &model, const path &samples, const path &output) {
  llvm::outs() << "| " << model.stem().string() << " |";
  std::optional<session::Session> session;
  printTimeOf([&] { session.emplace(model); });
  printTimeOf([&] {
    session->setSamples({samples});
    session->run();
  });
  printTimeOf([&] { session->compare(snapshot::Detail::Layers); });
  printTimeOf([&] { session->exportModel(output); });
  llvm::outs() << "\n";
}

} // namespace

int main(int argc, char **argv) try {
  if (argc < 4 || argc % 2 != 0)
    fail("usage: library_benchmark OUT.tflite MODEL SAMPLES [MODEL SAMPLES ...]");
  llvm::outs() << "| model | open | quantize | compare | export |\n|---|---|---|---|---|\n";
  for (int index = 2; index < argc; index += 2)
    printRow(argv[index], argv[index + 1], argv[1]);
} catch (const std::exception &error) {
  llvm::errs() << error.what() << "\n";
  return 2;
}
