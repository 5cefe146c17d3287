#include "ui/Workbench.h"

#include "core/drawing/Labels.h"
#include "core/formats/samples/Array.h"
#include "core/snapshot/Tuning.h"
#include "ui/Bulky.h"
#include "ui/Diagnosis.h"
#include "ui/Strings.h"

#include <llvm/ADT/SetVector.h>

namespace quantlens::ui {
namespace {

/// Where the selection goes when the step changes.
snapshot::NodeId carriedOver(snapshot::NodeId id, const Picture &from, const Picture &to) {
  const snapshot::Node *node = from.find(id);
  if (!node)
    return 0;
  const snapshot::NodeId counterpart = to.counterpartOf(*node);
  if (counterpart == 0)
    return to.neighbourOfRemoved(id);
  // A call now stands where a lifted op was.
  const std::vector<snapshot::NodeId> &callers = to.callersOf(to.locate(counterpart)->graph);
  const snapshot::Graph &home = from.snapshot().graphs[from.locate(id)->graph];
  return !callers.empty() && to.hasLeft(counterpart, home) ? callers.front() : counterpart;
}

/// Each once, and only those that the picture has.
std::vector<snapshot::NodeId> presentIn(const Picture &picture,
                                        const std::vector<snapshot::NodeId> &nodes) {
  llvm::SetVector<snapshot::NodeId, std::vector<snapshot::NodeId>> present;
  for (const snapshot::NodeId node : nodes)
    if (picture.find(node))
      present.insert(node);
  return present.takeVector();
}

/// Empty unless an action that can be undone has dropped steps of the user's on the way.
QString describeDropped(const session::State &before, const session::State &now) {
  if (now.undoTitle.empty() || !now.redoTitle.empty())
    return {};
  std::vector<std::string> dropped;
  for (const std::string &title : before.stepsOutsideRecipe)
    if (std::ranges::count(now.stepsOutsideRecipe, title) == 0)
      dropped.push_back(title);
  return dropped.empty() ? QString() : "That dropped " + quotedList(dropped) + ". Undo goes back.";
}

} // namespace

Workbench::Workbench()
    : diagnosis_(std::make_shared<Diagnosis>()), target_(std::make_unique<snapshot::Target>()) {}

Workbench::~Workbench() {
  chores_.dropAll();
  closing_.request_stop();
  listingStop_.request_stop();
  explanationStop_.request_stop();
  stop_.request_stop();
}

void Workbench::selectAll(const std::vector<snapshot::NodeId> &nodes) {
  if (document_)
    selected_ = presentIn(*document_->picture, nodes);
  requestExplanation();
  Q_EMIT selectionChanged();
}

void Workbench::exhibit(std::shared_ptr<const Document> document) {
  isExhibit_ = true;
  show(std::move(document));
}

void Workbench::open(const std::filesystem::path &model, const samples::Source &samples,
                     const formats::ImportOptions &options) {
  cancel();
  submit("Opening the model", [this, model, samples, options](const Job &job) {
    backend_.open(model, options, job);
    if (!samples.empty())
      backend_.session().setSamples(samples, job);
  });
}

void Workbench::setSamples(const samples::Source &samples) {
  submit("Checking the samples",
         [this, samples](const Job &job) { backend_.session().setSamples(samples, job); });
}

void Workbench::requestSampleInputs(
    std::function<void(std::vector<samples::SignatureInputs>)> use) {
  submit("Looking at the inputs", [this, use = std::move(use)](const Job &) {
    onUiThread([use, inputs = backend_.session().sampleInputs()] { use(inputs); });
  });
}

void Workbench::compareWith(const std::filesystem::path &other) {
  submit("Opening the other model",
         [this, other](const Job &job) { backend_.compareWith(other, job); });
}

void Workbench::setRecipe(const recipe::Recipe &recipe) {
  const bool cameQuantized = document_ && document_->cameQuantized;
  submit("Changing the recipe", [this, recipe, cameQuantized](const Job &job) {
    session::Session &session = backend_.session();
    const session::State before = session.state();
    session.setRecipe(recipe);
    // Of a file that came quantized, only the edits are wanted.
    const bool runs =
        cameQuantized ? session.state().isEditOnly : before.current + 1 == before.steps.size();
    if (runs && !session.state().needsSamples)
      session.run(job);
  });
}

void Workbench::tune(const snapshot::TuningGoal &goal) {
  submitWork("Tuning", [this, goal](const Job &job) {
    backend_.session().tune(goal, job);
    // If `job` was cancelled, this is now the place that it leaves shown.
    backend_.document(jobFor(closing_));
  });
}

void Workbench::step() {
  submit("Running the next step", [this](const Job &job) {
    const session::State state = backend_.session().state();
    if (state.inside || state.current + 1 < state.steps.size())
      backend_.session().step(job);
  });
}

void Workbench::back() {
  submit("Going back", [this](const Job &) {
    if (const size_t current = backend_.session().state().current; current > 0)
      backend_.session().goTo(current - 1);
  });
}

void Workbench::goTo(size_t step) {
  submit("Going to the step", [this, step](const Job &job) {
    session::Session &session = backend_.session();
    const std::vector<session::Step> steps = session.state().steps;
    const size_t target = std::min(step, steps.size() - 1);
    size_t at = target;
    while (!steps[at].hasRun)
      --at;
    for (session.goTo(at); at < target; ++at)
      session.step(job);
  });
}

void Workbench::run() {
  submit("Running the pipeline", [this](const Job &job) { backend_.session().run(job); });
}

void Workbench::stepInto() {
  submit("Taking a small step", [this](const Job &job) { backend_.session().stepInto(job); });
}

void Workbench::smallStepBack() {
  submit("Going back", [this](const Job &job) {
    const session::State state = backend_.session().state();
    const size_t done =
        state.inside ? state.inside->position : state.steps[state.current].smallStepCount;
    if (done > 0)
      backend_.session().seek(done - 1, job);
  });
}

void Workbench::seek(size_t position) {
  newestSeek_.request_stop();
  const std::stop_source replaced;
  submit("Replaying the step", [this, position, replaced](const Job &job) {
    if (!replaced.stop_requested())
      backend_.session().seek(position, job);
  });
  newestSeek_ = replaced;
}

void Workbench::goToPropagation() {
  submit("Replaying the step", [this](const Job &job) {
    session::Session &session = backend_.session();
    // Only a state inside a step lists its small steps.
    if (!session.state().inside)
      session.seek(0, job);
    if (const std::optional<size_t> start = startOfPropagation(*session.state().inside))
      session.seek(*start, job);
  });
}

void Workbench::runUntilChanged(const snapshot::Node &node) {
  const QString notice = toQt("Nothing from here on changes " + drawing::labelOf(node) + ".");
  submit("Running until the op changes", [this, id = node.id, notice](const Job &job) {
    if (!backend_.session().runUntilChanged(id, job))
      onUiThread([this, notice] { Q_EMIT noticed(notice); });
  });
}

void Workbench::runPasses(const std::string &pipeline) {
  submitWork("Running the pass",
             [this, pipeline](const Job &job) { backend_.session().runPasses(pipeline, job); });
}

void Workbench::ask(std::stop_source &stop, Request question) {
  std::exchange(stop, {}).request_stop();
  queue_.post([this, question = std::move(question), snapshot = document_->state.snapshot,
               job = Job(stop.get_token(), nullptr)] {
    const auto answer = [&] {
      if (!job.isCancelled() && backend_.session().state().snapshot == snapshot)
        question(job);
    };
    attempt(answer, std::stop_source());
  });
}

void Workbench::inquire(std::stop_source &stop,
                        std::function<Chore::Answer(session::Session &, const Job &)> question) {
  chores_.interrupt();
  ask(stop, [this, question = std::move(question)](const Job &job) {
    onUiThread([job, answer = question(backend_.session(), job)] {
      if (!job.isCancelled())
        answer();
    });
  });
}

void Workbench::setFolding(const snapshot::Folding &folding) {
  folding_ = folding;
  backend_.setFolding(folding);
  Q_EMIT foldingChanged();
}

void Workbench::layOut(std::stop_source &stop, std::function<Chore::Answer(const Job &)> work) {
  std::exchange(stop, {}).request_stop();
  ++layoutCount_;
  layouts_.post([this, work = std::move(work), job = Job(stop.get_token(), nullptr)] {
    Chore::Answer answer;
    attempt([&] { answer = work(job); }, std::stop_source());
    onUiThread([this, job, answer = std::move(answer)] {
      --layoutCount_;
      if (answer && !job.isCancelled())
        answer();
    });
  });
}

void Workbench::requestListing() {
  if (!document_)
    return;
  chores_.interrupt();
  ask(listingStop_, [this, picture = document_->picture](const Job &job) {
    auto listing = makeBulky<const session::IrListing>(backend_.session().irListing(job));
    onUiThread([this, picture, listing] {
      if (document_->picture == picture)
        Q_EMIT listingReady(listing);
    });
  });
}

void Workbench::requestExplanation() {
  explanation_.reset();
  explanationStop_.request_stop();
  if (selected_.empty() || isExhibit_)
    return;
  // Otherwise a long measurement would never end for a user who looks around meanwhile.
  if (std::chrono::steady_clock::now() - choreStart_ < std::chrono::seconds(1))
    chores_.interrupt();
  ask(explanationStop_, [this, picture = document_->picture, node = selection()](const Job &job) {
    onUiThread([this, job, explanation = explain(backend_.session(), *picture, node, job)] {
      if (job.isCancelled())
        return;
      explanation_ = explanation;
      Q_EMIT explanationReady();
    });
  });
}

void Workbench::cancel() {
  if (stop_.request_stop() && isBusy())
    Q_EMIT progressed("Stopping", 0, 0);
}

void Workbench::perform(const char *activity,
                        std::function<Chore::Answer(session::Session &, const Job &)> work) {
  submitWork(activity, [this, work = std::move(work)](const Job &job) {
    if (const Chore::Answer answer = work(backend_.session(), job))
      onUiThread([this, answer] { answers_.push_back(answer); });
  });
}

void Workbench::submitWork(const char *activity, Request request) {
  workActivity_ = activity;
  newestWork_ = newest_ + 1;
  submit(activity, std::move(request));
}

void Workbench::submit(const char *activity, Request request) {
  chores_.interrupt();
  listingStop_.request_stop();
  newestSeek_ = std::stop_source(std::nostopstate);
  const bool wasStopped = stop_.stop_requested();
  if (wasStopped)
    stop_ = {};
  const bool wasBusy = isBusy();
  queue_.post([this, ticket = ++newest_, request = std::move(request), stop = stop_] {
    serve(ticket, request, stop);
  });
  if (!wasBusy)
    Q_EMIT busyChanged(true);
  if (!wasBusy || wasStopped)
    Q_EMIT progressed(activity, 0, 0);
}

void Workbench::serve(int ticket, const Request &request, const std::stop_source &stop) {
  const Job job = jobFor(stop);
  std::shared_ptr<const Document> document;
  const auto layOut = [&](const Job &layoutJob) {
    if (ticket == newest_)
      document = backend_.document(layoutJob);
  };
  const auto work = [&] {
    job.throwIfCancelled();
    try {
      request(job);
      layOut(job);
    } catch (const Cancelled &) {
      if (!closing_.stop_requested())
        backend_.returnToShownStep();
      throw;
    }
  };
  // Whatever went wrong, the window must end up showing the step that the session is at.
  if (!attempt(work, stop) && !closing_.stop_requested())
    attempt([&] { layOut(jobFor(closing_)); }, stop);
  onUiThread([this, ticket, document] { finish(ticket, document); });
}

std::string Workbench::messageOf(const std::exception &error) {
  return dynamic_cast<const std::bad_alloc *>(&error) ? "there is not enough memory" : error.what();
}

bool Workbench::attempt(const std::function<void()> &work, const std::stop_source &stop) {
  QString message;
  try {
    work();
    return true;
  } catch (const Cancelled &) {
    return false;
  } catch (const std::exception &error) {
    message = toQt(messageOf(error));
  }
  stop.request_stop();
  onUiThread([this, message] { Q_EMIT failed(message); });
  return false;
}

Job Workbench::jobFor(const std::stop_source &stop, Progress progress) {
  const auto report = [this, progress, stop](std::string_view activity, size_t done, size_t total) {
    const auto now = std::chrono::steady_clock::now();
    const size_t hash = std::hash<std::string_view>()(activity);
    const bool isSame = lastActivity_.exchange(hash) == hash;
    if (now - lastProgress_.load() < std::chrono::milliseconds(isSame ? 40 : 4))
      return;
    lastProgress_ = now;
    onUiThread([this, progress, stop, text = toQt(activity), done, total] {
      if (!stop.stop_requested())
        Q_EMIT(this->*progress)(text, done, total);
    });
  };
  return {stop.get_token(), report};
}

void Workbench::onUiThread(std::function<void()> call) {
  QMetaObject::invokeMethod(this, std::move(call), Qt::QueuedConnection);
}

void Workbench::finish(int ticket, std::shared_ptr<const Document> document) {
  finished_ = ticket;
  if (document)
    show(std::move(document));
  if (isBusy())
    return;
  Q_EMIT busyChanged(false);
  for (const Chore::Answer &answer : std::exchange(answers_, {}))
    answer();
  startChore();
}

void Workbench::show(std::shared_ptr<const Document> document) {
  const std::shared_ptr<const Document> previous = std::exchange(document_, std::move(document));
  const bool isSameModel = previous && previous->opening == document_->opening;
  for (snapshot::NodeId &node : selected_)
    node = isSameModel ? carriedOver(node, *previous->picture, *document_->picture) : 0;
  selected_ = presentIn(*document_->picture, selected_);
  if (!isSameModel && !isExhibit_)
    folding_ = document_->picture->scenes()->folding;
  requestExplanation();
  if (!isSameModel || previous->isAtWorklistItem() != document_->isAtWorklistItem())
    chosenColouring_.reset();
  if (!isExhibit_ && (!isSameModel || !document_->isSamePlaceAs(*previous)))
    planDiagnosis();
  Q_EMIT documentChanged(previous.get());
  Q_EMIT diagnosisChanged();
  if (const QString dropped = isSameModel ? describeDropped(previous->state, document_->state) : "";
      !dropped.isEmpty())
    Q_EMIT noticed(dropped);
}

} // namespace quantlens::ui
