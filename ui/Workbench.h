#pragma once

#include "core/session/SavedSession.h"
#include "ui/Backend.h"
#include "ui/Chores.h"
#include "ui/Explanation.h"
#include "ui/JobQueue.h"

#include <QObject>
#include <QString>

#include <atomic>

namespace quantlens::drawing {
class ErrorMap;
}

namespace quantlens::ui {

struct Diagnosis;

enum class ColourBy : uint8_t { Precision, State, Error };

/// The window's one link to the model: panels read the document and the selection here, ask for
/// changes here, and hear of them here.
///
/// Requests return at once and run on the worker in order. Only the newest one's result is laid
/// out and shown. A failure drops the requests that wait behind it.
class Workbench : public QObject {
  Q_OBJECT
public:
  Workbench();
  ~Workbench() override;

  /// Null until a model is open.
  const std::shared_ptr<const Document> &document() const { return document_; }
  bool isBusy() const { return finished_ != newest_; }
  /// Nothing is asked for, and nothing is being found out.
  bool isIdle() const { return !isBusy() && !isExplaining() && !hasChores(); }
  /// The activity of a request that makes or saves work and has not ended; null if there is none.
  const char *unfinishedWork() const { return finished_ < newestWork_ ? workActivity_ : nullptr; }
  /// The newest request is a seek, and its result is still to come.
  bool isSeeking() const { return isBusy() && newestSeek_.stop_possible(); }
  /// Nodes of the document, in the order in which they were chosen.
  const std::vector<snapshot::NodeId> &selectedNodes() const { return selected_; }
  /// The last of them; 0 if nothing is selected.
  snapshot::NodeId selection() const { return selected_.empty() ? 0 : selected_.back(); }
  void select(snapshot::NodeId node) { selectAll({node}); }
  void selectAll(const std::vector<snapshot::NodeId> &nodes);
  /// About `selection()`; null until the worker has answered.
  const Explanation *explanation() const { return explanation_ ? &*explanation_ : nullptr; }
  bool isExplaining() const { return !selected_.empty() && !explanation_; }

  /// Of the document. Each new place is checked, and measured if there are samples.
  const Diagnosis &diagnosis() const { return *diagnosis_; }
  /// The runtime that the checks are for.
  const snapshot::Target &target() const { return *target_; }
  void setTarget(const snapshot::Target &target);
  void stopMeasuring();
  /// Starts it anew.
  void diagnose();
  /// It is dropped when the document moves to another place.
  void whenIdle(Chore chore);
  bool hasChores() const { return !chores_.isEmpty() || layoutCount_ > 0; }

  /// Unless the user has chosen: State within propagation, and Error for a measured model.
  ColourBy colourBy() const;
  bool canColourBy(ColourBy colourBy) const;
  void setColourBy(ColourBy colourBy);
  /// Each is null while the colours show something else.
  const drawing::StateMap *shownStates() const;
  const drawing::ErrorMap *shownErrors() const;

  const snapshot::Folding &folding() const { return folding_; }
  void setFolding(const snapshot::Folding &folding);
  /// Lays out another view of the document, on a thread of its own: it needs no session, so it
  /// neither waits for the worker nor disturbs it. It replaces the work that `stop` was last used
  /// for.
  void layOut(std::stop_source &stop, std::function<Chore::Answer(const Job &)> work);

  using Request = std::function<void(const Job &)>;
  /// Runs `request` on the worker. `activity` is shown until it reports one of its own.
  void submit(const char *activity, Request request);
  /// As `submit`, for work on the session. What it returns is called once the document shows the
  /// result, unless it is empty.
  void perform(const char *activity,
               std::function<Chore::Answer(session::Session &, const Job &)> work);

  /// Shows a document that was made elsewhere, in a workbench that never opens a model. With no
  /// session to ask, nothing in it is explained or checked.
  void exhibit(std::shared_ptr<const Document> document);

