#pragma once

#include <QObject>

#include <functional>

class QMenu;

namespace quantlens::ui {

/// Keeps the application's palette and style sheet in the theme that was chosen.
class Themes : public QObject {
  Q_OBJECT

public:
  static Themes &instance();
  /// False on any thread but the window's.
  static bool isDark();

  /// "light" or "dark"; anything else follows the system.
  void choose(const QString &choice);
  /// Looks at the system's colours anew.
  void followSystem();
  /// Adds the choices to `parent`, and tells `remember` each one that the user makes there.
  void addMenu(QMenu &parent, const std::function<void(const QString &)> &remember);

Q_SIGNALS:
  /// Widgets repaint unasked; this is for those that keep a picture.
  void changed();

protected:
  bool eventFilter(QObject *watched, QEvent *event) override;

private:
  bool wantsDark() const;
  void apply();

  QString choice_ = "system";
  bool isSystemDark_ = false;
};

} // namespace quantlens::ui
