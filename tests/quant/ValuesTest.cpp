#include "core/quant/Loops.h"
#include "core/support/Parallel.h"
#include "tests/testing/Testing.h"

#include <hwy/targets.h>

#include <random>

// Tensors of more than one piece, on every instruction set, against the arithmetic written out.
namespace quantlens::quant {
namespace {

class LargeValues : public ::testing::TestWithParam<int64_t> {
protected:
  LargeValues() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~LargeValues() override { hwy::SetSupportedTargetsForTest(0); }

  /// Odd sizes, so that pieces, vectors and bytes all end within a run.
  static constexpr std::array<int64_t, 3> shape = {7, 301, 1003};
  static constexpr size_t count = shape[0] * shape[1] * shape[2];
  static_assert(count > pieceSize);

  static const std::vector<float> &values() {
    static const std::vector<float> values = [] {
      std::minstd_rand random(1);
      std::vector<float> drawn(count);
      for (float &value : drawn)
        value = static_cast<float>(random() % 2000001) / 1e5F - 10;
      return drawn;
    }();
    return values;
  }

  static size_t channelOf(size_t index, std::optional<int32_t> axis) {
    return !axis ? 0 : *axis == 1 ? index / shape[2] % shape[1] : index % shape[2];
  }

  /// A sample of all, and those around the end of the first piece and of the tensor.
  static std::vector<size_t> probes() {
    std::vector<size_t> indices;
    for (size_t index = 0; index < count; index += 997)
      indices.push_back(index);
    for (size_t near = 0; near < 200; ++near)
      indices.insert(indices.end(), {pieceSize - 100 + near, count - 1 - near});
    return indices;
  }
};

TEST_P(LargeValues, RangesHoldPeaksAnywhere) {
  std::vector<float> peaked = values();
  peaked[pieceSize - 1] = -20;
  peaked[pieceSize] = NAN;
  peaked[count - 1] = 30;
  for (const std::optional<int32_t> axis : {std::optional<int32_t>(), {1}, {2}}) {
    const std::vector<Range> ranges = rangesOf({peaked, shape}, axis);
    EXPECT_EQ(ranges[channelOf(pieceSize - 1, axis)].min, -20);
    EXPECT_EQ(ranges[channelOf(count - 1, axis)].max, 30);
    EXPECT_EQ(std::ranges::count_if(ranges, [](Range range) { return range.max > 10; }), 1);
    EXPECT_TRUE(std::ranges::all_of(ranges, [](Range range) { return range.min < -9; }));
  }
  EXPECT_EQ(firstUnbounded(peaked), pieceSize);
  peaked[5] = -INFINITY;
  EXPECT_EQ(firstUnbounded(peaked), 5);
  EXPECT_EQ(firstUnbounded(values()), std::nullopt);
}

TEST_P(LargeValues, EachIsRoundedOnItsChannelsGrid) {
  for (const auto &[bits, axis] : {std::pair(4, 1), {8, 1}, {8, 2}, {16, 1}}) {
    const Params params =
        paramsForConstant({values(), shape}, Storage::of(bits, true, /*narrow=*/true), axis);
    const Bytes stored = quantizeValues({values(), shape}, params);
    ASSERT_EQ(stored.size(), (count * bits + 7) / 8);
    const Bytes real = dequantizeValues(stored, shape, params);
    for (const size_t index : probes()) {
      const double scale = params.scales[channelOf(index, axis)];
      ASSERT_EQ(real.as<float>()[index],
                static_cast<float>(std::round(values()[index] / scale) * scale))
          << bits << " bits, element " << index;
    }
  }
}

TEST_P(LargeValues, HalvesRoundToEven) {
  const std::vector<std::pair<float, uint16_t>> known = {
      {1, 0x3C00},     {1 + 0x1p-11F, 0x3C00}, {1 + 0x3p-11F, 0x3C02}, {-0x1p-24F, 0x8001},
      {0x1p-25F, 0x0}, {65504, 0x7BFF},        {-INFINITY, 0xFC00}};
  std::vector<float> floats(300);
  for (size_t index = 0; index < floats.size(); ++index)
    floats[index] = known[index % known.size()].first;
  std::vector<uint16_t> halves(floats.size());
  loops::narrowToHalves(floats, halves.data());
  for (size_t index = 0; index < floats.size(); ++index)
    ASSERT_EQ(halves[index], known[index % known.size()].second) << floats[index];
  EXPECT_FALSE(loops::hasFiniteBeyond(floats, 65504));
  EXPECT_TRUE(loops::hasFiniteBeyond(floats, 65503));
}

TEST_P(LargeValues, ACancelledJobStopsTheWork) {
  std::stop_source stop;
  const Job job(stop.get_token(), nullptr);
  stop.request_stop();
  {
    const CancelScope cancellable(job);
    EXPECT_THROW(rangesOf({values(), shape}, 1), Cancelled);
  }
  EXPECT_NO_THROW(rangesOf({values(), shape}, 1));
}

INSTANTIATE_TEST_SUITE_P(Targets, LargeValues,
                         ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

} // namespace
} // namespace quantlens::quant
