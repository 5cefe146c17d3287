#include "ui/MessageBar.h"

#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QBoxLayout>
#include <QLabel>
#include <QStyle>
#include <QToolButton>

namespace quantlens::ui {

MessageBar::MessageBar(Workbench &workbench) : label_(plainLabel()) {
  setObjectName("messageBar");
  label_->setObjectName("message");
  label_->setWordWrap(true);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  // A long path must not widen the window.
  label_->setMinimumWidth(1);
  auto *dismiss = new QToolButton;
  dismiss->setIcon(icon("close"));
  dismiss->setToolTip("Dismiss");
  dismiss->setAccessibleName("Dismiss");
  auto *layout = new QHBoxLayout(this);
  layout->setContentsMargins(14, 6, 6, 6);
  layout->addWidget(label_, 1);
  layout->addWidget(dismiss, 0, Qt::AlignTop);
  hide();

  connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
  connect(&workbench, &Workbench::failed, this,
          [this](const QString &message) { announce(message, true); });
  connect(&workbench, &Workbench::warned, this,
          [this](const QString &message) { announce(message, true); });
  connect(&workbench, &Workbench::noticed, this,
          [this](const QString &message) { announce(message, false); });
  connect(&workbench, &Workbench::busyChanged, this, [this](bool isBusy) {
    if (isBusy)
      hide();
  });
}

void MessageBar::announce(const QString &message, bool isError) {
  constexpr int longest = 900;
  label_->setText(message.size() > longest ? message.left(longest) + "…" : message);
  setProperty("isError", isError);
  style()->polish(this);
  show();
}

} // namespace quantlens::ui
