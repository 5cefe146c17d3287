#include "tests/fuzz/Mutation.h"

#include <llvm/ADT/StringExtras.h>

#include <vector>

namespace quantlens::fuzz {
using llvm::StringRef;

namespace {

/// Each number, each word and each other character.
std::vector<StringRef> tokensOf(StringRef text) {
  std::vector<StringRef> tokens;
  while (!text.empty()) {
    const StringRef token =
        llvm::isDigit(text.front())
            ? text.take_while([](char c) { return llvm::isDigit(c) || c == '.'; })
            : text.take_while([](char c) { return c == '_' || (llvm::isAlpha(c) && c != 'x'); });
    tokens.push_back(token.empty() ? text.take_front() : token);
    text = text.drop_front(tokens.back().size());
  }
  return tokens;
}

std::string numberFor(StringRef old, Dice &dice) {
  if (int64_t integer = 0; !old.getAsInteger(10, integer))
    return dice.oneIn(12) ? "?" : std::to_string(dice.integerFor(integer));
  static constexpr std::array reals = {"0.0", "-1.0", "1.0e-44", "3.0e+38", "1.0e+300", "1.0e-300"};
  return dice.among(reals);
}

} // namespace

std::string mutateBytes(std::string file, Dice &dice) {
  if (file.empty() || dice.oneIn(4))
    return file.substr(0, dice.below(file.size()));
  // A model's structure lies at one of its ends, and its weights between them.
  constexpr size_t reach = 1 << 14;
  for (size_t count = 1 + dice.below(4); count > 0; --count) {
    const size_t distance = dice.below(std::min(file.size(), reach));
    file[dice.oneIn(2) ? distance : file.size() - 1 - distance] =
        static_cast<char>(dice.integerFor(static_cast<int64_t>(dice.below(256))));
  }
  return file;
}

std::string mutateText(std::string file, Dice &dice) {
  std::vector<StringRef> numbers, words;
  for (const StringRef token : tokensOf(file)) {
    if (llvm::isDigit(token.front()))
      numbers.push_back(token);
    else if (token.size() > 1)
      words.push_back(token);
  }
  if (numbers.empty() || words.empty())
    return mutateBytes(std::move(file), dice);
  const auto replaced = [&](StringRef part, const std::string &text) {
    return std::string(file).replace(part.data() - file.data(), part.size(), text);
  };
  const StringRef number = dice.among(numbers);
  const StringRef word = dice.among(words);
  llvm::SmallVector<StringRef> parts;
  switch (dice.below(8)) {
  case 0:
  case 1: return replaced(word, dice.among(words).str());
  case 2:
    StringRef(file).split(parts, dice.oneIn(2) ? '\n' : ',');
    return replaced(dice.among(parts), dice.among(parts).str());
  case 3: {
    const StringRef rest = StringRef(file).drop_front(word.data() - file.data());
    const size_t end = rest.find_first_of(",}");
    return replaced(rest.take_front(end + rest.substr(end).starts_with(",")), "");
  }
  // A type that changes in one place alone no longer matches its uses.
  case 4:
  case 5: {
    const StringRef type = StringRef(file).drop_front(number.data() - file.data()).split('>').first;
    StringRef(file).split(parts, type);
    return llvm::join(parts, numberFor(number, dice) + type.drop_front(number.size()).str());
  }
  default: return replaced(number, numberFor(number, dice));
  }
}

} // namespace quantlens::fuzz
