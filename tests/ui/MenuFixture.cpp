#include "tests/ui/MenuFixture.h"

#include "ui/MenuEntries.h"

#include <QMenuBar>
#include <QtCore/qtestsupport_core.h>

namespace quantlens::ui {

std::map<std::string, std::set<std::string>> &Menus::claims() {
  static std::map<std::string, std::set<std::string>> all;
  return all;
}

bool Menus::claim(const std::string &test, std::set<std::string> actions) {
  return claims().emplace(test, std::move(actions)).second;
}

std::map<std::string, QAction *> Menus::actionsOf(MainWindow &window) {
  // Some menus are filled only then.
  for (QMenu *menu : window.menuBar()->findChildren<QMenu *>())
    Q_EMIT menu->aboutToShow();
  std::map<std::string, QAction *> actions;
  for (const auto &[name, menu, action] : entriesOf(*window.menuBar()))
    actions.emplace((action->objectName().isEmpty() ? name : action->objectName()).toStdString(),
                    action);
  return actions;
}

void Menus::choose(const std::string &action, const std::function<bool()> &effect,
                   const std::function<void()> &answer) {
  chooseIn(window, action, effect, answer);
}

void Menus::chooseIn(MainWindow &other, const std::string &action,
                     const std::function<bool()> &effect, const std::function<void()> &answer) {
  SCOPED_TRACE(action);
  QAction *entry = actionsOf(other)[action];
  ASSERT_TRUE(entry && entry->isVisible() && entry->isEnabled()) << "it cannot be chosen";
  ASSERT_FALSE(effect()) << "its effect was there already";
  const QList<QMenu *> menus = other.menuBar()->findChildren<QMenu *>();
  QMenu *menu =
      *std::ranges::find_if(menus, [&](QMenu *some) { return some->actions().contains(entry); });
  const qsizetype row = menu->actions().indexOf(entry);
  menu->popup(other.geometry().center());
  QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(menu->actions()[row]).center());
  const auto settleIfShown = [&] {
    if (window.isVisible())
      settle();
  };
  settleIfShown();
  if (answer)
    answer();
  settleIfShown();
  // Some work does not make the window busy.
  ASSERT_TRUE(QTest::qWaitFor(effect, 20000)) << "it had no effect. " << message();
  chosen_.insert(action);
}

void Menus::TearDown() {
  EXPECT_THAT(chosen_,
              ::testing::IsSupersetOf(
                  claims()[::testing::UnitTest::GetInstance()->current_test_info()->name()]));
}

TEST_F(Menus, EveryActionHasATest) {
  openClassifier();
  std::set<std::string> claimed;
  for (const auto &[test, actions] : claims())
    claimed.insert(actions.begin(), actions.end());
  for (const auto &[name, action] : actionsOf(window))
    EXPECT_TRUE(claimed.contains(name)) << "no MENU_TEST lists \"" << name << '"';
}

TEST_F(Menus, NoTwoActionsShareAKey) {
  std::map<QKeySequence, std::string> owners;
  for (const auto &[name, action] : actionsOf(window))
    for (const QKeySequence &key : action->shortcuts())
      EXPECT_TRUE(owners.emplace(key, name).second) << name << " and " << owners[key];
}

} // namespace quantlens::ui
