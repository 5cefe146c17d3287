#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <random>

namespace quantlens::fuzz {

/// Seeded choices, with a taste for the values at which code tends to break.
class Dice {
public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  /// 0 for a `count` of 0.
  size_t below(size_t count) { return engine_() % std::max<size_t>(count, 1); }
  bool oneIn(size_t count) { return below(count) == 0; }

  template <typename List>
  auto &among(List &list) {
    return list[static_cast<int>(below(std::size(list)))];
  }

  int64_t integerFor(int64_t old) {
    static constexpr std::array<int64_t, 18> edges = {
        31,    32,      127,     128,     255,       256,       -128,      32767,     65536,
        46341, 1 << 22, 1 << 30, -100000, INT32_MAX, INT32_MIN, 1LL << 32, INT64_MAX, INT64_MIN};
    const auto wrapping = static_cast<uint64_t>(old);
    switch (below(8)) {
    case 0: return among(edges);
    case 1: return static_cast<int64_t>(wrapping + 1);
    case 2: return static_cast<int64_t>(wrapping - 1);
    case 3: return static_cast<int64_t>(oneIn(2) ? wrapping * 2 : -wrapping);
    case 4: return 0;
    case 5: return static_cast<int64_t>(below(24));
    default: return static_cast<int64_t>(below(7)) - 2;
    }
  }

  float realFor(float old) {
    using Limits = std::numeric_limits<float>;
    static constexpr std::array edges = {0.0F,
                                         1.0F,
                                         1e-20F,
                                         1e-9F,
                                         1e9F,
                                         1e20F,
                                         Limits::max(),
                                         Limits::min(),
                                         Limits::denorm_min(),
                                         Limits::infinity(),
                                         Limits::quiet_NaN()};
    const float size = oneIn(3) ? old * (oneIn(2) ? 256 : 1.0F / 256) : among(edges);
    return oneIn(4) ? -size : size;
  }

private:
  std::mt19937_64 engine_;
};

} // namespace quantlens::fuzz
