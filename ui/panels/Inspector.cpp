#include "ui/panels/Inspector.h"

#include "ui/Strings.h"
#include "ui/Themes.h"
#include "ui/Workbench.h"
#include "ui/panels/PageWriter.h"

#include <QScrollBar>

namespace quantlens::ui {

Inspector::Inspector(Workbench &workbench, std::function<void(snapshot::Index)> showValues)
    : workbench_(workbench), showValues_(std::move(showValues)) {
  setObjectName("inspector");
  setAccessibleName("Inspector");
  setFrameShape(NoFrame);
  setOpenLinks(false);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  document()->setDocumentMargin(12);
  connect(this, &QTextBrowser::anchorClicked, this, &Inspector::follow);
  connect(&workbench, &Workbench::documentChanged, this, [this](const Document *previous) {
    // Tensors are numbered anew in each snapshot.
    if (previous && previous->picture != workbench_.document()->picture)
      unfolded_.causes.clear();
    refresh(previous && previous->opening == workbench_.document()->opening);
  });
  connect(&workbench, &Workbench::selectionChanged, this, [this] {
    unfolded_ = {};
    refresh(/*keepPlace=*/false);
  });
  connect(&Themes::instance(), &Themes::changed, this, [this] { refresh(/*keepPlace=*/true); });
  connect(&workbench, &Workbench::explanationReady, this, [this] { refresh(/*keepPlace=*/true); });
}

void Inspector::follow(const QUrl &link) {
  QString target = link.toString();
  if (target == showAllLink) {
    unfolded_.longLists = true;
  } else if (target.startsWith(whyLink)) {
    const snapshot::Index tensor = target.remove(whyLink).toInt();
    if (unfolded_.causes.erase(tensor) == 0)
      unfolded_.causes.insert(tensor);
  } else if (target.startsWith(valuesLink)) {
    showValues_(target.remove(valuesLink).toInt());
    return;
  } else {
    workbench_.select(target.toUInt());
    return;
  }
  refresh(/*keepPlace=*/true);
}

void Inspector::refresh(bool keepPlace) {
  if (!workbench_.document())
    return;
  const int place = keepPlace ? verticalScrollBar()->value() : 0;
  setHtml(inTheme(toQt(inspectorPage(*workbench_.document(), workbench_.selectedNodes(),
                                     workbench_.explanation(), unfolded_))));
  verticalScrollBar()->setValue(place);
}

} // namespace quantlens::ui
