// What the workbench finds out by itself, while nothing is asked of it.

#include "ui/Bulky.h"
#include "ui/Diagnosis.h"
#include "ui/Workbench.h"

namespace quantlens::ui {
namespace {

std::vector<std::optional<double>> stepSqnrOf(const session::State &state) {
  std::vector<std::optional<double>> figures;
  figures.reserve(state.steps.size());
  for (const session::Step &step : state.steps)
    figures.push_back(step.outputSqnrDb);
  return figures;
}

} // namespace

void Workbench::whenIdle(Chore chore) {
  chores_.add(std::move(chore));
  startChore();
}

void Workbench::startChore() {
  const Chore *next = isBusy() ? nullptr : chores_.start();
  if (!next)
    return;
  choreStart_ = std::chrono::steady_clock::now();
  queue_.post([this, chore = *next, job = jobFor(chores_.stop(), &Workbench::choreProgressed)] {
    Chore::Answer answer;
    try {
      job.throwIfCancelled();
      answer = chore.work(backend_.session(), job);
    } catch (const Cancelled &) {
      answer = nullptr;
    } catch (const std::exception &error) {
      if (!job.isCancelled())
        answer = [chore, message = messageOf(error)] { chore.onFailure(message); };
    }
    onUiThread([this, answer] {
      if (chores_.finish(/*wasInterrupted=*/!answer))
        answer();
      startChore();
    });
  });
}

void Workbench::setTarget(const snapshot::Target &target) {
  *target_ = target;
  if (document_ && !document_->state.inside)
    check("check");
}

void Workbench::stopMeasuring() {
  chores_.drop("measure outputs");
  chores_.drop("measure");
  chores_.drop("measure steps");
  diagnosis_->isMeasuring = false;
  diagnosis_->measureFault = "Measuring was stopped.";
  Q_EMIT diagnosisChanged();
}

void Workbench::diagnose() {
  planDiagnosis();
  Q_EMIT diagnosisChanged();
  Q_EMIT colouringChanged();
}

void Workbench::planDiagnosis() {
  chores_.dropAll();
  diagnosis_ = makeBulky<Diagnosis>();
  const session::State &state = document_->state;
  diagnosis_->stepSqnrDb = stepSqnrOf(state);
  if (state.inside)
    return;
  check("check");
  if (state.samples.empty() || !document_->canBeMeasured())
    return;
  measure();
  check("check with data");
  measureSteps();
}

void Workbench::check(const char *kind) {
  const auto show = [this](const std::shared_ptr<const snapshot::Findings> &findings,
                           const std::string &fault) {
    diagnosis_->findings = findings;
    diagnosis_->marks = findings ? drawing::FindingMarks(*findings) : drawing::FindingMarks();
    diagnosis_->checkFault = fault;
    Q_EMIT diagnosisChanged();
  };
  whenIdle({kind,
            [show, target = *target_](session::Session &session, const Job &job) {
              return std::bind_front(
                  show, makeBulky<const snapshot::Findings>(session.check(target, job)), "");
            },
            std::bind_front(show, nullptr)});
}

void Workbench::measure() {
  using snapshot::Detail;
  const auto showOutputs = [this](const std::shared_ptr<const snapshot::Comparison> &outputs) {
    diagnosis_->outputs = outputs;
    diagnosis_->stepSqnrDb[document_->state.current] = outputs->outputSqnrDb;
    Q_EMIT diagnosisChanged();
  };
  const auto show = [this](const std::shared_ptr<const drawing::ErrorMap> &errors,
                           const std::string &fault) {
    chores_.drop("measure");
    diagnosis_->errors = errors;
    diagnosis_->isMeasuring = false;
    diagnosis_->measureFault = fault;
    Q_EMIT diagnosisChanged();
    Q_EMIT colouringChanged();
  };
  diagnosis_->isMeasuring = true;
  // After an edit, this is the figure that the user waits for, and it takes far less than the rest.
  whenIdle({"measure outputs",
            [showOutputs](session::Session &session, const Job &job) {
              return std::bind_front(showOutputs, session.compare(Detail::Outputs, job));
            },
            std::bind_front(show, nullptr)});
  whenIdle({"measure",
            [show](session::Session &session, const Job &job) {
              return std::bind_front(
                  show, makeBulky<const drawing::ErrorMap>(session.compare(Detail::Layers, job)),
                  "");
            },
            std::bind_front(show, nullptr)});
}

void Workbench::measureSteps() {
  whenIdle({"measure steps",
            [this](session::Session &session, const Job &job) {
              session.measureSteps(job);
              return [this, figures = stepSqnrOf(session.state())] {
                diagnosis_->stepSqnrDb = figures;
                Q_EMIT diagnosisChanged();
              };
            },
            // A step that cannot run says so once it is the one shown.
            [](const std::string &) {}});
}

bool Workbench::canColourBy(ColourBy colourBy) const {
  if (colourBy == ColourBy::State)
    return document_ && document_->states;
  return colourBy == ColourBy::Precision || diagnosis_->errors;
}

ColourBy Workbench::colourBy() const {
  if (chosenColouring_ && canColourBy(*chosenColouring_))
    return *chosenColouring_;
  if (document_ && document_->isAtWorklistItem() && document_->states)
    return ColourBy::State;
  // On the way there, the casts are what one looks at.
  return diagnosis_->errors && document_->isFullyQuantized() ? ColourBy::Error
                                                             : ColourBy::Precision;
}

void Workbench::setColourBy(ColourBy colourBy) {
  chosenColouring_ = colourBy;
  Q_EMIT colouringChanged();
}

const drawing::StateMap *Workbench::shownStates() const {
  return colourBy() == ColourBy::State ? &*document_->states : nullptr;
}

const drawing::ErrorMap *Workbench::shownErrors() const {
  return colourBy() == ColourBy::Error ? diagnosis_->errors.get() : nullptr;
}

} // namespace quantlens::ui
