#pragma once

#include "core/formats/samples/ArraySource.h"

#include <array>
#include <string_view>

namespace quantlens::samples {

/// The names that an array of labels may have, by preference.
inline constexpr std::array<std::string_view, 3> labelArrayNames = {"y", "labels", "label"};
/// Beside class folders: the classes' names, one on each line.
inline constexpr std::string_view classListName = "labels.txt";

/// The class of each sample, from whole numbers or from one-hot rows. Nothing if the array holds
/// anything else, such as masks or text. Throws an Error unless it has `sampleCount` entries.
std::optional<std::vector<int64_t>> readLabels(const ArraySource &array, int64_t sampleCount);

/// The class that each folder stands for: its line in `classList` if that is not empty, else its
/// name if all are numbers, else its place in alphabetical order, as Keras and PyTorch count.
std::vector<int64_t> numberClasses(std::span<const std::string> folders,
                                   const std::filesystem::path &classList);

} // namespace quantlens::samples
