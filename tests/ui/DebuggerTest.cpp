#include "tests/ui/WindowFixture.h"

#include "core/drawing/Labels.h"
#include "ui/Strings.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QLabel>
#include <QSlider>

#include <latch>

namespace quantlens::ui {
namespace {

using snapshot::NodeId;
using snapshot::PortState;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Debugger : public WindowFixture {
protected:
  void openAtStep(int step) {
    openClassifier();
    clickRow(widget<QAbstractItemView>("steps"), step);
  }

  void find(const QString &text) {
    press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), text);
    settle();
  }

  size_t position() { return state().inside.value().position; }
  std::string label(const char *name) { return widget<QLabel>(name).text().toStdString(); }
  auto portsThatAre(PortState wanted) {
    return std::ranges::count(state().propagation->ports, wanted,
                              &snapshot::PropagationPort::state);
  }

  QSlider &slider = widget<QSlider>("smallSteps");
};

TEST_F(Debugger, StepIntoGoesForwardsAndBackwardsThroughAPass) {
  openAtStep(1);
  EXPECT_FALSE(slider.isVisible());
  clickTool("step-into");
  ASSERT_EQ(stepTitle(), "prepare-quantize") << message();
  EXPECT_THAT(label("place"), StartsWith("rewrite 1 of "));
  const std::string rule = state().inside->steps->front().rule;
  EXPECT_THAT(label("rule"), StartsWith(rule));
  const QModelIndex row = widget<QAbstractItemView>("steps").currentIndex();
  EXPECT_EQ(row.data(Qt::AccessibleDescriptionRole).toString().toStdString(),
            label("place") + ", " + rule);
  const size_t opsAfterOne = state().snapshot->totals.ops;

  for (int count = 0; count < 6; ++count) {
    clickButton("next");
    EXPECT_TRUE(view.rect().contains(placeOf(workbench.document()->touched.at(0)))) << count;
  }
  EXPECT_EQ(slider.value(), 7);
  EXPECT_GT(state().snapshot->totals.ops, opsAfterOne);
  for (int count = 0; count < 5; ++count)
    press(Qt::Key_F11, Qt::ShiftModifier);
  clickButton("previous");
  EXPECT_EQ(position(), 1U);
  EXPECT_EQ(state().snapshot->totals.ops, opsAfterOne);

  clickButton("finish");
  EXPECT_EQ(stepTitle(), "prepare-quantize");
  EXPECT_FALSE(slider.isVisible());
  press(Qt::Key_F11, Qt::ControlModifier);
  EXPECT_EQ(position(), 0U);
  EXPECT_EQ(state().snapshot->totals.ops, state().steps[1].totals.ops);
}

TEST_F(Debugger, PropagationColoursTheGraphAndFillsItsTables) {
  openAtStep(2);
  auto &colourBy = widget<QComboBox>("colourBy");
  EXPECT_EQ(colourBy.currentText(), "precision");
  press(Qt::Key_G, Qt::ControlModifier);
  ASSERT_THAT(label("place"), StartsWith("worklist item 1 of ")) << message();
  EXPECT_EQ(colourBy.currentText(), "state");
  auto &ports = widget<QAbstractItemView>("Ports");
  auto &worklist = widget<QAbstractItemView>("Worklist");
  EXPECT_TRUE(ports.isVisible());
  EXPECT_EQ(worklist.model()->rowCount(), std::ssize(state().propagation->worklist) + 1);

  const auto empty = portsThatAre(PortState::Empty);
  while (portsThatAre(PortState::Empty) == empty)
    press(Qt::Key_F11);
  const auto propagation = state().propagation;
  const auto fresh =
      std::ranges::find(propagation->ports, true, &snapshot::PropagationPort::isFresh);
  ASSERT_NE(fresh, propagation->ports.end());
  const QModelIndex cell = ports.model()->index(fresh - propagation->ports.begin(), 2);
  EXPECT_EQ(cell.data().toString().toStdString(), "propagated (new)");
  EXPECT_TRUE(ports.viewport()->rect().intersects(ports.visualRect(cell)));

  const NodeId current = propagation->current;
  const drawing::Colour ofState = drawing::colourOf(workbench.shownStates()->ofNode(current));
  EXPECT_EQ(fillOf(current), drawing::tint(ofState, 0.3).light);
  QTest::keyClick(&colourBy, Qt::Key_Up);
  EXPECT_EQ(fillOf(current),
            drawing::tint(drawing::colourOf(snapshot::Precision::Float32), 0.18).light);

  clickRow(ports, 0);
  EXPECT_EQ(workbench.selection(), propagation->ports.front().node);
  clickRow(worklist, 0);
  EXPECT_EQ(workbench.selection(), current);
  press(Qt::Key_F11, Qt::ShiftModifier);
  EXPECT_EQ(portsThatAre(PortState::Empty), empty);
  press(Qt::Key_F9);
  EXPECT_FALSE(colourBy.isEnabled());
  EXPECT_EQ(ports.model()->rowCount(), 0);
}

