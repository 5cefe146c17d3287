// How quickly the window answers: stalls, Cancel, and the error after an edit.

#include "tests/benchmarks/TimedWindow.h"

#include "core/drawing/Labels.h"
#include "core/snapshot/Tuning.h"
#include "core/support/Error.h"
#include "ui/Diagnosis.h"
#include "ui/SearchBox.h"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QTabWidget>
#include <QTableView>

namespace quantlens::benchmarks {
namespace {

using snapshot::Node;

/// The op with weights that lies `share` of the way through the graph.
const Node &layerAt(const TimedWindow &timed, double share) {
  std::vector<const Node *> layers;
  for (const Node &node : timed.state().snapshot->graphs.front().nodes)
    if (std::ranges::count(node.inputs, "weights", &snapshot::Port::role) > 0)
      layers.push_back(&node);
  return *layers.at(static_cast<size_t>(share * static_cast<double>(layers.size() - 1)));
}

std::string describe(const Timing &timing) {
  return formatted("{0:F0} ({1:F0})", timing.wall, timing.processor);
}

class Stalls : TimedWindow {
public:
  void timeAll(const std::filesystem::path &model, const samples::Source &samples) {
    llvm::outs() << "| action | longest stall, ms (processor) | cancels | slowest cancel, ms "
                    "(processor) |\n|---|---|---|---|\n";
    timeJob(
        "open", [&] { workbench.open(model, samples); },
        [&] { return workbench.document() && !state().samples.empty(); });
    workbench.select(layerAt(*this, 0.5).id);
    waitUntilIdle();
    for (size_t step = 1; step < state().steps.size(); ++step) {
      timeJob(
          state().steps[step].title, [&] { workbench.step(); },
          [&] { return state().current == step; });
      if (step == 2)
        timeSmallSteps();
    }
    timeMeasuring();
    time("search", [&] { search(); });
    timePanels();
    timeJob(
        "edit", [&] { window.findChild<QAction *>("int16")->trigger(); },
        [&] { return !state().recipe.rules.empty(); });
    time("undo", [&] { window.findChild<QAction *>("undo")->trigger(); });
    timeTuning();
    time("close", [&] { window.close(); });
  }

private:
  void print(const std::string &action, const Timing &stall) {
    llvm::outs() << formatted("| {0} | {1} | {2} | {3} |\n", action, describe(stall),
                              cancels_ == 0 ? "" : std::to_string(cancels_),
                              cancels_ == 0 ? "" : describe(slowestCancel_));
    llvm::outs().flush();
    cancels_ = 0;
    slowestCancel_ = {};
  }

  void time(const std::string &action, llvm::function_ref<void()> work) {
    print(action, stallOf(work));
  }

  /// Stops the work after `seconds`, unless it has ended by then.
  void cancelAfter(double seconds, llvm::function_ref<bool()> hasEnded,
                   llvm::function_ref<void()> cancel) {
    const Stopwatch stopwatch;
    waitUntil([&] { return hasEnded() || stopwatch.seconds() > seconds; });
    if (hasEnded())
      return;
    ++cancels_;
    slowestCancel_.raiseTo(Timing::of([&] {
      cancel();
      waitUntil(hasEnded);
    }));
  }

  void cancelAfter(double seconds) {
    cancelAfter(seconds, [&] { return !workbench.isBusy(); }, [&] { workbench.cancel(); });
  }

  /// Starts it again and again, and cancels it later each time, until it gets done.
  void timeJob(const std::string &action, llvm::function_ref<void()> start,
               llvm::function_ref<bool()> isDone) {
    time(std::string(action), [&] {
      for (double moment = firstMoment; !isDone(); moment *= laterBy) {
        start();
        cancelAfter(moment);
      }
    });
  }

  void timeSmallSteps() {
    const size_t middle = state().steps[state().current].smallStepCount / 2;
    timeJob(
        "small step", [&] { workbench.seek(middle); }, [&] { return state().inside.has_value(); });
    workbench.step();
    waitUntilIdle();
  }

  void timeMeasuring() {
    time("compare", [&] {
      // What has been measured is kept, until the reference changes.
      workbench.perform("Forgetting", [](session::Session &session, const Job &job) {
        session.setReference({}, job);
        return nullptr;
      });
      waitUntil([&] { return !workbench.isBusy(); });
      double moment = firstMoment;
      do {
        workbench.diagnose();
        cancelAfter(
            moment *= laterBy, [&] { return !workbench.hasChores(); },
            [&] { workbench.stopMeasuring(); });
      } while (!workbench.diagnosis().errors);
    });
  }

  void search() {
    auto &box = *dynamic_cast<ui::SearchBox *>(window.findChild<QWidget *>("search")->parent());
    const QString words = "conn int8 zzz";
    for (qsizetype typed = 1; typed <= words.size(); ++typed) {
      box.search(words.left(typed));
      rest();
    }
    box.search("");
    workbench.select(layerAt(*this, 0.5).id);
  }

