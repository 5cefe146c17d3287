#pragma once

#include "core/formats/samples/Source.h"
#include "core/quant/Params.h"

#include <span>
#include <string_view>

namespace quantlens::samples {

struct NormalisationPreset {
  /// As the command line spells it.
  std::string_view name;
  std::string_view title;
  Normalisation normalisation;
};
std::span<const NormalisationPreset> normalisationPresets();

/// From one number, or three with commas, in each text; an empty one stands for 0 or for 1.
/// Throws an Error that says what is wrong with them.
Normalisation parseNormalisation(std::string_view mean, std::string_view deviation, bool isBgr);
/// "127.5", or "123.7, 116.3, 103.5".
std::string formatChannels(const std::array<float, 3> &values);
/// "(pixel - 127.5) / 127.5".
std::string describe(const Normalisation &normalisation);

/// All channels are treated alike.
bool isUniform(const Normalisation &normalisation);
/// What pixels of 0 to 255 become.
quant::Range rangeOf(const Normalisation &normalisation);

} // namespace quantlens::samples
