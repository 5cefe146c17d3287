#include "ui/Workbench.h"

#include "ui/Strings.h"

namespace quantlens::ui {
namespace {

/// Where the selection goes when the step changes.
snapshot::NodeId carriedOver(snapshot::NodeId id, const Picture &from, const Picture &to) {
  const snapshot::Node *node = from.find(id);
  if (!node)
    return 0;
  if (const snapshot::NodeId counterpart = to.counterpartOf(*node))
    return counterpart;
  for (const snapshot::Graph &graph : to.snapshot().graphs)
    for (const snapshot::RemovedNode &removed : graph.removed)
      if (removed.id == id)
        return removed.neighbour;
  return 0;
}

} // namespace

Workbench::~Workbench() {
  closing_.request_stop();
  listingStop_.request_stop();
  stop_.request_stop();
}

void Workbench::select(snapshot::NodeId node) {
  selection_ = document_ && document_->picture->find(node) ? node : 0;
  Q_EMIT selectionChanged();
}

void Workbench::open(const std::filesystem::path &model, const std::filesystem::path &samples) {
  cancel();
  submit("Opening the model", [this, model, samples](const Job &job) {
    backend_.open(model, job);
    if (!samples.empty())
      backend_.session().setSamples(samples, job);
  });
}

void Workbench::setSamples(const std::filesystem::path &samples) {
  submit("Checking the samples",
         [this, samples](const Job &job) { backend_.session().setSamples(samples, job); });
}

void Workbench::setRecipe(const session::Recipe &recipe) {
  submit("Changing the recipe",
         [this, recipe](const Job &) { backend_.session().setRecipe(recipe); });
}

void Workbench::step() {
  submit("Running the next step", [this](const Job &job) {
    const session::State state = backend_.session().state();
    if (state.current + 1 < state.steps.size())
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

void Workbench::runPasses(const std::string &pipeline) {
  submit("Running the pass",
         [this, pipeline](const Job &job) { backend_.session().runPasses(pipeline, job); });
}

void Workbench::exportModel(const std::filesystem::path &path, bool acceptLosses) {
  submit("Exporting", [this, path, acceptLosses](const Job &job) {
    backend_.session().exportModel(path, acceptLosses, job);
    onUiThread([this, path] { Q_EMIT exported(toQt(path)); });
  });
}

void Workbench::requestListing() {
  if (!document_)
    return;
  std::exchange(listingStop_, {}).request_stop();
  queue_.post([this, picture = document_->picture, stop = listingStop_.get_token()] {
    const auto list = [&] {
      session::Session &session = backend_.session();
      if (stop.stop_requested() || session.state().snapshot.get() != &picture->snapshot())
        return;
      auto listing =
          std::make_shared<const session::IrListing>(session.irListing(Job(stop, nullptr)));
      onUiThread([this, picture, listing] {
        if (document_->picture == picture)
          Q_EMIT listingReady(listing);
      });
    };
    attempt(list, std::stop_source());
  });
}

void Workbench::cancel() {
  stop_.request_stop();
}

void Workbench::submit(const char *activity, Request request) {
  listingStop_.request_stop();
  if (stop_.stop_requested())
    stop_ = {};
  const bool wasBusy = isBusy();
  queue_.post([this, ticket = ++newest_, request = std::move(request), stop = stop_] {
    serve(ticket, request, stop);
  });
  if (wasBusy)
    return;
  Q_EMIT busyChanged(true);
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

bool Workbench::attempt(const std::function<void()> &work, const std::stop_source &stop) {
  QString message;
  try {
    work();
    return true;
  } catch (const Cancelled &) {
    return false;
  } catch (const std::bad_alloc &) {
    message = "there is not enough memory";
  } catch (const std::exception &error) {
    message = error.what();
  }
  stop.request_stop();
  onUiThread([this, message] { Q_EMIT failed(message); });
  return false;
}

Job Workbench::jobFor(const std::stop_source &stop) {
  return {stop.get_token(), [this](std::string_view activity, size_t done, size_t total) {
            const auto now = std::chrono::steady_clock::now();
            if (now - lastProgress_.load() < std::chrono::milliseconds(40))
              return;
            lastProgress_ = now;
            onUiThread([this, text = toQt(activity), done, total] {
              Q_EMIT progressed(text, done, total);
            });
          }};
}

void Workbench::onUiThread(std::function<void()> call) {
  QMetaObject::invokeMethod(this, std::move(call), Qt::QueuedConnection);
}

void Workbench::finish(int ticket, std::shared_ptr<const Document> document) {
  finished_ = ticket;
  if (document)
    show(std::move(document));
  if (!isBusy())
    Q_EMIT busyChanged(false);
}

void Workbench::show(std::shared_ptr<const Document> document) {
  std::shared_ptr<const Document> previous = std::exchange(document_, std::move(document));
  const bool isSameModel = previous && previous->opening == document_->opening;
  selection_ = isSameModel ? carriedOver(selection_, *previous->picture, *document_->picture) : 0;
  Q_EMIT documentChanged(previous.get());
  // Freeing a large model takes long enough to be felt.
  queue_.post([previous = std::move(previous)] {});
}

} // namespace quantlens::ui
