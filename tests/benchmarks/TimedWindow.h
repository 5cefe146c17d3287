#pragma once

#include "core/support/Stopwatch.h"
#include "ui/MainWindow.h"

#include <QTemporaryDir>
#include <QTimer>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace quantlens::benchmarks {

/// Milliseconds by the clock and by processor time, which a busy machine does not inflate.
struct Timing {
  double wall = 0;
  double processor = 0;

  /// With the processor time of all threads.
  static Timing of(llvm::function_ref<void()> work);
  void raiseTo(const Timing &other);
};

/// The real window, which notes how long its thread goes without looking at its events.
class TimedWindow {
public:
  static constexpr QSize viewSize{1600, 1000};

  TimedWindow();

  /// These throw the workbench's failure, if there is one.
  void waitUntil(llvm::function_ref<bool()> isDone);
  void waitUntilIdle();
  /// The longest stall during `work` and all that it causes.
  Timing stallOf(llvm::function_ref<void()> work);
  const session::State &state() const { return workbench.document()->state; }

private:
  void tick();

  /// So that it autosaves, as a user's window does.
  QTemporaryDir stateFolder_;
  std::string failure_;
  QTimer ticks_;
  Stopwatch sinceTick_;
  double processorAtTick_ = 0;
  Timing longestStall_;

public:
  ui::MainWindow window{stateFolder_.path()};
  ui::Workbench &workbench = window.workbench();
};

/// The longest stall of each thing that a user does, and how long Cancel takes during it.
void timeStalls(const std::filesystem::path &model, const samples::Source &samples);
/// From the edit of one op until the new output error shows.
void timeEdits(const std::filesystem::path &model, const samples::Source &samples);

} // namespace quantlens::benchmarks