TEST_F(Debugger, ADraggedSliderReplaysOnlyItsLastPlace) {
  openAtStep(1);
  press(Qt::Key_F11);
  const auto along = [&](int percent) {
    return QPoint(slider.width() * percent / 100, slider.height() / 2);
  };
  QTest::mouseClick(&slider, Qt::LeftButton, {}, along(50));
  settle();
  EXPECT_NEAR(position(), slider.maximum() / 2.0, 2);

  std::latch allRequested(1);
  workbench.submit("Waiting", [&](const Job &) { allRequested.wait(); });
  // Run, this one would fail.
  workbench.seek(slider.maximum() + 1);
  QTest::mousePress(&slider, Qt::LeftButton, {}, along(50));
  for (int percent = 55; percent <= 100; percent += 5)
    QTest::mouseMove(&slider, along(percent));
  QTest::mouseRelease(&slider, Qt::LeftButton, {}, along(100));
  allRequested.count_down();
  settle();
  EXPECT_EQ(message(), "");
  EXPECT_EQ(position(), state().inside->steps->size());
  EXPECT_EQ(state().snapshot->totals.ops, state().steps[2].totals.ops);
}

TEST_F(Debugger, CancelKeepsThePlaceWithinAStep) {
  openAtStep(2);
  press(Qt::Key_G, Qt::ControlModifier);
  const size_t place = position();
  std::latch hasStarted(1);
  std::latch allRequested(1);
  workbench.submit("Waiting", [&](const Job &) { allRequested.wait(); });
  workbench.step();
  workbench.submit("Working", [&](const Job &job) {
    hasStarted.count_down();
    while (true)
      job.report("Working");
  });
  allRequested.count_down();
  hasStarted.wait();
  press(Qt::Key_Escape);
  EXPECT_EQ(position(), place);
}

TEST_F(Debugger, RunUntilChangedStopsAtTheOpOrSaysThatNothingChangesIt) {
  openAtStep(2);
  find("softmax");
  const NodeId softmax = selected().id;
  press(Qt::Key_F10, Qt::ControlModifier);
  ASSERT_EQ(stepTitle(), "quantize") << message();
  EXPECT_THAT(workbench.document()->smallStep()->touched, ::testing::Contains(softmax));
  EXPECT_EQ(selected().precision, snapshot::Precision::Int8);

  press(Qt::Key_F5);
  press(Qt::Key_F10, Qt::ControlModifier);
  EXPECT_THAT(message(), HasSubstr("Nothing from here on changes SOFTMAX"));
  EXPECT_EQ(stepTitle(), "post-quantize");
}

TEST_F(Debugger, AWhyLinkLeadsToTheCause) {
  openAtStep(4);
  find("fully_connected");
  const snapshot::Node dense = selected();
  EXPECT_THAT(inspectorText(),
              AllOf(HasSubstr("WHY THIS SCALE?"), HasSubstr("source: calibrated range"),
                    Not(HasSubstr("source: constant"))));

  clickLink("Why this scale?", "bias ·");
  EXPECT_THAT(inspectorText(), AllOf(HasSubstr("source: constant"), Not(HasSubstr("inferred"))));
  const snapshot::Causes causes = workbench.explanation()->causes.at(dense.inputs[2].tensor);
  const auto source =
      std::ranges::find(causes, snapshot::Cause::Kind::CalibratedRange, &snapshot::Cause::kind);
  ASSERT_NE(source, causes.end());
  ASSERT_NE(source->node, dense.id);
  clickLink(toQt(drawing::labelOf(*workbench.document()->picture->find(source->node))), "▾");
  EXPECT_EQ(workbench.selection(), source->node);
  EXPECT_TRUE(view.rect().contains(placeOf(source->node)));
}

TEST_F(Debugger, CausesInAFileQuantizedElsewhereAreLabelledAsInferred) {
  openAtStep(4);
  workbench.exportModel(scratch / "int8.tflite", /*acceptLosses=*/false);
  settle();
  workbench.open(scratch / "int8.tflite");
  settle();
  find("softmax");
  EXPECT_THAT(inspectorText(), HasSubstr("source: fixed output (inferred)"));
}

TEST_F(Debugger, AnOpThatStayedFloatSaysWhichPatternsDeclined) {
  openAtStep(2);
  workbench.runPasses("tfl-quantize{ops-blocklist=conv_2d}");
  settle();
  find("conv_2d");
  ASSERT_FALSE(workbench.explanation()->declines.empty());
  EXPECT_THAT(inspectorText(), AllOf(HasSubstr("WHY IS IT STILL FLOAT?"),
                                     HasSubstr(workbench.explanation()->declines.front().value)));
  find("softmax");
  EXPECT_THAT(inspectorText(), Not(HasSubstr("STILL FLOAT")));
}

} // namespace
} // namespace quantlens::ui
