#include "core/drawing/Heat.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace quantlens::drawing {
namespace {

using namespace snapshot;
using Channels = std::array<double, 3>;

double weighted(Rgb rgb, const Channels &weights) {
  const auto linear = [&](unsigned shift) {
    const double value = ((rgb >> shift) & 0xffU) / 255.0;
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  };
  return weights[0] * linear(16) + weights[1] * linear(8) + weights[2] * linear(0);
}

/// Normal sight, then the lack of each kind of cone after Machado, Oliveira and Fernandes (2009).
constexpr std::array<std::array<Channels, 3>, 4> sights = {{
    {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
    {{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}}},
    {{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}},
    {{{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}}},
}};

std::vector<Colour> precisionColours() {
  using enum Precision;
  std::vector<Colour> colours;
  for (const Precision precision :
       {Float32, Float16, Int32, Int16, Int8, UInt8, Int4, Hybrid, Other})
    colours.push_back(colourOf(precision));
  return colours;
}

std::vector<Colour> stateColours() {
  using enum PortState;
  std::vector<Colour> colours;
  for (const PortState state :
       {Empty, Propagated, Immutable, RequantizeOnInput, RequantizeOnOutput})
    colours.push_back(colourOf(state));
  return colours;
}

class Theme : public ::testing::TestWithParam<bool> {
protected:
  static Rgb shown(Colour colour) { return GetParam() ? colour.dark : colour.light; }

  /// The ratio by which the Web Content Accessibility Guidelines judge two colours.
  static double contrastOf(Colour first, Colour second) {
    const auto luminance = [](Colour colour) {
      return weighted(shown(colour), {0.2126, 0.7152, 0.0722}) + 0.05;
    };
    const double ratio = luminance(first) / luminance(second);
    return std::max(ratio, 1 / ratio);
  }

  static void expectReadable(Colour ink, Colour fill) {
    EXPECT_GE(contrastOf(ink, fill), 4.5) << std::hex << shown(ink) << " on " << shown(fill);
  }

  /// For the sight that tells them apart least, in steps of an 8-bit channel.
  static double distanceOf(Colour first, Colour second) {
    double least = 255;
    for (const auto &sight : sights) {
      const auto gap = [&](const Channels &weights) {
        const auto seen = [&](Colour colour) {
          return 255 * std::pow(std::clamp(weighted(shown(colour), weights), 0.0, 1.0), 1 / 2.2);
        };
        return seen(first) - seen(second);
      };
      least = std::min(least, std::hypot(gap(sight[0]), gap(sight[1]), gap(sight[2])));
    }
    return least;
  }
};

TEST_P(Theme, TextCanBeRead) {
  using namespace palette;
  for (const Colour ink : {text, faintText, accent, added, retyped, removed, inkOf(touched)})
    for (const Colour fill : {paper, background})
      expectReadable(ink, fill);
  expectReadable(text, chain);
  expectReadable(text, tint(caution, 0.35));
  for (const Colour fill : {unmeasured, caution, removed})
    expectReadable(textOn(fill), fill);
  for (const Colour colour : precisionColours()) {
    expectReadable(inkOf(colour), tint(colour, 0.18));
    expectReadable(text, tint(colour, 0.3));
    expectReadable(paper, inkOf(colour));
  }
  for (const Colour colour : stateColours())
    expectReadable(inkOf(colour), tint(colour, 0.12));
}

TEST_P(Theme, HeatBandsDifferInLightnessAloneAndCarryText) {
  double previous = 1;
  for (const HeatBand &band : heatBands) {
    expectReadable(textOn(band.colour), band.colour);
    const double contrast = contrastOf(band.colour, palette::paper);
    EXPECT_GT(contrast, 1.1 * previous) << band.name;
    previous = contrast;
  }
}

TEST_P(Theme, ColoursStayApartUnderColourBlindness) {
  for (const std::vector<Colour> &colours : {precisionColours(), stateColours()})
    for (size_t first = 0; first < colours.size(); ++first)
      for (size_t second = 0; second < first; ++second)
        EXPECT_GT(distanceOf(colours[first], colours[second]), 20)
            << std::hex << shown(colours[first]) << " and " << shown(colours[second]);
  EXPECT_GT(distanceOf(colourOf(Precision::Float32), colourOf(Precision::Int8)), 100);
}

INSTANTIATE_TEST_SUITE_P(Palette, Theme, ::testing::Bool(),
                         [](const auto &test) { return test.param ? "Dark" : "Light"; });

} // namespace
} // namespace quantlens::drawing
