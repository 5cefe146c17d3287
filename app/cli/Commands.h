#pragma once

#include "app/SampleArguments.h"
#include "app/cli/RecipeArguments.h"

#include <string>

/// Each command prints its result, or throws an Error for bad input.
namespace quantlens::cli {

/// The program's exit status.
enum class Status : uint8_t { Done, CheckFailed, BadInput };

struct CheckArguments {
  std::string reference;
  std::vector<std::string> choices;
  bool fix = false;
  bool preview = false;
  bool isStrict = false;
};

struct Arguments {
  CheckArguments check;
  std::string model;
  /// Only for `compare` and `diff`.
  std::string otherModel;
  std::vector<std::string> reports;
  bool exhaustive = false;
  bool allLayers = false;
  /// Only for `tune`.
  std::optional<double> targetSqnr;
  std::optional<double> maxAccuracyDrop;
  /// Only for `extract`, which also takes `inputs` and `outputs` as where to cut.
  std::string ops;
  std::string savedInputs;
  app::SampleArguments samples;
  std::string output;
  std::string target;
  std::string passes;
  std::string signature;
  std::string inputs;
  std::string outputs;
  std::string inputShapes;
  std::string tensor;
  RecipeArguments recipe;
  /// Only for `render`.
  std::optional<size_t> foldedLevel;
  bool hidesGroups = false;
  bool allTensors = false;
  bool listsOps = false;
  bool acceptLosses = false;
  bool json = false;
};

Status info(const Arguments &arguments);
Status convert(const Arguments &arguments);
Status extract(const Arguments &arguments);
Status run(const Arguments &arguments);
Status quantize(const Arguments &arguments);
Status compare(const Arguments &arguments);
Status diff(const Arguments &arguments);
Status check(const Arguments &arguments);
Status tune(const Arguments &arguments);
Status sensitivity(const Arguments &arguments);
Status why(const Arguments &arguments);
Status render(const Arguments &arguments);

} // namespace quantlens::cli
