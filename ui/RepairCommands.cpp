#include "ui/RepairCommands.h"

#include "core/drawing/Labels.h"
#include "core/recipe/RecipeFile.h"
#include "core/recipe/Rules.h"
#include "core/snapshot/Describe.h"
#include "core/support/Text.h"
#include "ui/Commands.h"
#include "ui/Diagnosis.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/TuneDialog.h"
#include "ui/Workbench.h"

#include <QAction>

namespace quantlens::ui {

using namespace snapshot;
using session::Session;

namespace {

bool hasPrecision(const Node &node) {
  return node.kind == NodeKind::Op && node.precision != Precision::Other;
}

bool hasWeights(const Node &node) {
  return std::ranges::count(node.inputs, "weights", &Port::role) > 0;
}

/// Float weights count as the recipe would quantize them.
bool hasPerAxisWeights(const Document &document, const Node &node) {
  const Graph &graph =
      document.picture->snapshot().graphs[document.picture->locate(node.id)->graph];
  Index at = std::ranges::find(node.inputs, "weights", &Port::role)->tensor;
  while (at != none && !graph.tensors[at].params) {
    const Index producer = graph.tensors[at].producer;
    const bool isCastOfConstant = producer != none && graph.nodes[producer].castsConstant;
    at = isCastOfConstant ? graph.nodes[producer].inputs.front().tensor : none;
  }
  return at == none ? !document.state.recipe.perTensor : graph.tensors[at].params->axis.has_value();
}

std::optional<recipe::Precision> choiceOf(const Node &node) {
  switch (node.precision) {
  case Precision::Int8:
  case Precision::UInt8: return recipe::Precision::Int8;
  case Precision::Int16: return recipe::Precision::Int16;
  case Precision::Float32: return recipe::Precision::Float;
  default: return std::nullopt;
  }
}

void describeMove(QAction &action, const QString &verb, const std::string &title) {
  const QString text = (verb + " " + toQt(drawing::elided(title, {}, 300))).trimmed();
  action.setEnabled(!title.empty());
  action.setText(QString(text).replace("&", "&&"));
  action.setToolTip(plainToolTip(text + " (" + action.shortcut().toString() + ")"));
}

} // namespace

RepairCommands::RepairCommands(Workbench &workbench, Commands &commands, QWidget *window)
    : workbench_(workbench), commands_(commands), window_(window) {
  // A key that is held down asks more often than there is something to take back.
  const auto move = [this](const char *activity, std::string session::State::*title,
                           void (Session::*call)(const Job &)) {
    return [=, this] {
      workbench_.perform(activity, [=](Session &session, const Job &job) {
        if (!(session.state().*title).empty())
          (session.*call)(job);
        return nullptr;
      });
    };
  };
  actions_ = {
      .undo = makeAction(window, "undo", "Undo", "", "Ctrl+Z",
                         move("Undoing", &session::State::undoTitle, &Session::undo)),
      .redo = makeAction(window, "redo", "Redo", "", "Ctrl+Shift+Z",
                         move("Redoing", &session::State::redoTitle, &Session::redo)),
      .fixAll = makeAction(window, "fix", "&Fix all", "Apply each fix that needs no choice", "",
                           [this] { fixAll(); }),
      .tune = makeAction(window, "tune", "&Tune…", "Search for a more accurate quantization",
                         "Ctrl+T", [this] { withSamples([this] { askForTuningGoal(); }); }),
      .loadRecipe =
          makeAction(window, "load-recipe", "&Load a recipe…",
                     "Take the choices and rules from a file", "", [this] { askForRecipe(); }),
      .saveRecipe = makeAction(window, "save-recipe", "Sa&ve the recipe…",
                               "Save the choices and rules, for quantlens-cli quantize --recipe",
                               "", [this] { askForRecipePath(); }),
  };
  actions_.redo->setShortcuts({actions_.redo->shortcut(), QKeySequence("Ctrl+Y")});
  addEditActions();
  connect(&workbench, &Workbench::diagnosisChanged, this, &RepairCommands::updateActions);
  connect(&workbench, &Workbench::selectionChanged, this, &RepairCommands::updateActions);
  updateActions();
}

void RepairCommands::addEditActions() {
  const auto add = [&](const QString &word, const QString &text, const QString &hint,
                       const QString &key) {
    auto *action = new QAction(text, window_);
    action->setObjectName(word);
    action->setIconText(word);
    action->setCheckable(true);
    action->setShortcut(QKeySequence(key));
    action->setToolTip(hint + " (" + key + ")");
    return action;
  };
  for (const char *word : {"int8", "int16", "float"}) {
    const auto precision = static_cast<recipe::Precision>(actions_.precisions.size());
    QAction *action =
        add(word, QString("Set to ") + word, QString("Compute the selected ops in ") + word,
            QString("Ctrl+%1").arg(actions_.precisions.size() + 1));
    connect(action, &QAction::triggered, this, [this, precision, word] {
      edit(selected(hasPrecision), {.precision = precision}, word);
    });
    actions_.precisions.append(action);
  }
  actions_.perAxis = add("per-axis", "Per-axis weights",
                         "One weight scale for each output channel, or one for all", "Ctrl+4");
  connect(actions_.perAxis, &QAction::triggered, this, [this](bool isOn) {
    edit(selected(hasWeights), {.perAxis = isOn}, isOn ? "per-axis weights" : "per-tensor weights");
  });
}

void RepairCommands::updateActions() {
  const Document *document = workbench_.document().get();
  describeMove(*actions_.undo, "Undo", document ? document->state.undoTitle : "");
  describeMove(*actions_.redo, "Redo", document ? document->state.redoTitle : "");
  for (QAction *action : {actions_.loadRecipe, actions_.saveRecipe})
    action->setEnabled(document != nullptr);
  actions_.tune->setEnabled(document && !document->cameQuantized);

  const auto &findings = workbench_.diagnosis().findings;
  actions_.fixAll->setEnabled(
      findings && std::ranges::any_of(findings->found, [](const auto &found) {
        return found.severity != Severity::Note &&
               std::ranges::count(found.fixes, false, &Fix::needsChoice) > 0;
      }));

  const auto show = [](QAction *action, const std::vector<const Node *> &nodes, auto holds) {
    action->setEnabled(!nodes.empty());
    action->setChecked(!nodes.empty() && std::ranges::all_of(nodes, holds));
  };
  const std::vector<const Node *> ops = selected(hasPrecision);
  for (int at = 0; at < actions_.precisions.size(); ++at)
    show(actions_.precisions[at], ops,
         [&](const Node *op) { return choiceOf(*op) == static_cast<recipe::Precision>(at); });
  show(actions_.perAxis, selected(hasWeights),
       [&](const Node *op) { return hasPerAxisWeights(*document, *op); });
}

std::vector<const Node *> RepairCommands::selected(NodeTest test) const {
  std::vector<const Node *> nodes;
  for (const NodeId id : workbench_.selectedNodes())
    if (const Node *node = workbench_.document()->picture->find(id);
        test(*node) && !workbench_.document()->state.inside)
      nodes.push_back(node);
  return nodes;
}

void RepairCommands::edit(const std::vector<const Node *> &nodes, recipe::Rule rule,
                          const std::string &choice) {
  // The click has moved a check mark that only the result may move.
  updateActions();
  std::vector<recipe::Rule> rules;
  for (const Node *node : nodes) {
    rule.text = "#" + std::to_string(node->id);
    rules.push_back(rule);
  }
  const std::string subject =
      nodes.size() == 1 ? drawing::labelOf(*nodes.front()) : formatCount(nodes.size(), "op");
  applyRules(rules, "Set " + subject + " to " + choice);
}

void RepairCommands::setRange(NodeId node, quant::Range range) {
  edit({workbench_.document()->picture->find(node)}, {.range = range},
       "the range " + describe(range));
}

void RepairCommands::changeRecipe(const recipe::Recipe &recipe) const {
  const auto change = [this, recipe] { workbench_.setRecipe(recipe); };
  // The samples may not fit the other signature, and then Undo cannot bring anything back.
  if (recipe.signature != workbench_.document()->state.recipe.signature)
    commands_.keeping(AtStake::WorkOnSamples, change);
  else
    change();
}

void RepairCommands::applyRules(const std::vector<recipe::Rule> &rules, const std::string &title) {
  workbench_.perform("Applying the edit", [rules, title](Session &session, const Job &job) {
    session.edit(rules, title, job);
    return nullptr;
  });
}

void RepairCommands::applyFix(const Fix &fix) {
  workbench_.perform("Applying the fix", [this, fix](Session &session, const Job &job) {
    session.applyFix(fix, job);
    return [this, title = toQt(fix.title)] {
      Q_EMIT workbench_.noticed("Applied “" + title + "”. Export the model to keep it.");
    };
  });
}

void RepairCommands::fixAll() {
  workbench_.perform(
      "Fixing", [this, target = workbench_.target()](Session &session, const Job &job) {
        return [this, titles = quotedList(session.fixAll(target, job))] {
          Q_EMIT workbench_.noticed(titles.isEmpty() ? "No fix applies without a choice."
                                                     : "Applied " + titles + ".");
        };
      });
}

void RepairCommands::withSamples(const std::function<void()> &then) {
  if (workbench_.document()->state.samples.empty())
    commands_.askForSamples(then);
  else
    then();
}

void RepairCommands::askForTuningGoal() {
  auto *dialog = new TuneDialog(workbench_, window_);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->open();
}

void RepairCommands::askForRecipe() {
  commands_.askForFile(
      "Load a recipe", {"Recipes (*.json)", "All files (*)"}, [this](const QString &path) {
        workbench_.perform("Reading the recipe", [this, path](Session &, const Job &) {
          return [this, read = recipe::readRecipe(toPath(path))] { changeRecipe(read); };
        });
      });
}

void RepairCommands::askForRecipePath() {
  commands_.askWhereToSave(
      "Save the recipe", toQt(workbench_.document()->state.model.stem()) + "_recipe",
      {"Recipes (*.json)"}, [this](const QString &path) {
        workbench_.perform("Writing the recipe", [this, path](Session &session, const Job &) {
          const session::State state = session.state();
          recipe::writeRecipe(state.recipe, toPath(path));
          return
              [this, path, omissions = toQt(recipe::describeOmissions(state.stepsOutsideRecipe))] {
                Q_EMIT workbench_.noticed("Saved " + path +
                                          (omissions.isEmpty() ? "" : ". " + omissions));
              };
        });
      });
}

} // namespace quantlens::ui
