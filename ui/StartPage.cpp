#include "ui/StartPage.h"

#include "ui/Commands.h"
#include "ui/Style.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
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

} // namespace

StartPage::StartPage(Commands &commands) {
  setObjectName("startPage");
  setAttribute(Qt::WA_StyledBackground);
  auto *layout = new QVBoxLayout(this);
  const auto add = [&](int spaceBefore, QWidget *widget) {
    layout->addSpacing(spaceBefore);
    layout->addWidget(widget, 0, Qt::AlignHCenter);
  };
  QLabel *logo = plainLabel();
  logo->setPixmap(icon("quantlens").pixmap(80));
  auto *open = new QPushButton("Open a model…");
  open->setProperty("role", "primary");
  connect(open, &QPushButton::clicked, commands.actions().open, &QAction::trigger);

  layout->addStretch(2);
  add(0, logo);
  add(0, plainLabel("QuantLens", "banner"));
  add(0, plainLabel("See where a quantized model loses accuracy, repair it, and export it."));
  add(24, open);
  add(0,
      plainLabel(
          "or drop a .tflite, .mlir or .pb file or a SavedModel here, with its samples if you like",
          "faint"));
  add(36, plainLabel("TRY A BUILT-IN SAMPLE", "heading"));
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
