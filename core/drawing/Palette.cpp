#include "core/drawing/Palette.h"

#include <cmath>

namespace quantlens::drawing {
namespace {

Colour mix(Colour from, Colour to, double share) {
  Colour mixed = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double channel = std::lerp((from >> shift) & 0xffU, (to >> shift) & 0xffU, share);
    mixed |= static_cast<Colour>(std::lround(channel)) << shift;
  }
  return mixed;
}

} // namespace

Colour colourOf(snapshot::Precision precision) {
  using enum snapshot::Precision;
  switch (precision) {
  case Float32: return 0x2b6cb8;
  case Float16: return 0x56b4e9;
  case Int32: return 0x4b3a8c;
  case Int16: return 0x009e73;
  case Int8: return 0xe68a00;
  case UInt8: return 0xb8480a;
  case Int4: return 0xcc79a7;
  case Hybrid: return 0x7d7a1c;
  case Other: break;
  }
  return 0x8a94a1;
}

Colour colourOf(snapshot::Change change) {
  return change == snapshot::Change::Added ? palette::added : palette::retyped;
}

Colour colourOf(std::optional<snapshot::PortState> state) {
  using enum snapshot::PortState;
  if (!state)
    return 0xb9c1cb;
  switch (*state) {
  case Propagated: return 0xe69f00;
  case Immutable: return 0x3d9be0;
  case RequantizeOnInput: return 0xa50f2d;
  case RequantizeOnOutput: return 0x4b2991;
  case Empty: break;
  }
  return 0x737e8c;
}

Colour tint(Colour colour, double strength) {
  return mix(palette::paper, colour, strength);
}

Colour inkOf(Colour colour) {
  return mix(colour, palette::text, 0.35);
}

} // namespace quantlens::drawing
