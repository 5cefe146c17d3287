#pragma once

#include "core/snapshot/Differences.h"

#include <QObject>
#include <QSize>

namespace quantlens::ui {

class Beside;
class GraphView;
class Workbench;

/// Keeps two views in step: what the user does in either, the other does to the matching ops. It
/// also gives both their marks.
class ViewLink : public QObject {
public:
  ViewLink(Beside &beside, GraphView &left, GraphView &right, QObject *parent);

private:
  struct End {
    Workbench &workbench;
    GraphView &view;
    bool isLeft;
  };

  const snapshot::Differences::Half &halfOf(const End &end) const;
  void refresh();
  void mark(const End &end);
  void passSelection(const End &leader, const End &follower);
  void passCamera(const End &leader, const End &follower);
  void passGraph(const End &leader, const End &follower);

  Beside &beside_;
  End left_;
  End right_;
  /// Those that the views were last brought in step by.
  std::weak_ptr<const snapshot::Differences> linked_;
  snapshot::Aspects marked_;
  QSize leftSize_;
  /// Set while one side passes a change to the other, which must not pass it back.
  bool isPassing_ = false;
};

} // namespace quantlens::ui
