#include "core/recipe/RecipeFile.h"

#include "core/recipe/Names.h"
#include "core/recipe/Rules.h"
#include "core/support/File.h"
#include "core/support/JsonFields.h"

#include <llvm/ADT/StringExtras.h>

#include <charconv>

namespace quantlens::recipe {
namespace json = llvm::json;
using llvm::StringRef;

namespace {

constexpr int64_t formatVersion = 1;
/// In the order of Rule::Match.
constexpr std::array<StringRef, 3> matchKeys = {"name", "pattern", "op"};

template <Choice T>
T choiceIn(const JsonFields &fields, StringRef key, T otherwise = {}) {
  const auto text = fields.get<std::string>(key, std::string(nameOf(otherwise)));
  return concerning(key.str(), [&] { return parse<T>(text); });
}

Rule readRule(const json::Value &value) {
  const JsonFields fields(value, {"name", "pattern", "op", "precision", "range", "per_axis"});
  auto isGiven = [&](StringRef key) { return fields.find(key) != nullptr; };
  if (llvm::count_if(matchKeys, isGiven) != 1)
    fail("it needs exactly one of name, pattern, op");
  const auto *key = llvm::find_if(matchKeys, isGiven);
  Rule rule{static_cast<Rule::Match>(key - matchKeys.begin()), fields.get<std::string>(*key)};
  if (isGiven("precision"))
    rule.precision = choiceIn<Precision>(fields, "precision");
  if (isGiven("per_axis"))
    rule.perAxis = fields.get<bool>("per_axis");
  if (isGiven("range")) {
    const auto ends = fields.get<std::vector<double>>("range");
    if (ends.size() != 2)
      fail("range must be two numbers, such as [-1, 6]");
    rule.range = {ends[0], ends[1]};
  }
  validate(rule);
  return rule;
}

template <typename T>
std::vector<T> readList(const json::Value &value, StringRef noun, T (*read)(const json::Value &)) {
  const json::Array *list = value.getAsArray();
  if (!list)
    fail("{0}s must be a list", noun);
  std::vector<T> items;
  for (const json::Value &entry : *list)
    items.push_back(
        concerning(formatted("{0} {1}", noun, items.size() + 1), [&] { return read(entry); }));
  return items;
}

std::vector<Rule> readRules(const json::Value &value) {
  return readList(value, "rule", readRule);
}

std::string readTensor(const json::Value &value) {
  const StringRef name = value.getAsString().value_or("");
  if (name.empty())
    fail("it must be a name");
  return name.str();
}

Repair readRepair(const json::Value &value) {
  const JsonFields fields(value, {"pass", "tensors", "before_quantizing"});
  Repair repair{.pass = fields.get<std::string>("pass"),
                .isBeforeQuantizing = fields.get<bool>("before_quantizing", false)};
  if (const json::Value *tensors = fields.find("tensors"))
    repair.tensors = readList(*tensors, "tensor", readTensor);
  return repair;
}

/// Before all else: a newer file may well have keys that we do not know.
void checkVersion(const json::Value &value) {
  const json::Object *object = value.getAsObject();
  const json::Value *stated = object ? object->get("version") : nullptr;
  if (!stated)
    fail("this is not a recipe: it must be an object with \"version\": {0}", formatVersion);
  const int64_t version = stated->getAsInteger().value_or(0);
  if (version > formatVersion)
    fail("this recipe has version {0}, which needs a newer QuantLens; this one reads version {1}",
         version, formatVersion);
  if (version != formatVersion)
    fail("version must be the number {0}", formatVersion);
}

/// The fewest digits that read back the same; LLVM would write 99.99 with seventeen.
std::string numberText(double value) {
  std::array<char, 32> text{};
  // Adding 0 turns -0 into 0, which is how it would be read.
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value + 0.0).ptr};
}

std::string stringText(StringRef text) {
  return formatted("{0}", json::Value(json::isUTF8(text) ? text.str() : json::fixUTF8(text)));
}

/// MLIR's pipeline parser counts braces and quotes wherever they stand.
std::string withoutDelimiters(StringRef text) {
  std::string escaped;
  for (const char letter : text)
    escaped += StringRef("{}'").contains(letter) ? "\\u00" + llvm::toHex(StringRef(&letter, 1))
                                                 : std::string(1, letter);
  return escaped;
}

std::string ruleText(const Rule &rule, const std::string &subject) {
  std::string text = formatted("\"{0}\": {1}", matchKeys[static_cast<size_t>(rule.match)], subject);
  if (rule.precision)
    text += formatted(R"(, "precision": "{0}")", nameOf(*rule.precision));
  if (rule.range)
    text += formatted(", \"range\": [{0}, {1}]", numberText(rule.range->min),
                      numberText(rule.range->max));
  if (rule.perAxis)
    text += formatted(", \"per_axis\": {0}", *rule.perAxis);
  return "{" + text + "}";
}

