#pragma once

#include "core/recipe/Recipe.h"

namespace CLI {
class App;
} // namespace CLI

namespace quantlens::cli {

/// The options that say how to quantize. Those that are given override the recipe file's.
class RecipeArguments {
public:
  void addTo(CLI::App &parser);
  void addSaving(CLI::App &parser);

  /// Without a recipe file, they override what `session` has `saved`. Throws an Error for a bad
  /// file, or for choices that contradict each other.
  recipe::Recipe read(const std::string &signature, const recipe::Recipe &saved,
                      const std::string &session) const;

  /// Does nothing unless the user asked for it, and returns whether they did.
  bool save(const recipe::Recipe &recipe) const;
  /// Throws now what `save` would throw for the file's name.
  void checkSaving() const;

private:
  std::string file_;
  std::string saveTo_;
  std::optional<std::string> mode_;
  std::optional<std::string> io_;
  std::optional<std::string> ranges_;
  std::optional<int> weightBits_;
  std::optional<double> percentile_;
  bool perTensor_ = false;
};

} // namespace quantlens::cli
