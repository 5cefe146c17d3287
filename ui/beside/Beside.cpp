#include "ui/beside/Beside.h"

#include "ui/Strings.h"

#include <QFileInfo>

namespace quantlens::ui {
namespace fs = std::filesystem;
using namespace snapshot;

namespace {

/// With its folder, if only that tells it from `other`.
QString nameOfFile(const fs::path &file, const fs::path &other) {
  const bool isAmbiguous = file != other && file.filename() == other.filename();
  return toQt(isAmbiguous ? file.parent_path().filename() / file.filename() : file.filename());
}

/// Within a step, that is where the step began.
size_t previousStepOf(const session::State &state) {
  return std::max<size_t>(state.current, 1) - 1;
}

void passFolding(const Workbench &leader, Workbench &follower) {
  if (follower.folding() != leader.folding())
    follower.setFolding(leader.folding());
}

} // namespace

Beside::Beside(Workbench &workbench) : right_(workbench) {
  connect(&right_, &Workbench::documentChanged, this, &Beside::followDocument);
  connect(&right_, &Workbench::viewRestored, this, [this](const session::View &view) {
    if (view.beside && !view.beside->file.empty())
      showFile(view.beside->file);
    else if (view.beside && view.beside->step)
      pin(*view.beside->step);
    else if (view.beside)
      showPreviousStep();
  });
  for (const auto &[leader, follower] : {std::pair(&left_, &right_), std::pair(&right_, &left_)})
    connect(leader, &Workbench::foldingChanged, this, [=] { passFolding(*leader, *follower); });
  // A converter may take a while to write the file.
  quiet_.setSingleShot(true);
  quiet_.setInterval(300);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &quiet_, qOverload<>(&QTimer::start));
  connect(&quiet_, &QTimer::timeout, this, [this] {
    if (choice_ && loading_.empty() && QFileInfo::exists(toQt(choice_->file)))
      showFile(choice_->file);
  });
  connect(&left_, &Workbench::failed, this, [this](const QString &message) {
    // A failure drops the requests behind it.
    if (!std::exchange(loading_, {}).empty() && choice_)
      requestSides();
    else
      close();
    Q_EMIT right_.failed("Side by side: " + message);
  });
}

Beside::~Beside() {
  for (std::stop_source *stop : {&loadingStop_, &sidesStop_, &matchingStop_})
    stop->request_stop();
}

void Beside::showPreviousStep() {
  choose({});
  requestSides();
}

void Beside::pin(size_t step) {
  const std::vector<session::Step> &steps = right_.document()->state.steps;
  if (step >= steps.size() || !steps[step].hasRun) {
    Q_EMIT right_.failed(QString("step %1 has not run, so it cannot be shown").arg(step));
    return;
  }
  choose({.step = step});
  pinnedTitle_ = toQt(steps[step].title);
  requestSides();
}

bool Beside::showReference() {
  const Document &document = *right_.document();
  if (!document.state.reference.empty())
    showFile(document.state.reference);
  else if (!document.cameQuantized)
    pin(0);
  else
    return false;
  return true;
}

void Beside::showFile(const fs::path &model) {
  std::exchange(loadingStop_, {}).request_stop();
  // A folder's name may end in a slash.
  loading_ = model.has_filename() ? model : model.parent_path();
  Q_EMIT changed();
  if (QFileInfo::exists(toQt(loading_)))
    watcher_.addPath(toQt(loading_));
  const auto read = [this, file = loading_, job = Job(loadingStop_.get_token(), nullptr),
                     folding = right_.folding(),
                     signature = right_.document()->state.recipe.signature](const Job &) {
    const auto side = session::Session(file, job, {.signature = signature}).side(0, job);
    const auto picture = std::make_shared<const Picture>(side->snapshot, job, folding);
    QMetaObject::invokeMethod(this, [=, this] {
      if (job.isCancelled())
        return;
      choose({file});
      fixed_ = side;
      exhibit(*side, picture);
      requestSides();
    });
  };
  left_.submit("Opening the other model", read);
}

void Beside::choose(session::View::Beside choice) {
  loadingStop_.request_stop();
  loading_.clear();
  choice_ = std::move(choice);
  ++choiceCount_;
  for (const QString &watched : watcher_.files())
    if (watched != toQt(choice_->file))
      watcher_.removePath(watched);
  passFolding(right_, left_);
  sharesIds_ = choice_->file.empty();
  left_.submit("Freeing", [old = std::exchange(fixed_, nullptr)](const Job &) {});
  replaceDifferences(nullptr);
}

void Beside::close() {
  choose({});
  choice_.reset();
  sidesStop_.request_stop();
  matchingStop_.request_stop();
  isMatching_ = false;
  shownAspects_.set();
  lastPicture_.reset();
  const Side nothing{std::make_shared<const Snapshot>()};
  exhibit(nothing, std::make_shared<const Picture>(nothing.snapshot, Job()));
  Q_EMIT changed();
}

void Beside::followDocument(const Document *previous) {
  if (!isOpen())
    return;
  if (previous->state.model != right_.document()->state.model) {
    close();
  } else if (choice_) {
    lastPicture_ = previous->picture;
    requestSides();
  }
}

void Beside::requestSides() {
  matchingStop_.request_stop();
  isMatching_ = true;
  const session::State &state = right_.document()->state;
  std::optional<size_t> step = choice_->step;
  if (choice_->file.empty() && !step)
    step = previousStepOf(state);
  if (step && (*step >= state.steps.size() || !state.steps[*step].hasRun))
    step.reset();
  if (!step && !fixed_) {
    close();
    return;
  }
  right_.inquire(sidesStop_, [this, step](session::Session &session, const Job &job) {
    return [this, current = session.side(std::nullopt, job),
            other = step ? session.side(step, job) : nullptr] {
      if (choice_->step && !fixed_)
        fixed_ = other;
      // A step that has run anew numbers its ops anew.
      requestMatching(fixed_ ? fixed_ : other, current, !fixed_ || fixed_ == other);
    };
  });
  Q_EMIT changed();
}

