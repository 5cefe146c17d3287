#pragma once

#include "core/session/Recipe.h"

#include <map>
#include <string>

/// Each command prints its result, or throws an Error for bad input.
namespace quantlens::cli {

inline const std::map<std::string, session::IoType> ioTypes = {{"float", session::IoType::Float},
                                                               {"int8", session::IoType::Int8},
                                                               {"uint8", session::IoType::UInt8}};

struct Arguments {
  std::string model;
  std::string data;
  std::string output;
  std::string passes;
  std::string signature;
  std::string inputs;
  std::string outputs;
  std::string inputShapes;
  std::string tensor;
  std::string io = "float";
  bool perTensor = false;
  bool allTensors = false;
  bool acceptLosses = false;
  bool json = false;
};

void info(const Arguments &arguments);
void convert(const Arguments &arguments);
void run(const Arguments &arguments);
void quantize(const Arguments &arguments);
void why(const Arguments &arguments);
void render(const Arguments &arguments);

} // namespace quantlens::cli
