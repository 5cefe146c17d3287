#include "core/recipe/Rules.h"

#include "core/quant/Values.h"
#include "core/recipe/Names.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::recipe {
namespace {

bool setsNothing(const Rule &rule) {
  return !rule.precision && !rule.range && !rule.perAxis;
}

void validateForMode(const Rule &rule, Mode mode) {
  if (needsSamples(mode))
    return;
  if (rule.range || rule.precision == Precision::Int16)
    fail("the mode {0} leaves activations float, so they cannot have {1}", nameOf(mode),
         rule.range ? "a range" : "16 bits");
  if (mode == Mode::Fp16 && (rule.perAxis || rule.precision == Precision::Int8))
    fail("the mode fp16 has no integer weights; a rule can only keep an op float");
}

void validateWeights(const Recipe &recipe) {
  if (recipe.weightBits != 8 && recipe.weightBits != 4)
    fail("weights have 8 or 4 bits, not {0}", recipe.weightBits);
  if (recipe.mode == Mode::Fp16 && (recipe.weightBits != 8 || recipe.perTensor))
    fail("the mode fp16 has no integer weights, so they cannot {0}",
         recipe.perTensor ? "be per-tensor" : "have 4 bits");
}

} // namespace

std::vector<IoType> ioTypesOf(Mode mode) {
  if (mode == Mode::Int8)
    return {IoType::Float, IoType::Int8, IoType::UInt8};
  if (mode == Mode::Int16x8)
    return {IoType::Float, IoType::Int16};
  return {IoType::Float};
}

void validate(const Rule &rule) {
  if (rule.text.empty())
    fail("it does not say which ops it is for");
  if (setsNothing(rule))
    fail("it sets none of precision, range, per_axis");
  if (rule.range && !(rule.range->min < rule.range->max &&
                      quant::isBounded(static_cast<float>(rule.range->min)) &&
                      quant::isBounded(static_cast<float>(rule.range->max))))
    fail("{0} to {1} is no range: both ends must be finite, and the lower must come first",
         formatNumber(rule.range->min), formatNumber(rule.range->max));
}

void validate(const Recipe &recipe) {
  if (const std::vector<IoType> types = ioTypesOf(recipe.mode);
      !llvm::is_contained(types, recipe.io))
    fail("the mode {0} cannot have {1} inputs and outputs, only {2}", nameOf(recipe.mode),
         nameOf(recipe.io), llvm::join(llvm::map_range(types, nameOf<IoType>), " or "));
  validateWeights(recipe);
  if (!needsSamples(recipe.mode) && recipe.ranges != RangeMethod::MinMax)
    fail("the mode {0} is not calibrated, so it has no {1} ranges", nameOf(recipe.mode),
         nameOf(recipe.ranges));
  if (!(recipe.percentile > 50 && recipe.percentile <= 100))
    fail("the percentile must be above 50 and at most 100, not {0}",
         formatNumber(recipe.percentile));
  for (size_t index = 0; index < recipe.rules.size(); ++index) {
    concerning(formatted("rule {0}", index + 1), [&] {
      validate(recipe.rules[index]);
      validateForMode(recipe.rules[index], recipe.mode);
    });
  }
}

std::string describe(const Rule &rule) {
  std::vector<std::string> choices;
  if (rule.precision)
    choices.emplace_back(nameOf(*rule.precision));
  if (rule.range)
    choices.push_back(formatted("range {0} to {1}", formatNumber(rule.range->min, 4),
                                formatNumber(rule.range->max, 4)));
  if (rule.perAxis)
    choices.emplace_back(*rule.perAxis ? "per-axis weights" : "per-tensor weights");
  constexpr std::array subjects = {"'{0}': {1}", "names like '{0}': {1}", "every {0}: {1}"};
  return formatted(subjects[static_cast<size_t>(rule.match)], printable(rule.text),
                   llvm::join(choices, ", "));
}

std::string describe(const Repair &repair) {
  llvm::StringRef pass = repair.pass;
  pass.consume_front("tfl-");
  std::string words = printable(pass);
  std::ranges::replace(words, '-', ' ');
  if (repair.tensors.empty())
    return "the model: " + words;
  const size_t more = repair.tensors.size() - 1;
  return formatted("'{0}'{1}: {2}", printable(repair.tensors.front()),
                   more > 0 ? formatted(" and {0} more", more) : "", words);
}

std::string describeOmissions(std::span<const std::string> steps) {
  if (steps.empty())
    return {};
  return formatted(
      "The recipe cannot hold the step{0} '{1}', so it alone will not give this model.",
      steps.size() > 1 ? "s" : "", llvm::join(steps, "', '"));
}

void addRules(std::vector<Rule> &rules, std::span<const Rule> more) {
  for (const Rule &added : more) {
    for (Rule &earlier : rules) {
      if (earlier.match != added.match || earlier.text != added.text)
        continue;
      if (added.precision)
        earlier.precision.reset();
      if (added.range)
        earlier.range.reset();
      if (added.perAxis)
        earlier.perAxis.reset();
    }
    std::erase_if(rules, setsNothing);
    rules.push_back(added);
  }
}

} // namespace quantlens::recipe
