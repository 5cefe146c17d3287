#include "core/formats/samples/Normalisation.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace quantlens::samples {
namespace {

using Channels = std::array<float, 3>;

constexpr std::array<NormalisationPreset, 5> presets = {{
    {"0..1", "0 to 1", {{0, 0, 0}, {255, 255, 255}}},
    {"-1..1", "−1 to 1", {{127.5F, 127.5F, 127.5F}, {127.5F, 127.5F, 127.5F}}},
    {"0..255", "0 to 255", {}},
    {"imagenet",
     "ImageNet mean and deviation",
     {{123.675F, 116.28F, 103.53F}, {58.395F, 57.12F, 57.375F}}},
    {"caffe", "Caffe: BGR, less ImageNet's mean", {{103.939F, 116.779F, 123.68F}, {1, 1, 1}, true}},
}};

Channels parseChannels(llvm::StringRef text, const char *role, float fallback) {
  if (text.trim().empty())
    return {fallback, fallback, fallback};
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words, ", []()");
  Channels values{};
  for (size_t channel = 0; channel < values.size(); ++channel) {
    double value = NAN;
    if ((words.size() != 1 && words.size() != values.size()) ||
        words[channel % words.size()].getAsDouble(value) ||
        !std::isfinite(static_cast<float>(value)))
      fail("the {0} must be one number, or three with commas between them, not '{1}'", role,
           printable(text));
    values[channel] = static_cast<float>(value);
  }
  return values;
}

} // namespace

std::span<const NormalisationPreset> normalisationPresets() {
  return presets;
}

Normalisation parseNormalisation(std::string_view mean, std::string_view deviation, bool isBgr) {
  const Normalisation parsed{parseChannels(mean, "mean", 0),
                             parseChannels(deviation, "standard deviation", 1), isBgr};
  if (llvm::any_of(parsed.deviation, [](float value) { return value <= 0; }))
    fail("the standard deviation must be above 0");
  const auto isFraction = [](float value) { return value > 0 && value < 1; };
  if (llvm::all_of(parsed.mean, isFraction) && llvm::all_of(parsed.deviation, isFraction))
    fail("this mean and standard deviation are for pixels of 0 to 1; multiply both by 255");
  return parsed;
}

std::string formatChannels(const Channels &values) {
  if (llvm::all_equal(values))
    return formatNumber(values[0]);
  return llvm::join(llvm::map_range(values, [](float value) { return formatNumber(value); }), ", ");
}

std::string describe(const Normalisation &normalisation) {
  const auto term = [](const Channels &values) {
    return llvm::all_equal(values) ? formatChannels(values) : "[" + formatChannels(values) + "]";
  };
  const Normalisation none;
  std::string text = "pixel";
  if (normalisation.mean != none.mean)
    text = "(pixel - " + term(normalisation.mean) + ")";
  if (normalisation.deviation != none.deviation)
    text += " / " + term(normalisation.deviation);
  return normalisation.isBgr ? text + ", in the order BGR" : text;
}

bool isUniform(const Normalisation &normalisation) {
  return llvm::all_equal(normalisation.mean) && llvm::all_equal(normalisation.deviation);
}

quant::Range rangeOf(const Normalisation &normalisation) {
  quant::Range range{INFINITY, -INFINITY};
  for (const auto [mean, deviation] : llvm::zip(normalisation.mean, normalisation.deviation))
    range = {std::min<double>(range.min, (0 - mean) / deviation),
             std::max<double>(range.max, (255 - mean) / deviation)};
  return range;
}

} // namespace quantlens::samples
