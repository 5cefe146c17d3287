#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace quantlens::exec {

/// Treats subnormal floats as zero, as TensorFlow Lite does: some CPUs take a hundred times longer
/// over them.
class SubnormalsAsZero {
#ifdef __SSE__
public:
  SubnormalsAsZero() { _mm_setcsr(saved_ | flushResults | flushOperands); }
  ~SubnormalsAsZero() { _mm_setcsr(saved_); }

private:
  static constexpr unsigned flushResults = 0x8000;
  static constexpr unsigned flushOperands = 0x40;
  unsigned saved_ = _mm_getcsr();
#endif
};

} // namespace quantlens::exec
