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
/// anything else, such as masks or text. Throws an Error if `y` has not `sampleCount` entries.
std::optional<std::vector<int64_t>> readLabels(const ArraySource &array, int64_t sampleCount);

/// The line of each folder in a list of classes, or -1 if it has none.
std::vector<int64_t> linesOf(std::span<const std::string> folders, std::string_view classList);
/// Their names if all are numbers, else their places in alphabetical order, as Keras and PyTorch
/// count.
std::vector<int64_t> numberClasses(std::span<const std::string> folders);

} // namespace quantlens::samples
