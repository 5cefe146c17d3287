#pragma once

#include "core/recipe/Recipe.h"

#include <filesystem>
#include <span>
#include <string_view>

namespace llvm::json {
class Value;
} // namespace llvm::json

namespace quantlens::recipe {

/// Throws an Error that names the file, the place in it and the fault.
Recipe readRecipe(const std::filesystem::path &path);
/// Atomically.
void writeRecipe(const Recipe &recipe, const std::filesystem::path &path);

/// The same, for a recipe within another file.
Recipe recipeFrom(const llvm::json::Value &value);
std::string formatRecipe(const Recipe &recipe);

/// A recipe's list of rules as one line of JSON that can stand in a pass's option.
std::string formatRules(std::span<const Rule> rules);
std::vector<Rule> parseRules(std::string_view text);
/// The same for a repair's tensors.
std::string formatTensors(std::span<const std::string> tensors);
std::vector<std::string> parseTensors(std::string_view text);

} // namespace quantlens::recipe
