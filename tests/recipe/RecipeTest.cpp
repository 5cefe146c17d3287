#include "core/recipe/Names.h"
#include "core/recipe/RecipeFile.h"
#include "core/recipe/Rules.h"
#include "tests/testing/Testing.h"

#include <random>

namespace quantlens::recipe {
namespace {
using testing::failsWith;

Rule randomRule(std::mt19937 &random) {
  static const std::array<std::string, 9> pieces = {"conv", "{", "}", "'", "\"",
                                                    "\\",   " ", "é", ","};
  std::uniform_real_distribution<double> real(0.001, 9);
  Rule rule{static_cast<Rule::Match>(random() % 3), "x"};
  for (size_t count = random() % 6; count > 0; --count)
    rule.text += pieces[random() % pieces.size()];
  const unsigned fields = 1 + random() % 7;
  if (fields & 1)
    rule.precision = allOf<Precision>()[random() % 3];
  if (fields & 2)
    rule.range = {-real(random), real(random)};
  if (fields & 4)
    rule.perAxis = random() % 2 == 0;
  return rule;
}

TEST(Recipe, ComesBackFromAFileAndFromAPassOption) {
  const testing::ScratchFolder folder;
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    Recipe recipe{.io = IoType::Int16,
                  .perTensor = trial % 2 == 0,
                  .signature = "de\"code",
                  .mode = Mode::Int16x8,
                  .ranges = RangeMethod::Percentile,
                  .percentile = 99 + trial / 21.0};
    for (int count = 0; count < trial; ++count)
      recipe.rules.push_back(randomRule(random));
    writeRecipe(recipe, folder / "recipe.json");
    EXPECT_EQ(readRecipe(folder / "recipe.json"), recipe);
    const std::string option = formatRules(recipe.rules);
    EXPECT_EQ(parseRules(option), recipe.rules);
    EXPECT_EQ(std::ranges::count(option, '{'), trial);
    EXPECT_EQ(std::ranges::count(option, '\''), 0);
  }
}

TEST(Recipe, AFaultIsNamedWithItsPlace) {
  const testing::ScratchFolder folder;
  const std::pair<std::string, std::string> cases[] = {
      {R"({"mode": "int8"})", "r.json: this is not a recipe"},
      {R"({"version": 2, "colour": 1})", "version 2, which needs a newer QuantLens"},
      {"{\"version\": 1,\n}", "not valid JSON: line 2, column 1: Expected"},
      {R"({"version": 1, "mod": "int8"})", "'mod' is none of version, mode"},
      {R"({"version": 1, "mode": "int7"})", "mode: 'int7' is none of int8, int16x8"},
      {R"({"version": 1, "mode": "fp16", "io": "int8"})", "fp16 cannot have int8 inputs"},
      {R"({"version": 1, "weight_bits": 6})", "8 or 4 bits, not 6"},
      {R"({"version": 1, "per_tensor": "yes"})", "per_tensor"},
      {R"({"version": 1, "percentile": 0.9999})", "above 50"},
      {R"({"version": 1, "rules": [{"op": "ADD", "per_axis": true}, {"op": "MUL"}]})",
       "rule 2: it sets none of"},
      {R"({"version": 1, "rules": [{"op": "ADD", "name": "a"}]})", "rule 1: it needs exactly one"},
      {R"({"version": 1, "rules": [{"name": "a", "range": [6, 0]}]})", "6 to 0 is no range"},
      {R"({"version": 1, "rules": [{"name": "a", "range": [6]}]})", "two numbers"},
      {R"({"version": 1, "mode": "dynamic", "rules": [{"name": "a", "precision": "int16"}]})",
       "rule 1: the mode dynamic leaves activations float"},
  };
  for (const auto &[text, message] : cases)
    EXPECT_THAT([&] { readRecipe(folder.write("r.json", text)); }, failsWith(message));
}

TEST(Recipe, ALaterRuleReplacesOnlyWhatItSets) {
  std::vector<Rule> rules = {{.text = "a", .precision = Precision::Float, .perAxis = false},
                             {.text = "b", .precision = Precision::Float}};
  addRules(rules, std::vector<Rule>{{.text = "a", .precision = Precision::Int16},
                                    {.text = "b", .precision = Precision::Int8}});
  std::vector<std::string> words;
  std::ranges::transform(rules, std::back_inserter(words),
                         [](const Rule &rule) { return describe(rule); });
  EXPECT_THAT(words, ::testing::ElementsAre("'a': per-tensor weights", "'a': int16", "'b': int8"));
}

} // namespace
} // namespace quantlens::recipe
