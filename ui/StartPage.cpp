#include "ui/StartPage.h"

#include "ui/Commands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/UserState.h"
#include "ui/Workbench.h"

#include <QAction>
#include <QBoxLayout>
#include <QDir>
#include <QGridLayout>
#include <QLabel>
#include <QLocale>
#include <QPushButton>

namespace quantlens::ui {
namespace {

QPushButton *sampleButton(const BuiltInSample &sample) {
  auto *button = new QPushButton;
  button->setObjectName(sample.file);
  button->setAccessibleName(sample.title);
  button->setProperty("role", "card");
  button->setCursor(Qt::PointingHandCursor);
  auto *layout = new QVBoxLayout(button);
  layout->setContentsMargins(18, 14, 18, 14);
  layout->addWidget(plainLabel(sample.title, "title"));
  layout->addWidget(plainLabel(sample.summary, "faint"));
  button->setFixedSize(layout->sizeHint().expandedTo({310, 0}));
  return button;
}

QWidget *recoveryOffer(const UserState::Orphan &orphan, Workbench &workbench,
                       const UserState &user) {
  auto *offer = new QWidget;
  offer->setObjectName("recoveryOffer");
  offer->setAttribute(Qt::WA_StyledBackground);
  QPushButton *recover = pushButton("recover", "Recover");
  QPushButton *discard = pushButton("discardRecovery", "Discard");
  auto *layout = new QHBoxLayout(offer);
  layout->setContentsMargins(14, 8, 8, 8);
  layout->addWidget(plainLabel("QuantLens did not close properly. It kept unsaved work from " +
                               QLocale().toString(orphan.time, "d MMMM, HH:mm") + "."));
  layout->addSpacing(12);
  layout->addWidget(recover);
  layout->addWidget(discard);
  QObject::connect(recover, &QPushButton::clicked, offer, [&workbench, &user, orphan] {
    workbench.recover(toPath(orphan.file), toPath(user.autosaveFile()));
  });
  QObject::connect(discard, &QPushButton::clicked, offer, [offer, orphan] {
    QFile::remove(orphan.file);
    offer->deleteLater();
  });
  return offer;
}

QWidget *recentList(const QStringList &paths, Commands &commands) {
  auto *list = new QWidget;
  auto *layout = new QGridLayout(list);
  layout->setContentsMargins({});
  layout->setHorizontalSpacing(14);
  layout->setVerticalSpacing(2);
  const auto shortened = [&](const QString &text, int width) {
    return list->fontMetrics().elidedText(text, Qt::ElideMiddle, width);
  };
  for (int row = 0; row < paths.size(); ++row) {
    const QFileInfo file(paths[row]);
    QAbstractButton *link =
        linkButton("recentFile", shortened(file.fileName(), 260).replace("&", "&&"));
    link->setToolTip(plainToolTip(file.filePath()));
    link->setCursor(Qt::PointingHandCursor);
    QObject::connect(link, &QAbstractButton::clicked, list,
                     [&commands, file] { commands.openFiles({file.filePath()}); });
    layout->addWidget(link, row, 0, Qt::AlignLeft);
    layout->addWidget(plainLabel(shortened(file.path(), 360), "faint"), row, 1);
  }
  return list;
}

} // namespace

StartPage::StartPage(Workbench &workbench, Commands &commands, const UserState &user) {
  setObjectName("startPage");
  setAttribute(Qt::WA_StyledBackground);
  auto *layout = new QVBoxLayout(this);
  const auto add = [&](int spaceBefore, QWidget *widget) {
    layout->addSpacing(spaceBefore);
    layout->addWidget(widget, 0, Qt::AlignHCenter);
  };
  QLabel *logo = plainLabel();
  logo->setPixmap(icon("quantlens").pixmap(80));
  auto *open = new QPushButton("Open a model or a session…");
  open->setProperty("role", "primary");
  connect(open, &QPushButton::clicked, commands.actions().open, &QAction::trigger);

  // The others are offered once these are dealt with.
  for (const UserState::Orphan &orphan : user.orphans().mid(0, 2))
    add(0, recoveryOffer(orphan, workbench, user));
  layout->addStretch(2);
  add(0, logo);
  add(0, plainLabel("QuantLens", "banner"));
  add(0, plainLabel("See where a quantized model loses accuracy, repair it, and export it."));
  add(24, open);
  add(0,
      plainLabel(
          "or drop a .tflite, .mlir or .pb file or a SavedModel here, with its samples if you like",
          "faint"));
  if (const QStringList recent = user.recentFiles().mid(0, 5); !recent.isEmpty()) {
    add(24, plainLabel("RECENT", "heading"));
    add(0, recentList(recent, commands));
  }
  add(24, plainLabel("TRY A BUILT-IN SAMPLE", "heading"));
  auto *samples = new QHBoxLayout;
  samples->setSpacing(14);
  samples->addStretch();
  for (const BuiltInSample &sample : builtInSamples) {
    QPushButton *button = sampleButton(sample);
    connect(button, &QPushButton::clicked, this,
            [&commands, &sample] { commands.openBuiltIn(sample); });
    samples->addWidget(button);
  }
  samples->addStretch();
  layout->addLayout(samples);
  layout->addStretch(3);
}

} // namespace quantlens::ui
