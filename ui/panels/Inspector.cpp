#include "ui/panels/Inspector.h"

#include "ui/Strings.h"
#include "ui/Workbench.h"
#include "ui/panels/InspectorPage.h"

#include <QScrollBar>

namespace quantlens::ui {

Inspector::Inspector(Workbench &workbench) : workbench_(workbench) {
  setObjectName("inspector");
  setAccessibleName("Inspector");
  setFrameShape(NoFrame);
  setOpenLinks(false);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  document()->setDocumentMargin(12);
  connect(this, &QTextBrowser::anchorClicked, this, &Inspector::follow);
  connect(&workbench, &Workbench::documentChanged, this, [this](const Document *previous) {
    refresh(previous && previous->opening == workbench_.document()->opening);
  });
  connect(&workbench, &Workbench::selectionChanged, this, [this] {
    showsAll_ = false;
    refresh(/*keepPlace=*/false);
  });
}

void Inspector::follow(const QUrl &link) {
  if (link.toString() == showAllLink) {
    showsAll_ = true;
    refresh(/*keepPlace=*/true);
  } else {
    workbench_.select(link.toString().toUInt());
  }
}

void Inspector::refresh(bool keepPlace) {
  if (!workbench_.document())
    return;
  const int place = keepPlace ? verticalScrollBar()->value() : 0;
  setHtml(toQt(inspectorPage(*workbench_.document(), workbench_.selection(), showsAll_)));
  verticalScrollBar()->setValue(place);
}

} // namespace quantlens::ui
