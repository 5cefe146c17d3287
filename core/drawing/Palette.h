#pragma once

#include "core/snapshot/Propagation.h"

#include <cstdint>
#include <optional>

namespace quantlens::drawing {

/// 0xRRGGBB.
using Rgb = uint32_t;

/// A colour in both themes. Only the window picks the dark one, and only as it paints, so nothing
/// that is prepared or exported depends on the theme.
struct Colour {
  Rgb light = 0;
  Rgb dark = 0;

  bool operator==(const Colour &) const = default;
  bool operator<(const Colour &other) const {
    return light != other.light ? light < other.light : dark < other.dark;
  }
};

/// Every colour of the picture. None carries a meaning alone: a word or a sign says the same.
namespace palette {

inline constexpr Colour background{0xf7f8fa, 0x171b21};
inline constexpr Colour paper{0xffffff, 0x1e232b};
inline constexpr Colour frame{0xecf0f5, 0x12151a};
inline constexpr Colour frameBorder{0xc9d1db, 0x3b4552};
inline constexpr Colour text{0x1d2530, 0xe3e8ef};
inline constexpr Colour faintText{0x5f6b7a, 0xa0abba};
inline constexpr Colour selection{0x1d2530, 0xf2f5f9};
inline constexpr Colour accent{0x2b6cb8, 0x6ba6f2};
inline constexpr Colour chain{0xfaefc4, 0x453d1f};
inline constexpr Colour unmeasured{0xe6eaef, 0x2c333d};
inline constexpr Colour touched{0x00a39b, 0x2cc5bc};
inline constexpr Colour added{0x177d43, 0x4cc780};
inline constexpr Colour retyped{0x8250df, 0xb794f6};
inline constexpr Colour caution{0xe8a200, 0xf0b429};
inline constexpr Colour removed{0xc62f3e, 0xff7b86};

} // namespace palette

/// Floats are blue and 8-bit integers orange: the contrast that colour blindness spares.
Colour colourOf(snapshot::Precision precision);
Colour colourOf(snapshot::Change change);
/// A warm and a cool hue, each light and dark, and greys: apart under every colour blindness.
/// Nothing stands for what takes no part in propagation.
Colour colourOf(std::optional<snapshot::PortState> state);

/// `colour` thinned with paper; `strength` runs from 0 to 1.
Colour tint(Colour colour, double strength);
/// `colour` set off from paper enough for small text.
Colour inkOf(Colour colour);

} // namespace quantlens::drawing
