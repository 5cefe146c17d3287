// Times the real window on a model, painted in software.
// usage: window_benchmark frames|steps|history MODEL
//        window_benchmark stalls|edits MODEL [SAMPLES]

#include "tests/benchmarks/TimedWindow.h"

#include "core/support/Error.h"
#include "ui/Style.h"
#include "ui/graph/GraphView.h"

#include <QApplication>

#include <malloc.h>

namespace {
using namespace quantlens;
using namespace benchmarks;

const samples::Source randomSamples{.randomCount = 2};

class Bench : TimedWindow {
public:
  explicit Bench(const char *model) {
    workbench.open(model, randomSamples);
    waitUntilIdle();
    window.resize(window.size() + viewSize - view_.size());
    QApplication::processEvents();
  }

  /// At the import, with all casts in place, and with the error of the finished model.
  void timeFrames() {
    llvm::outs()
        << "| step | zoom | pan, ms | zoom, ms | by processor time |\n|---|---|---|---|---|\n";
    for (const size_t step : {0, 2, 4}) {
      workbench.goTo(step);
      waitUntilIdle();
      for (const double zoom : {0.03, 0.06, 0.12, 0.2, 0.35, 0.55, 1.0, 2.0, 3.6})
        timeFramesAt(zoom);
    }
  }

  /// From the request to the painted result, with an op in the middle of the graph selected.
  void timeSteps() {
    llvm::outs() << "| step | cards | ms | by processor time | longest stall, ms | the selected op "
                    "moved, px |\n|---|---|---|---|---|---|\n";
    const std::vector<snapshot::Node> &nodes = view_.scene()->graph->nodes;
    workbench.select(nodes[nodes.size() / 2].id);
    waitUntilIdle();
    while (state().current + 1 < state().steps.size()) {
      const layout::Point before = selectionOnScreen();
      Timing timing;
      const Timing stall = stallOf([&] {
        timing = Timing::of([&] {
          workbench.step();
          waitUntil([&] { return !workbench.isBusy(); });
        });
      });
      const layout::Point after = selectionOnScreen();
      llvm::outs() << formatted("| {0} | {1:N} | {2:F0} | {3:F0} | {4:F0} | {5:F0} |\n",
                                state().steps[state().current].title, view_.scene()->items.size(),
                                timing.wall, timing.processor, stall.wall,
                                std::hypot(after.x - before.x, after.y - before.y));
    }
  }

private:
  layout::Point selectionOnScreen() const {
    const ui::Location at = *workbench.document()->picture->locate(workbench.selection());
    const layout::Rect &card = view_.scene()->cardOf(at.node).rect;
    return view_.camera().toScreen({card.centre().x, card.top});
  }

  /// At places all over the graph: frames that pan, then frames that zoom.
  void timeFramesAt(double zoom) {
    std::vector<Timing> pans;
    std::vector<Timing> zooms;
    const std::vector<drawing::Scene::Item> &items = view_.scene()->items;
    for (size_t place = 0; place < 10; ++place) {
      layout::Point centre = items[items.size() * place / 10].rect.centre();
      view_.zoomBy(zoom / view_.camera().zoom());
      for (int frame = 0; frame < 6; ++frame, centre.y += 37 / zoom)
        pans.push_back(timeFrame([&] { view_.centreOn(centre); }));
      for (int frame = 0; frame < 6; ++frame)
        zooms.push_back(timeFrame([&] { view_.zoomBy(1.017); }));
    }
    llvm::outs() << formatted(
        "| {0} | {1} | {2:F1} | {3:F1} | {4:F1}, {5:F1} |\n", state().steps[state().current].title,
        zoom, percentile95(pans, &Timing::wall), percentile95(zooms, &Timing::wall),
        percentile95(pans, &Timing::processor), percentile95(zooms, &Timing::processor));
  }

  static Timing timeFrame(llvm::function_ref<void()> move) {
    return Timing::of([&] {
      move();
      QApplication::processEvents();
    });
  }

  static double percentile95(std::vector<Timing> timings, double Timing::*clock) {
    std::ranges::sort(timings, {}, clock);
    return timings[timings.size() * 95 / 100].*clock;
  }

  ui::GraphView &view_ = *window.findChild<ui::GraphView *>();
};

/// Quantizes again and again, with another percentile each time; undo keeps all those steps.
void measureHistory(const char *model) {
  llvm::outs() << "| steps held | heap, MB |\n|---|---|\n";
  session::Session session(model);
  session.setSamples(randomSamples);
  recipe::Recipe recipe{.ranges = recipe::RangeMethod::Percentile};
  for (size_t steps = 0, round = 0;; ++round) {
    const size_t stepsPerRound = session.state().steps.size() - 1;
    if (const struct mallinfo2 heap = mallinfo2(); round < 2 || steps >= 50)
      llvm::outs() << formatted("| {0} | {1} |\n", steps, (heap.uordblks + heap.hblkhd) / 1000000);
    if (steps >= 50)
      return;
    recipe.percentile -= 0.01;
    session.setRecipe(recipe);
    session.run();
    steps += stepsPerRound;
  }
}

} // namespace

int main(int argc, char **argv) {
  try {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    ui::silencePlatformNotes();
    const QApplication application(argc, argv);
    ui::applyStyle();
    const std::string_view what = argc >= 3 ? argv[1] : "";
    const samples::Source samples =
        argc > 3 ? samples::Source{argv[3]} : samples::Source{.randomCount = 4};
    if (what == "frames")
      Bench(argv[2]).timeFrames();
    else if (what == "steps")
      Bench(argv[2]).timeSteps();
    else if (what == "history")
      measureHistory(argv[2]);
    else if (what == "stalls")
      timeStalls(argv[2], samples);
    else if (what == "edits")
      timeEdits(argv[2], samples);
    else
      fail("usage: window_benchmark frames|steps|history|stalls|edits MODEL [SAMPLES]");
    return 0;
  } catch (const std::exception &error) {
    llvm::errs() << error.what() << '\n';
    return 1;
  }
}
