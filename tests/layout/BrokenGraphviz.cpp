#include "tests/layout/BrokenGraphviz.h"

#include <atomic>

#include <dlfcn.h>

namespace {

std::atomic<bool> isBroken = false;
std::atomic<int> failures = 0;

} // namespace

/// The linker prefers this to the function in Graphviz's library.
extern "C" int gvLayout(void *context, void *graph, const char *engine) {
  static const auto real = reinterpret_cast<decltype(&gvLayout)>(dlsym(RTLD_NEXT, "gvLayout"));
  if (!isBroken)
    return real(context, graph, engine);
  ++failures;
  return -1;
}

namespace quantlens::layout {

BrokenGraphviz::BrokenGraphviz() {
  failures = 0;
  isBroken = true;
}

BrokenGraphviz::~BrokenGraphviz() {
  isBroken = false;
}

int BrokenGraphviz::failureCount() {
  return failures;
}

} // namespace quantlens::layout
