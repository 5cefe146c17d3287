#include "core/quant/Regrid.h"

#include <gtest/gtest.h>

#include <random>

namespace quantlens::quant {
namespace {

TEST(Regrid, KeepsWhatFitsAndBeatsPlainRoundingElsewhere) {
  std::mt19937 random(5);
  const Storage narrow = Storage::of(8, /*isSigned=*/true, /*narrow=*/true);
  constexpr double step = 0x1p-6;
  double errors = 0;
  double plainErrors = 0;
  for (int round = 0; round < 100; ++round) {
    const int axis = round % 2;
    const std::vector<int64_t> shape = {9, 9};
    const int zero = 40 + static_cast<int>(random() % 176);
    const auto channelOf = [&](size_t index) { return axis == 0 ? index / 9 : index % 9; };
    std::vector<float> values(81);
    for (size_t index = 0; index < values.size(); ++index) {
      // Even channels stay near zero, and odd ones use all of uint8.
      const int stored =
          static_cast<int>(channelOf(index) % 2 ? random() % 256 : zero - 40 + random() % 81);
      values[index] = static_cast<float>((stored - zero) * step);
    }
    const FloatTensor weights{values, shape};
    const Params old{Storage::of(8, /*isSigned=*/false), {step}, {zero}};
    const Regridded moved = regrid(weights, old, narrow, axis, /*isPerAxis=*/true);
    const Bytes stored =
        dequantizeValues(quantizeValues({moved.values, shape}, moved.params), shape, moved.params);
    const Params usual = paramsForConstant(weights, narrow, axis);
    const Bytes plain = dequantizeValues(quantizeValues(weights, usual), shape, usual);

    std::vector<double> drifts(9);
    for (size_t index = 0; index < values.size(); ++index) {
      const double error = stored.as<float>()[index] - values[index];
      drifts[channelOf(index)] += error;
      if (channelOf(index) % 2 == 0) {
        ASSERT_EQ(error, 0);
      } else {
        errors += error * error;
        plainErrors += std::pow(plain.as<float>()[index] - values[index], 2);
      }
    }
    for (size_t channel = 0; channel < drifts.size(); ++channel) {
      EXPECT_EQ(moved.params.zeroPoints[channel], 0);
      EXPECT_LE(std::abs(drifts[channel]), 0.501 * moved.params.scales[channel]);
    }
  }
  EXPECT_LT(errors, 0.7 * plainErrors);
}

TEST(Regrid, OneScaleServesAllChannelsIfAsked) {
  const std::vector<float> values = {-200, 54, 2, 4};
  const std::vector<int64_t> shape = {2, 2};
  const Regridded moved = regrid({values, shape}, {Storage::of(8, false), {1}, {200}},
                                 Storage::of(8, true, true), 0, /*isPerAxis=*/false);
  EXPECT_EQ(moved.params.scales, std::vector{2.0});
  EXPECT_EQ(moved.values, values);
}

} // namespace
} // namespace quantlens::quant
