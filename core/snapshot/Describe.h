#pragma once

#include "core/snapshot/Causes.h"
#include "core/snapshot/Propagation.h"

#include <string>
#include <string_view>

/// The words for a snapshot's parts, shared by the window, the pictures and the command line.
namespace quantlens::snapshot {

/// "float32", "int8", "hybrid", "other".
std::string_view nameOf(Precision precision);
/// "quantize", "dequantize", "pair", "requantize".
std::string_view nameOf(ChainKind kind);
/// "empty", "propagated", "immutable", "requantize on input", "requantize on output".
std::string_view nameOf(PortState state);
/// "calibrated_range", "same_scale".
std::string_view nameOf(Cause::Kind kind);
/// "1x28x28x3", "scalar" or "unranked".
std::string describeShape(const Tensor &tensor);
/// "scale 0.0235, zero point -128" or "32 scales along axis 0".
std::string describe(const quant::Params &params);
/// "-1.5 to 6".
std::string describe(const quant::Range &range);
/// The real values that the type can hold, over all its channels.
std::string describeCoverage(const quant::Params &params);

inline bool isCast(NodeKind kind) {
  return kind == NodeKind::Quantize || kind == NodeKind::Dequantize || kind == NodeKind::Requantize;
}

} // namespace quantlens::snapshot
