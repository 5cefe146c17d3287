#pragma once

#include "core/formats/samples/Source.h"
#include "core/support/Bytes.h"

#include <string_view>

namespace quantlens::samples {

/// The metadata entry in which TensorFlow Lite's support library describes a model.
inline constexpr std::string_view metadataEntryName = "TFLITE_METADATA";

/// For each input of the first graph, as far as `entry` describes them. Empty if it is damaged.
std::vector<std::optional<Normalisation>> statedNormalisations(const Bytes &entry);

/// The text of the only label file in the archive that is appended to a model; else empty.
std::string classListIn(const Bytes &archive);

} // namespace quantlens::samples
