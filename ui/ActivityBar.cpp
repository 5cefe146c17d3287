#include "ui/ActivityBar.h"

#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QTimer>
#include <QToolButton>

namespace quantlens::ui {

ActivityBar::ActivityBar(Workbench &workbench, QAction *cancel) {
  QLabel *activity = plainLabel();
  auto *progress = new QProgressBar;
  progress->setTextVisible(false);
  progress->setFixedSize(180, 8);
  auto *layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 4, 0);
  layout->addWidget(activity);
  layout->addWidget(progress);
  layout->addWidget(toolButton(cancel, Qt::ToolButtonTextBesideIcon));
  hide();

  auto *delay = new QTimer(this);
  delay->setSingleShot(true);
  delay->setInterval(150);
  connect(delay, &QTimer::timeout, this, &QWidget::show);
  connect(&workbench, &Workbench::busyChanged, this, [this, delay](bool isBusy) {
    hide();
    if (isBusy)
      delay->start();
    else
      delay->stop();
  });
  connect(&workbench, &Workbench::progressed, this,
          [activity, progress](const QString &text, size_t done, size_t total) {
            activity->setText(text + "…");
            showProgress(*progress, done, total);
          });
}

} // namespace quantlens::ui
