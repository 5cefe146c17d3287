#pragma once

#include "core/formats/samples/Source.h"
#include "core/support/Bytes.h"

#include <string_view>

namespace quantlens::samples {

/// The metadata entry in which TensorFlow Lite's support library describes a model.
inline constexpr std::string_view metadataEntryName = "TFLITE_METADATA";

/// For each input of the first graph, as far as `entry` describes them. Empty if it is damaged.
std::vector<std::optional<Normalisation>> statedNormalisations(const Bytes &entry);

} // namespace quantlens::samples
