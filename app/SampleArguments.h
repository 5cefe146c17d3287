#pragma once

#include "core/formats/samples/Source.h"

namespace CLI {
class App;
} // namespace CLI

namespace quantlens::app {

/// The options that say what the samples are, as the window and every command take them.
struct SampleArguments {
  void addTo(CLI::App &parser);
  /// What they leave unsaid is as in `saved`. Throws an Error for a value that makes no sense.
  samples::Source source(samples::Source saved = {}) const;

  std::string data;
  /// "KEY=PATH".
  std::vector<std::string> bySignature;
  size_t randomCount = 0;
  std::string preset;
  std::string mean;
  std::string deviation;
  bool isBgr = false;
};

} // namespace quantlens::app
