#pragma once

#include "tests/fuzz/Dice.h"

#include <string>

/// Each makes one or a few changes to a file. Those that know a format keep to its framing, so that
/// the result gets past the first checks; they fall back on `mutateBytes` if it is broken already.
namespace quantlens::fuzz {

using Mutation = std::string (*)(std::string file, Dice &dice);

/// Cuts the file short, or overwrites a few bytes.
std::string mutateBytes(std::string file, Dice &dice);
/// Numbers, words and lines of JSON or MLIR.
std::string mutateText(std::string file, Dice &dice);
/// Shapes, indices, types, options, scales, opcodes and buffers.
std::string mutateTflite(std::string file, Dice &dice);
/// Any field of a binary GraphDef or saved_model.pb.
std::string mutateGraph(std::string file, Dice &dice);

} // namespace quantlens::fuzz