  /// Lets the window paint and tick, as it does between two things that a user does.
  void rest() {
    const Stopwatch stopwatch;
    waitUntil([&] { return stopwatch.seconds() > 0.01; });
  }

  void timePanels() {
    for (const char *name : {"tables", "inspectorTabs"}) {
      auto &tabs = *window.findChild<QTabWidget *>(name);
      for (int tab = tabs.count() - 1; tab >= 0; --tab)
        time("show " + tabs.tabText(tab).section(' ', 0, 0).toStdString(), [&] {
          tabs.setCurrentIndex(tab);
          awaitWorker(tabs);
        });
    }
    auto &tables = *window.findChild<QTabWidget *>("tables");
    tables.setCurrentIndex(1);
    time("sort", [&] {
      for (const auto &[button, name] :
           {std::pair("showActivations", "Layers"), {"showWeights", "Weights"}}) {
        window.findChild<QAbstractButton *>(button)->click();
        auto &table = *window.findChild<QTableView *>(name);
        for (int column = 0; column < table.model()->columnCount(); ++column) {
          table.sortByColumn(column, Qt::DescendingOrder);
          rest();
        }
      }
    });
    time("show Along depth",
         [&] { window.findChild<QAbstractButton *>("showAlong depth")->click(); });
    tables.setCurrentIndex(0);
  }

  /// The IR and the weights come without making the window busy.
  void awaitWorker(const QTabWidget &tabs) {
    if (const auto *ir = tabs.findChild<QTableView *>("IR"); ir && ir->isVisible())
      waitUntil([&] { return ir->model()->rowCount() > 0; });
    bool hasAnswered = false;
    std::stop_source stop;
    workbench.inquire(stop, [&](auto &, const Job &) { return [&] { hasAnswered = true; }; });
    waitUntil([&] { return hasAnswered; });
  }

  /// A tuning takes minutes. Stopping it either drops it, or quantizes the best model so far.
  void timeTuning() {
    Timing stall;
    for (const double moment : {0.1, 0.3, 0.9, 2.7, 8.1, 24.3}) {
      if (state().tuning)
        break;
      const std::pair dropped(cancels_, slowestCancel_);
      stall.raiseTo(stallOf([&] {
        workbench.tune({});
        cancelAfter(moment);
      }));
      if (!state().tuning)
        continue;
      const Timing kept = slowestCancel_;
      std::tie(cancels_, slowestCancel_) = dropped;
      print("tune", stall);
      std::tie(cancels_, slowestCancel_) = std::pair(1, kept);
    }
    print(state().tuning ? "tune, keeping the best model" : "tune", stall);
    const Timing saving = stallOf([&] { workbench.saveSession(sessionFile_, {}, [] {}); });
    print("save the session", saving);
  }

  static constexpr double firstMoment = 0.02;
  static constexpr double laterBy = 1.7;
  QTemporaryDir folder_;
  std::filesystem::path sessionFile_ = folder_.filePath("work.qlens").toStdString();
  int cancels_ = 0;
  Timing slowestCancel_;
};

} // namespace

void timeStalls(const std::filesystem::path &model, const samples::Source &samples) {
  Stalls().timeAll(model, samples);
}

void timeEdits(const std::filesystem::path &model, const samples::Source &samples) {
  llvm::outs() << "| op set to int16 | until the graph, ms (processor) | until the output error | "
                  "until each layer's |\n|---|---|---|---|\n";
  TimedWindow timed;
  ui::Workbench &workbench = timed.workbench;
  workbench.open(model, samples);
  workbench.run();
  timed.waitUntilIdle();
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const Node layer = layerAt(timed, share);
    workbench.select(layer.id);
    timed.waitUntilIdle();
    timed.window.findChild<QAction *>("int16")->trigger();
    Timing total;
    const auto until = [&](llvm::function_ref<bool()> isShown) {
      const Timing part = Timing::of([&] { timed.waitUntil(isShown); });
      return describe(total = {total.wall + part.wall, total.processor + part.processor});
    };
    const std::string graph = until([&] { return !workbench.isBusy(); });
    const std::string outputs =
        until([&] { return workbench.diagnosis().outputs || !workbench.diagnosis().isMeasuring; });
    const std::string layers = until([&] { return !workbench.diagnosis().isMeasuring; });
    llvm::outs() << formatted("| {0}, {1:P0} of the way | {2} | {3} | {4} |\n",
                              drawing::labelOf(layer), share, graph, outputs, layers);
    llvm::outs().flush();
    timed.window.findChild<QAction *>("undo")->trigger();
    timed.waitUntilIdle();
  }
}

} // namespace quantlens::benchmarks
