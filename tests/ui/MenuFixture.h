#pragma once

#include "tests/ui/WindowFixture.h"

#include <set>

namespace quantlens::ui {

/// For tests that answer for menu actions; see MENU_TEST. An action goes by its object name or,
/// without one, by its entry as it reads: "Zoom in", "Open recent: Clear the list".
class Menus : public WindowFixture {
public:
  static bool claim(const std::string &test, std::set<std::string> actions);

protected:
  /// By the name of the test.
  static std::map<std::string, std::set<std::string>> &claims();
  /// Of all menus, as they are now.
  static std::map<std::string, QAction *> actionsOf(MainWindow &window);

  /// Clicks the action in its menu, and calls `answer` to deal with any dialog. Fails unless
  /// `effect` is false before and true afterwards.
  void choose(const std::string &action, const std::function<bool()> &effect,
              const std::function<void()> &answer = {});
  void chooseIn(MainWindow &other, const std::string &action, const std::function<bool()> &effect,
                const std::function<void()> &answer = {});
  void TearDown() override;

private:
  std::set<std::string> chosen_;
};

/// A test that must `choose` each of the actions that it lists. Another test fails for each action
/// of the menus that no such test lists.
#define MENU_TEST(name, ...)                                                                       \
  [[maybe_unused]] const bool isClaimed##name = Menus::claim(#name, {__VA_ARGS__});                \
  TEST_F(Menus, name)

} // namespace quantlens::ui
