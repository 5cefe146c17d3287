#pragma once

#include "core/drawing/Palette.h"

#include <array>
#include <string>
#include <string_view>

/// The colours and words for an amount of error.
namespace quantlens::drawing {

struct HeatBand {
  double leastSqnrDb;
  Colour colour;
  std::string_view name;
};

/// The best first. Each stands out more from paper than the last, so their order shows without
/// any sense of hue.
inline constexpr std::array<HeatBand, 5> heatBands = {{
    {40, {0xfbf0c2, 0x47421f}, "40 dB or more"},
    {30, {0xfccf7d, 0x7a5914}, "30–40"},
    {20, {0xf38d4b, 0xd9772e}, "20–30"},
    {10, {0xc0364f, 0xff8fa3}, "10–20"},
    {-1e9, {0x54147a, 0xecd0ff}, "under 10"},
}};

/// Nothing stands for what was not measured.
Colour heatOf(std::optional<double> sqnrDb);
/// That of text or of paper, whichever can be read on `fill`.
Colour textOn(Colour fill);

/// "38.6 dB", or "exact".
std::string formatSqnr(double sqnrDb);
/// 0.9712 is "97.1%". Only none is "0%", and only all "100%".
std::string formatShare(double share);

} // namespace quantlens::drawing
