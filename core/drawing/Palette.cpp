#include "core/drawing/Palette.h"

#include <cmath>

namespace quantlens::drawing {
namespace {

Rgb mix(Rgb from, Rgb to, double share) {
  Rgb mixed = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double channel = std::lerp((from >> shift) & 0xffU, (to >> shift) & 0xffU, share);
    mixed |= static_cast<Rgb>(std::lround(channel)) << shift;
  }
  return mixed;
}

Colour mix(Colour from, Colour to, double share) {
  return {mix(from.light, to.light, share), mix(from.dark, to.dark, share)};
}

} // namespace

Colour colourOf(snapshot::Precision precision) {
  using enum snapshot::Precision;
  switch (precision) {
  case Float32: return palette::accent;
  case Float16: return {0x56b4e9, 0xb0e4fa};
  case Int32: return {0x4b3a8c, 0x9468f0};
  case Int16: return {0x009e73, 0x1fb88c};
  case Int8: return {0xe68a00, 0xf5a623};
  case UInt8: return {0xb8480a, 0xd9622b};
  case Int4: return {0xe595c6, 0xe69ac4};
  case Hybrid: return {0x7d7a1c, 0xd6d67a};
  case Other: break;
  }
  return {0x8a94a1, 0x7d8794};
}

Colour colourOf(snapshot::Change change) {
  return change == snapshot::Change::Added ? palette::added : palette::retyped;
}

Colour colourOf(std::optional<snapshot::PortState> state) {
  using enum snapshot::PortState;
  if (!state)
    return {0xb9c1cb, 0x59626f};
  switch (*state) {
  case Propagated: return {0xe69f00, 0xf0b429};
  case Immutable: return {0x3d9be0, 0x7cc4f5};
  case RequantizeOnInput: return {0xa50f2d, 0xe8505f};
  case RequantizeOnOutput: return {0x4b2991, 0x9470f0};
  case Empty: break;
  }
  return {0x737e8c, 0x8d97a5};
}

Colour tint(Colour colour, double strength) {
  return mix(palette::paper, colour, strength);
}

Colour inkOf(Colour colour) {
  return mix(colour, palette::text, 0.47);
}

} // namespace quantlens::drawing