  /// Cancels all earlier requests. `samples` may be empty.
  void open(const std::filesystem::path &model, const samples::Source &samples = {},
            const formats::ImportOptions &options = {});
  /// These three cancel all earlier requests too, and end with `viewRestored`.
  void openSession(const std::filesystem::path &file);
  /// Opens the autosave that a crash left, and moves it to `ownAutosave`.
  void recover(const std::filesystem::path &file, const std::filesystem::path &ownAutosave);
  /// Reads the model's file again, and does the same work on it.
  void reload();
  /// The target, the selection, the colouring and the folding.
  session::View view() const;
  /// Calls `then` only if it was written.
  void saveSession(const std::filesystem::path &file, const session::View &view,
                   const std::function<void()> &then);
  /// Without making the window busy.
  void autosave(const std::filesystem::path &file, const session::View &view);
  void setSamples(const samples::Source &samples);
  /// Calls `use` on the window's thread with what the model's signatures take.
  void requestSampleInputs(std::function<void(std::vector<samples::SignatureInputs>)> use);
  /// Shows the quantized one of the two models, measured against the other.
  void compareWith(const std::filesystem::path &other);
  /// A pipeline that had run to its end runs again.
  void setRecipe(const recipe::Recipe &recipe);
  /// A cancel keeps the best model so far.
  void tune(const snapshot::TuningGoal &goal);
  /// These two do nothing at the ends of the pipeline.
  void step();
  void back();
  /// Runs the steps on the way that have not run yet.
  void goTo(size_t step);
  void run();
  void stepInto();
  /// Undoes one small step, entering the current step from its end if need be.
  void smallStepBack();
  /// Takes the place of a seek that still waits, so that a dragged slider queues no replays.
  void seek(size_t position);
  /// Goes to the current step's first worklist item.
  void goToPropagation();
  /// Gives notice if nothing changes it.
  void runUntilChanged(const snapshot::Node &node);
  void runPasses(const std::string &pipeline);
  /// These two check the file for `target()`, and end with `exported`.
  void exportModel(const std::filesystem::path &path, bool acceptLosses);
  void exportModel(const session::ExportRequest &request);
  /// Answered by `listingReady`, unless another request comes first: printing gives way to all.
  void requestListing();
  /// As `perform`, for a question about the document: the window does not become busy, and there is
  /// no answer if the session has moved on. It replaces the question that `stop` was last used for.
  void inquire(std::stop_source &stop,
               std::function<Chore::Answer(session::Session &, const Job &)> question);
  /// Stops all requests; the step that is shown stays.
  void cancel();

Q_SIGNALS:
  /// `previous` may be null. The selection has already moved to the new document.
  void documentChanged(const quantlens::ui::Document *previous);
  /// Also when the same node is chosen again, so that views can reveal it.
  void selectionChanged();
  void explanationReady();
  /// Also after each `documentChanged`.
  void diagnosisChanged();
  void colouringChanged();
  void foldingChanged();
  /// The target, the selection and the colouring are already as `view` has them.
  void viewRestored(const quantlens::session::View &view);
  void busyChanged(bool isBusy);
  /// `total` is 0 where the amount of work is unknown.
  void progressed(const QString &activity, size_t done, size_t total);
  void choreProgressed(const QString &activity, size_t done, size_t total);
  void failed(const QString &message);
  /// Something was left undone, but the request went on.
  void warned(const QString &message);
  /// An outcome that the document does not show.
  void noticed(const QString &message);
  /// The document shows the place that was written, unless later requests have moved on.
  void exported(const quantlens::session::ExportRequest &request,
                const quantlens::snapshot::ExportSummary &summary);
  void listingReady(const std::shared_ptr<const quantlens::session::IrListing> &listing);

private:
  /// As `submit`, for a request that must not be dropped unasked.
  void submitWork(const char *activity, Request request);
  void finish(int ticket, std::shared_ptr<const Document> document);
  void show(std::shared_ptr<const Document> document);
  /// Runs `question` on the worker without making the window busy, if the session is then still at
  /// the document's snapshot. It replaces the question that `stop` was last used for.
  void ask(std::stop_source &stop, Request question);
  /// On the worker: shows `project` with `view`, and tells its remarks.
  void adopt(std::unique_ptr<session::Project> project, const session::View &view, const Job &job);
  void restore(const session::View &view);
  void requestExplanation();
  void startChore();
  void planDiagnosis();
  void check(const char *kind);
  void measure();
  void measureSteps();
  // These run on the worker.
  static std::string messageOf(const std::exception &error);
  void serve(int ticket, const Request &request, const std::stop_source &stop);
  bool attempt(const std::function<void()> &work, const std::stop_source &stop);
  using Progress = void (Workbench::*)(const QString &, size_t, size_t);
  Job jobFor(const std::stop_source &stop, Progress progress = &Workbench::progressed);
  void onUiThread(std::function<void()> call);

  std::shared_ptr<const Document> document_;
  std::vector<snapshot::NodeId> selected_;
  std::optional<Explanation> explanation_;
  std::optional<ColourBy> chosenColouring_;
  snapshot::Folding folding_;
  int layoutCount_ = 0;
  std::shared_ptr<Diagnosis> diagnosis_;
  std::unique_ptr<snapshot::Target> target_;
  Chores chores_;
  std::chrono::steady_clock::time_point choreStart_;
  /// Of the requests whose result is still to be shown.
  std::vector<Chore::Answer> answers_;
  /// Shared by all requests that a Cancel or a failure would stop together.
  std::stop_source stop_;
  std::stop_source listingStop_;
  std::stop_source explanationStop_;
  /// Of the newest request, if that is a seek.
  std::stop_source newestSeek_{std::nostopstate};
  std::stop_source closing_;
  std::atomic<int> newest_ = 0;
  int finished_ = 0;
  bool isExhibit_ = false;
  int newestWork_ = 0;
  const char *workActivity_ = nullptr;
  std::atomic<std::chrono::steady_clock::time_point> lastProgress_;
  /// The hash of the activity that was last reported.
  std::atomic<size_t> lastActivity_ = 0;
  Backend backend_;
  /// Last, so that their threads have ended before anything that they use is destroyed.
  JobQueue layouts_;
  JobQueue queue_;
};

} // namespace quantlens::ui