std::string repairText(const Repair &repair) {
  std::string text = "\"pass\": " + stringText(repair.pass);
  if (!repair.tensors.empty())
    text +=
        ", \"tensors\": [" + llvm::join(llvm::map_range(repair.tensors, stringText), ", ") + "]";
  if (repair.isBeforeQuantizing)
    text += ", \"before_quantizing\": true";
  return "{" + text + "}";
}

} // namespace

Recipe recipeFrom(const json::Value &value) {
  checkVersion(value);
  const JsonFields fields(value, {"version", "mode", "io", "weight_bits", "per_tensor", "ranges",
                                  "percentile", "signature", "rules", "repairs"});
  Recipe recipe;
  recipe.mode = choiceIn(fields, "mode", recipe.mode);
  recipe.io = choiceIn(fields, "io", recipe.io);
  recipe.weightBits = static_cast<int>(
      std::clamp<int64_t>(fields.get<int64_t>("weight_bits", recipe.weightBits), INT_MIN, INT_MAX));
  recipe.perTensor = fields.get<bool>("per_tensor", recipe.perTensor);
  recipe.ranges = choiceIn(fields, "ranges",
                           fields.find("percentile") ? RangeMethod::Percentile : recipe.ranges);
  recipe.percentile = fields.get<double>("percentile", recipe.percentile);
  if (fields.find("percentile") && recipe.ranges != RangeMethod::Percentile)
    fail("a percentile is of no use with {0} ranges", nameOf(recipe.ranges));
  recipe.signature = fields.get<std::string>("signature", recipe.signature);
  if (const json::Value *rules = fields.find("rules"))
    recipe.rules = readRules(*rules);
  if (const json::Value *repairs = fields.find("repairs"))
    recipe.repairs = readList(*repairs, "repair", readRepair);
  validate(recipe);
  return recipe;
}

Recipe readRecipe(const std::filesystem::path &path) {
  const Bytes file = readFile(path);
  return concerning(path.string(), [&] { return recipeFrom(parseJson(textOf(file))); });
}

std::string formatRecipe(const Recipe &recipe) {
  std::string result;
  llvm::raw_string_ostream out(result);
  json::OStream stream(out, /*IndentSize=*/2);
  auto raw = [&](StringRef key, const std::string &text) {
    stream.attributeBegin(key);
    stream.rawValue(text);
    stream.attributeEnd();
  };
  stream.object([&] {
    stream.attribute("version", formatVersion);
    raw("mode", stringText(nameOf(recipe.mode)));
    raw("io", stringText(nameOf(recipe.io)));
    stream.attribute("weight_bits", recipe.weightBits);
    stream.attribute("per_tensor", recipe.perTensor);
    raw("ranges", stringText(nameOf(recipe.ranges)));
    if (recipe.ranges == RangeMethod::Percentile)
      raw("percentile", numberText(recipe.percentile));
    if (!recipe.signature.empty())
      raw("signature", stringText(recipe.signature));
    stream.attributeArray("rules", [&] {
      for (const Rule &rule : recipe.rules)
        stream.rawValue(ruleText(rule, stringText(rule.text)));
    });
    if (!recipe.repairs.empty())
      stream.attributeArray("repairs", [&] {
        for (const Repair &repair : recipe.repairs)
          stream.rawValue(repairText(repair));
      });
  });
  return result;
}

void writeRecipe(const Recipe &recipe, const std::filesystem::path &path) {
  validate(recipe);
  writeFileAtomically(path, [&](llvm::raw_ostream &out) { out << formatRecipe(recipe) << '\n'; });
}

std::string formatRules(std::span<const Rule> rules) {
  std::vector<std::string> texts;
  for (const Rule &rule : rules)
    texts.push_back(ruleText(rule, withoutDelimiters(stringText(rule.text))));
  return "[" + llvm::join(texts, ", ") + "]";
}

std::vector<Rule> parseRules(std::string_view text) {
  return readRules(parseJson(text));
}

std::string formatTensors(std::span<const std::string> tensors) {
  std::vector<std::string> texts;
  for (const std::string &tensor : tensors)
    texts.push_back(withoutDelimiters(stringText(tensor)));
  return "[" + llvm::join(texts, ", ") + "]";
}

std::vector<std::string> parseTensors(std::string_view text) {
  return readList(parseJson(text), "tensor", readTensor);
}

} // namespace quantlens::recipe
