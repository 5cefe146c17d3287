#include "app/cli/RecipeArguments.h"

#include "app/cli/Work.h"
#include "core/recipe/Names.h"
#include "core/recipe/RecipeFile.h"
#include "core/recipe/Rules.h"
#include "core/support/Error.h"

#include <CLI/CLI.hpp>

namespace quantlens::cli {
using namespace recipe;

template <Choice T>
static void addChoice(CLI::App &parser, const char *name, std::optional<std::string> &value,
                      const char *summary) {
  const std::span<const std::string_view> names = namesOfKind(T{});
  parser.add_option(name, value, summary)
      ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())))
      ->default_str(std::string(names.front()));
}

void RecipeArguments::addTo(CLI::App &parser) {
  parser.add_option("--recipe", file_, "A recipe file; the options below override its choices");
  addChoice<Mode>(parser, "--mode", mode_, "The kind of quantization");
  addChoice<IoType>(parser, "--io", io_, "The type of the inputs and outputs");
  parser.add_option("--weight-bits", weightBits_, "8 or 4")->default_str("8");
  parser.add_flag("--per-tensor", perTensor_, "One scale for each weight tensor");
  addChoice<RangeMethod>(parser, "--ranges", ranges_, "How calibration chooses ranges");
  parser.add_option("--percentile", percentile_, "The percentage of values that a range keeps")
      ->default_str("99.99");
}

void RecipeArguments::addSaving(CLI::App &parser) {
  parser.add_option("--save-recipe", saveTo_, "Also write all choices to this .json file");
}

Recipe RecipeArguments::read(const std::string &signature, const Recipe &saved,
                             const std::string &session) const {
  Recipe recipe = file_.empty() ? saved : readRecipe(file_);
  if (!signature.empty())
    recipe.signature = signature;
  if (mode_)
    recipe.mode = parse<Mode>(*mode_);
  if (io_)
    recipe.io = parse<IoType>(*io_);
  recipe.weightBits = weightBits_.value_or(recipe.weightBits);
  recipe.perTensor |= perTensor_;
  if (ranges_ || percentile_)
    recipe.ranges = ranges_ ? parse<RangeMethod>(*ranges_) : RangeMethod::Percentile;
  if (percentile_ && recipe.ranges != RangeMethod::Percentile)
    fail("--percentile is of no use with --ranges {0}", *ranges_);
  recipe.percentile = percentile_.value_or(recipe.percentile);
  // Options can contradict the rules that a file brings.
  if (const std::string &source = file_.empty() ? session : file_; source.empty())
    validate(recipe);
  else
    concerning(source, [&] { validate(recipe); });
  return recipe;
}

void RecipeArguments::checkSaving() const {
  if (!saveTo_.empty())
    requireExtension(saveTo_, ".json");
}

bool RecipeArguments::save(const Recipe &recipe) const {
  if (saveTo_.empty())
    return false;
  checkSaving();
  writeRecipe(recipe, saveTo_);
  return true;
}

} // namespace quantlens::cli
