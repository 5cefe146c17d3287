#pragma once

#include "core/snapshot/Propagation.h"

#include <cstdint>
#include <optional>

namespace quantlens::drawing {

/// 0xRRGGBB.
using Colour = uint32_t;

/// Every colour of the picture. None carries a meaning alone: a word or a sign says the same.
namespace palette {

inline constexpr Colour background = 0xf7f8fa;
inline constexpr Colour paper = 0xffffff;
inline constexpr Colour text = 0x1d2530;
inline constexpr Colour faintText = 0x5f6b7a;
inline constexpr Colour selection = 0x1d2530;
inline constexpr Colour chain = 0xfaefc4;
inline constexpr Colour unmeasured = 0xe6eaef;
inline constexpr Colour touched = 0x00a39b;
inline constexpr Colour added = 0x1a8a4a;
inline constexpr Colour retyped = 0x8250df;
inline constexpr Colour caution = 0xe8a200;
inline constexpr Colour removed = 0xc62f3e;

} // namespace palette

/// Floats are blue and 8-bit integers orange: the contrast that colour blindness spares.
Colour colourOf(snapshot::Precision precision);
Colour colourOf(snapshot::Change change);
/// A warm and a cool hue, each light and dark, and greys: apart under every colour blindness.
/// Nothing stands for what takes no part in propagation.
Colour colourOf(std::optional<snapshot::PortState> state);

/// `colour` thinned with paper; `strength` runs from 0 to 1.
Colour tint(Colour colour, double strength);
/// `colour` darkened enough for small text.
Colour inkOf(Colour colour);

} // namespace quantlens::drawing
