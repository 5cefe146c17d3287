#include "app/SampleArguments.h"

#include "core/formats/samples/Normalisation.h"
#include "core/formats/samples/RandomSamples.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "images/QtImageDecoder.h"

#include <CLI/CLI.hpp>

namespace quantlens::app {

void SampleArguments::addTo(CLI::App &parser) {
  const std::string group = "Samples";
  CLI::Option *file =
      parser
          .add_option("--data", data, "A .npy, .npz or .bin file, or a folder of those or images")
          ->type_name("PATH")
          ->group(group);
  parser
      .add_option("--signature-data", bySignature, "The samples of one signature; may be repeated")
      ->type_name("KEY=PATH")
      ->allow_extra_args(false)
      ->group(group);
  parser.add_option("--random", randomCount, "So many random inputs, where there are no samples")
      ->expected(0, 1)
      ->default_str(std::to_string(samples::usualRandomCount))
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->excludes(file)
      ->group(group);

  std::vector<std::string> names;
  for (const samples::NormalisationPreset &each : samples::normalisationPresets())
    names.emplace_back(each.name);
  CLI::Option *named =
      parser.add_option("--normalize,--normalise", preset, "What pixels of 0 to 255 become")
          ->check(CLI::IsMember(names))
          ->group(group);
  parser.add_option("--mean", mean, "Or: (pixel - mean) / std, each one number or three")
      ->excludes(named)
      ->group(group);
  parser.add_option("--std", deviation, "See --mean")->excludes(named)->group(group);
  parser.add_flag("--bgr", isBgr, "The model takes blue first")->group(group);
}

samples::Source SampleArguments::source(samples::Source saved) const {
  const bool namesOthers = !data.empty() || !bySignature.empty() || randomCount > 0;
  samples::Source source =
      namesOthers ? samples::Source{.path = data, .randomCount = randomCount} : std::move(saved);
  source.imageDecoder = images::decoder();
  for (const std::string &entry : bySignature) {
    const auto [key, path] = llvm::StringRef(entry).split('=');
    if (key.empty() || path.empty())
      fail("--signature-data takes KEY=PATH, not '{0}'", printable(entry));
    if (!source.bySignature.try_emplace(key.str(), path.str()).second)
      fail("--signature-data names '{0}' twice", printable(key));
  }

  for (const samples::NormalisationPreset &each : samples::normalisationPresets())
    if (each.name == preset)
      source.normalisation = each.normalisation;
  if (!mean.empty() || !deviation.empty())
    source.normalisation = samples::parseNormalisation(mean, deviation, isBgr);
  if (isBgr && !source.normalisation)
    fail("--bgr needs --normalize, or --mean and --std");
  if (source.normalisation && source.empty())
    fail("a normalisation needs samples (--data)");
  if (isBgr)
    source.normalisation->isBgr = true;
  return source;
}

} // namespace quantlens::app
