#include "core/support/Error.h"
#include "tests/fuzz/Targets.h"

#include <cstdlib>
#include <new>

/// The entry points of libFuzzer. `fuzzer --target=NAME [FLAG...] CORPUS` runs one target.
namespace {
const quantlens::fuzz::Target *target = nullptr;
} // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  std::string_view name;
  for (const std::string_view argument : std::span(*argv, *argc))
    if (constexpr std::string_view flag = "--target="; argument.starts_with(flag))
      name = argument.substr(flag.size());
  try {
    target = &quantlens::fuzz::targetNamed(name);
  } catch (const quantlens::Error &error) {
    llvm::errs() << error.what() << '\n';
    std::exit(2);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  target->run({data, size});
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  using namespace quantlens::fuzz;
  Dice dice(seed);
  if (target->mutate == mutateBytes || dice.oneIn(6))
    return LLVMFuzzerMutate(data, size, capacity);
  auto *text = reinterpret_cast<char *>(data);
  return target->mutate({text, size}, dice).copy(text, capacity);
}

/// A large allocation fails, as on a small machine: that keeps runs short, and tries those paths.
const char *__asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=32:alloc_dealloc_mismatch=0:"
         "new_delete_type_mismatch=0:" QUANTLENS_ASAN_OPTIONS;
}

const char *__ubsan_default_options() {
  return "halt_on_error=1:print_stacktrace=1";
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

// The sanitizer's own operators end the program where these throw.
void *operator new(size_t size, std::align_val_t alignment) {
  void *memory = nullptr;
  if (posix_memalign(&memory, std::max(sizeof memory, static_cast<size_t>(alignment)), size) != 0)
    throw std::bad_alloc();
  return memory;
}

void *operator new(size_t size) {
  return operator new(size, std::align_val_t{alignof(std::max_align_t)});
}
