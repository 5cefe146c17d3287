#pragma once

#include "core/snapshot/Propagation.h"

#include <string>

namespace quantlens::snapshot {
struct LayerError;
}

namespace quantlens::drawing {

/// "CONV_2D #12": short, and unlike a name neither empty nor shared.
std::string labelOf(const snapshot::Node &node);
std::string labelOf(const snapshot::LayerError &layer);
/// "local 31.0 dB, accumulated 24.2 dB".
std::string describeSqnr(const snapshot::LayerError &layer);
/// "added" or "retyped".
std::string_view wordFor(snapshot::Change change);
/// The letter on its badge.
std::string_view signOf(snapshot::Change change);
std::string_view signOf(snapshot::PortState state);
/// A graph's name, else the key of its signature, else "graph 2".
std::string titleOfGraph(const snapshot::Snapshot &snapshot, snapshot::Index graph);

} // namespace quantlens::drawing