void Beside::requestMatching(const std::shared_ptr<const Side> &left,
                             const std::shared_ptr<const Side> &right, bool shareIds) {
  sharesIds_ = shareIds;
  if (differences_ && differences_->left().side == left && differences_->right().side == right) {
    isMatching_ = false;
    Q_EMIT changed();
    return;
  }
  matchingStop_ = {};
  const auto work = [=, this, known = knownPictureOf(*left), folding = right_.folding(),
                     job = Job(matchingStop_.get_token(), nullptr)](const Job &) {
    const auto found = std::make_shared<const Differences>(left, right, shareIds, job);
    const auto picture =
        known ? known : std::make_shared<const Picture>(left->snapshot, job, folding);
    QMetaObject::invokeMethod(this, [this, job, found, picture] {
      if (job.isCancelled())
        return;
      isMatching_ = false;
      exhibit(*found->left().side, picture);
      replaceDifferences(found);
      Q_EMIT changed();
    });
  };
  left_.submit("Looking for differences", work);
}

std::shared_ptr<const Picture> Beside::knownPictureOf(const Side &side) const {
  for (const std::shared_ptr<const Picture> &picture :
       {left_.document() ? left_.document()->picture : nullptr, right_.document()->picture,
        lastPicture_})
    if (picture && &picture->snapshot() == side.snapshot.get())
      return picture;
  return nullptr;
}

void Beside::exhibit(const Side &side, std::shared_ptr<const Picture> picture) {
  if (left_.document() && left_.document()->picture == picture)
    return;
  left_.exhibit(std::make_shared<const Document>(session::State{.snapshot = side.snapshot},
                                                 std::move(picture), choiceCount_,
                                                 Narrowing::None));
}

void Beside::replaceDifferences(std::shared_ptr<const Differences> differences) {
  // Freeing those of a large model takes long enough to be felt.
  left_.submit("Freeing",
               [old = std::exchange(differences_, std::move(differences))](const Job &) {});
}

std::optional<session::View::Beside> Beside::saved() const {
  // A step that the history has dropped cannot be had again.
  return choice_ && choice_->step && !sharesIds_ ? std::nullopt : choice_;
}

Beside::Title Beside::leftTitle() const {
  const session::State &state = right_.document()->state;
  if (!loading_.empty())
    return {nameOfFile(loading_, state.model), "opening…"};
  if (!choice_->file.empty())
    return {nameOfFile(choice_->file, state.model),
            choice_->file == state.reference ? "float reference" : "other model"};
  if (choice_->step == 0U && !right_.document()->cameQuantized)
    return {pinnedTitle_, "float reference"};
  if (choice_->step)
    return {pinnedTitle_, sharesIds_ ? "pinned step" : "pinned, and since replaced"};
  return {toQt(state.steps[previousStepOf(state)].title),
          state.current == 0 ? "no step comes before it" : "previous step"};
}

Beside::Title Beside::rightTitle() const {
  const session::State &state = right_.document()->state;
  const QString step = toQt(state.steps[state.current].title);
  if (const fs::path &other = loading_.empty() ? choice_->file : loading_; !other.empty())
    return {nameOfFile(state.model, other), state.current == 0 ? "open model" : "after " + step};
  return {step, state.inside ? toQt(describePlace(*state.inside)) : "current step"};
}

std::shared_ptr<const Differences> Beside::differences() const {
  const bool areCurrent = differences_ &&
                          differences_->left().side->snapshot == left_.document()->state.snapshot &&
                          differences_->right().side->snapshot == right_.document()->state.snapshot;
  return areCurrent ? differences_ : nullptr;
}

void Beside::setShown(Aspect aspect, bool isShown) {
  shownAspects_.set(static_cast<size_t>(aspect), isShown);
  Q_EMIT changed();
}

void Beside::select(const Difference &difference) {
  (difference.right.node ? right_ : left_).select(difference.shown().node->id);
}

std::optional<size_t> Beside::selectedDifference() const {
  const std::shared_ptr<const Differences> found = differences();
  if (!found)
    return std::nullopt;
  return right_.selection() != 0 ? found->right().differenceAt(right_.selection())
                                 : found->left().differenceAt(left_.selection());
}

void Beside::advance(bool forwards) {
  const std::shared_ptr<const Differences> found = differences();
  if (!found)
    return;
  const std::vector<Difference> &all = found->all();
  // The first that comes after the selection.
  size_t next = 0;
  const std::optional<size_t> selected = selectedDifference();
  if (selected) {
    next = *selected + 1;
  } else if (right_.selection() != 0) {
    const Picture &picture = *right_.document()->picture;
    const std::pair place(picture.locate(right_.selection())->graph,
                          picture.find(right_.selection()));
    for (size_t index = 0; index < all.size(); ++index)
      if (const auto [graph, node] = all[index].right; node && std::pair(graph, node) < place)
        next = index + 1;
  }
  const size_t before = next + 2 * all.size() - (selected ? 2 : 1);
  for (size_t count = 0; count < all.size(); ++count) {
    const Difference &candidate = all[(forwards ? next + count : before - count) % all.size()];
    if ((candidate.aspects & shownAspects_).any()) {
      select(candidate);
      return;
    }
  }
}

} // namespace quantlens::ui
