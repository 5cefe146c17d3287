#include "ui/StepBar.h"

#include "core/drawing/Labels.h"
#include "ui/DebugCommands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QProxyStyle>
#include <QSlider>
#include <QToolButton>

namespace quantlens::ui {
namespace {

/// A click on the groove goes to that place instead of a page towards it.
class JumpingStyle : public QProxyStyle {
public:
  int styleHint(StyleHint hint, const QStyleOption *option, const QWidget *widget,
                QStyleHintReturn *result) const override {
    return hint == SH_Slider_AbsoluteSetButtons
               ? Qt::LeftButton
               : QProxyStyle::styleHint(hint, option, widget, result);
  }
};

QToolButton *addButton(QBoxLayout *row, const char *name, QAction *action, const QString &text) {
  auto *button = new QToolButton;
  button->setObjectName(name);
  button->setIcon(icon(name));
  button->setText(text);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  bind(button, action);
  row->addWidget(button);
  return button;
}

} // namespace

/// Runs over the small steps, and underlines those that are worklist items.
class StepSlider : public QSlider {
public:
  using Steps = std::shared_ptr<const std::vector<session::SmallStep>>;

  StepSlider() : QSlider(Qt::Horizontal) {
    setObjectName("smallSteps");
    setAccessibleName("Small steps");
    setToolTip("The small steps of this step. Worklist items are underlined.");
    setMinimumHeight(26);
    auto *jumping = new JumpingStyle;
    jumping->setParent(this);
    setStyle(jumping);
  }

  void setSteps(Steps steps) {
    steps_ = std::move(steps);
    setRange(0, static_cast<int>(steps_->size()));
    setPageStep(std::max(1, maximum() / 10));
    update();
  }

protected:
  void paintEvent(QPaintEvent *event) override {
    QPainter painter(this);
    const double handle = style()->pixelMetric(QStyle::PM_SliderLength, nullptr, this);
    const double stride = (width() - handle) / std::max(1, maximum());
    const QColor colour = toQColor(drawing::colourOf(snapshot::PortState::Propagated));
    for (int at = 0; steps_ && at < maximum(); ++at)
      if ((*steps_)[at].isWorklistItem)
        painter.fillRect(
            QRectF(handle / 2 + (at + 0.5) * stride, height() / 2.0 + 5, std::max(1.0, stride), 3),
            colour);
    painter.end();
    QSlider::paintEvent(event);
  }

private:
  Steps steps_;
};

StepBar::StepBar(Workbench &workbench, const DebugCommands &commands, QAction *finish)
    : workbench_(workbench), place_(plainLabel({}, "strong")), rule_(plainLabel()),
      slider_(new StepSlider),
      toPropagation_(toolButton(commands.actions().goToPropagation, Qt::ToolButtonTextBesideIcon)) {
  setObjectName("stepBar");
  place_->setObjectName("place");
  rule_->setObjectName("rule");
  rule_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

  auto *words = new QHBoxLayout;
  words->addSpacing(6);
  words->addWidget(place_);
  words->addSpacing(8);
  words->addWidget(rule_, 1);
  words->addWidget(toPropagation_);
  addButton(words, "finish", finish, "Finish step")->setToolTip("Go to the end of this step (F10)");
  auto *controls = new QHBoxLayout;
  addButton(controls, "previous", commands.actions().smallStepBack, "Previous");
  addButton(controls, "next", commands.actions().stepInto, "Next");
  controls->addSpacing(8);
  controls->addWidget(slider_, 1);
  controls->addSpacing(6);
  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins(8, 5, 8, 4);
  layout->setSpacing(2);
  layout->addLayout(words);
  layout->addLayout(controls);
  hide();

  connect(slider_, &QSlider::valueChanged, &workbench, &Workbench::seek);
  connect(slider_, &QSlider::valueChanged, this, &StepBar::describeSlider);
  connect(slider_, &QSlider::sliderReleased, this, &StepBar::showPlace);
  connect(&workbench, &Workbench::documentChanged, this, &StepBar::showPlace);
}

void StepBar::showPlace() {
  const Document &document = *workbench_.document();
  const std::optional<session::Inside> &inside = document.state.inside;
  setVisible(inside.has_value());
  // A drag that is under way ends with the step.
  slider_->setEnabled(inside.has_value());
  if (!inside)
    return;
  toPropagation_->setVisible(startOfPropagation(*inside).has_value());

  const QSignalBlocker noSeek(slider_);
  slider_->setSteps(inside->steps);
  // The hand is ahead of the document, and so is a seek that still waits.
  if (!slider_->isSliderDown() && !workbench_.isSeeking())
    slider_->setValue(static_cast<int>(inside->position));
  describeSlider();
}

void StepBar::describeSlider() {
  const Document &document = *workbench_.document();
  const session::Inside place{document.state.inside->steps, static_cast<size_t>(slider_->value())};
  std::string rule = ruleAt(place);
  if (place.position == document.state.inside->position && !document.touched.empty())
    rule += "  ·  " + drawing::labelOf(*document.picture->find(document.touched.front()));
  place_->setText(toQt(describePlace(place)));
  rule_->setText(toQt(rule));
  rule_->setToolTip(plainToolTip(rule_->text()));
}

} // namespace quantlens::ui
