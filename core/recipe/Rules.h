#pragma once

#include "core/recipe/Recipe.h"

#include <span>

/// What a recipe's choices mean for each other.
namespace quantlens::recipe {

/// Only the modes that quantize activations do.
inline bool needsSamples(Mode mode) {
  return mode == Mode::Int8 || mode == Mode::Int16x8;
}

/// The types that the mode's inputs and outputs can have, float first.
std::vector<IoType> ioTypesOf(Mode mode);

/// Throws an Error for a rule that sets nothing or whose range is none.
void validate(const Rule &rule);
/// Throws an Error for a value that is out of range, or for choices that contradict each other.
void validate(const Recipe &recipe);

/// "'head/conv': float", "every CONV_2D: int16, per-tensor weights".
std::string describe(const Rule &rule);
/// "'detection': concatenate in float".
std::string describe(const Repair &repair);
/// The warning for a recipe that is saved without these steps; empty if there are none.
std::string describeOmissions(std::span<const std::string> steps);

/// Appends `more`, and drops what they override in earlier rules for the same ops.
void addRules(std::vector<Rule> &rules, std::span<const Rule> more);

} // namespace quantlens::recipe
