#pragma once

#include <string>
#include <vector>

namespace quantlens::session {

struct PassOption {
  std::string name;
  std::string description;
  /// As it is written in a pipeline; may be empty.
  std::string defaultValue;
  /// Takes "true" or "false".
  bool isFlag = false;
};

struct PassDescription {
  std::string name;
  std::string summary;
  std::vector<PassOption> options;
};

/// Every pass that Session::runPasses accepts, ours first.
const std::vector<PassDescription> &passCatalog();

using OptionValues = std::vector<std::pair<std::string, std::string>>;
/// The pipeline text that runs `pass` with these options, quoted as needed. Empty ones are left
/// out.
std::string pipelineFor(const std::string &pass, const OptionValues &options);

/// The pipeline text that runs `pass` with `values`, one for each of its options, quoted as needed.
std::string pipelineFor(const PassDescription &pass, const std::vector<std::string> &values);

} // namespace quantlens::session
