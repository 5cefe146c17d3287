#include "ui/graph/Breadcrumb.h"

#include "core/drawing/Labels.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

#include <set>

namespace quantlens::ui {

using namespace snapshot;

namespace {

/// Lines break between the parts only.
QString markupOf(const std::string &words) {
  constexpr double widest = 220;
  return toQt(drawing::elided(words, {}, widest)).toHtmlEscaped().replace(' ', "&nbsp;");
}

} // namespace

Breadcrumb::Breadcrumb(Workbench &workbench, const GraphView &view, QAction *leaveCall)
    : workbench_(workbench), view_(view), path_(richLabel("breadcrumb")) {
  setObjectName("graphBar");
  path_->setAccessibleName("Calls that lead here");
  path_->setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
  path_->setFocusPolicy(Qt::TabFocus);
  QToolButton *back = toolButton(leaveCall);
  back->setObjectName("backToCall");
  auto *layout = new QHBoxLayout(this);
  layout->setContentsMargins(4, 2, 6, 3);
  layout->addWidget(back);
  layout->addWidget(path_, 1);
  hide();
  connect(&view, &GraphView::sceneChanged, this, &Breadcrumb::listCalls);
  // Queued, since following a link replaces the text that is still handling the click.
  connect(
      path_, &QLabel::linkActivated, this,
      [this](const QString &call) { workbench_.select(call.toUInt()); }, Qt::QueuedConnection);
}

void Breadcrumb::listCalls() {
  Index graph = view_.graphIndex();
  setVisible(view_.callerOf(graph) != 0);
  if (isHidden())
    return;
  const Picture &picture = *workbench_.document()->picture;
  const auto title = [&] { return markupOf(drawing::titleOfGraph(picture.snapshot(), graph)); };
  QStringList parts{"<b>" + title() + "</b>"};
  // Graphs may call one another in a circle.
  for (std::set<Index> seen; view_.callerOf(graph) != 0 && seen.insert(graph).second;) {
    const NodeId call = view_.callerOf(graph);
    graph = picture.locate(call)->graph;
    parts.prepend(
        QString("<a href='%1' style='text-decoration:none'>%2:&nbsp;%3</a>")
            .arg(QString::number(call), title(), markupOf(drawing::labelOf(*picture.find(call)))));
  }
  path_->setText(parts.join("&nbsp;&nbsp;›&nbsp; "));
}

} // namespace quantlens::ui
