#include "ui/MeasureCommands.h"

#include "core/formats/samples/RandomSamples.h"
#include "core/report/ComparisonReport.h"
#include "ui/Commands.h"
#include "ui/Diagnosis.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QAction>

namespace quantlens::ui {

MeasureCommands::MeasureCommands(Workbench &workbench, Commands &commands, QWidget *window)
    : workbench_(workbench), commands_(commands) {
  actions_ = {
      .compare = makeAction(window, "compare", "&Compare with…",
                            "Measure a quantized model against the float one that it came from",
                            "Ctrl+D", [this] { askForOtherModel(); }),
      .dropReference = makeAction(
          window, "drop-reference", "Stop comparin&g", "Forget the float model", "",
          [this] {
            workbench_.perform("Changing the reference", [](auto &session, const Job &job) {
              session.setReference({}, job);
              return nullptr;
            });
          }),
      .randomInputs = makeAction(
          window, "random", "Use ra&ndom inputs",
          "Random inputs find gross faults, but say little about accuracy on real data", "",
          [this] { commands_.replaceSamples({.randomCount = samples::usualRandomCount}); }),
      .exportReport = makeAction(window, "report", "Export the &report…",
                                 "Save the error figures as HTML, CSV or JSON", "",
                                 [this] { askForReportPath(); }),
  };
  connect(&workbench, &Workbench::diagnosisChanged, this, &MeasureCommands::updateActions);
  updateActions();
}

void MeasureCommands::updateActions() {
  const Document *document = workbench_.document().get();
  actions_.compare->setEnabled(document != nullptr);
  actions_.dropReference->setVisible(document && !document->state.reference.empty());
  actions_.randomInputs->setEnabled(document && !document->state.samples.isRandom());
  actions_.exportReport->setEnabled(workbench_.diagnosis().errors != nullptr);
}

void MeasureCommands::askForOtherModel() {
  const bool isQuantized = workbench_.document()->isFullyQuantized();
  commands_.askForModel(isQuantized ? "Choose the float model" : "Choose the quantized model",
                        [this](const auto &other) {
                          const auto compare = [this, other] { workbench_.compareWith(other); };
                          // A float model gives way to the quantized one.
                          if (workbench_.document()->cameQuantized)
                            compare();
                          else
                            commands_.replaceModel(compare);
                        });
}

void MeasureCommands::askForReportPath() {
  const session::State &state = workbench_.document()->state;
  commands_.askWhereToSave(
      "Export the report", toQt(state.model.stem()) + "_report",
      {"Web page (*.html)", "Table (*.csv)", "JSON (*.json)"},
      [this, state, errors = workbench_.diagnosis().errors](const QString &path) {
        workbench_.perform("Writing the report", [=, this](auto &, const Job &) {
          report::writeReport(
              {errors->comparison(), state.model, state.reference, state.sampleContents.remarks,
               report::signatureAmongSeveral(*state.snapshot, state.recipe.signature)},
              toPath(path));
          return [this, path] { Q_EMIT workbench_.noticed("Exported " + path); };
        });
      });
}

} // namespace quantlens::ui
