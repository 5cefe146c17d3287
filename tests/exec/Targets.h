#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>

namespace quantlens::exec {

/// Runs each test on every instruction set that this CPU has.
class Kernels : public ::testing::TestWithParam<int64_t> {
protected:
  Kernels() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~Kernels() override { hwy::SetSupportedTargetsForTest(0); }

  int64_t between(int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(random);
  }

  std::mt19937 random{1};
};

} // namespace quantlens::exec
