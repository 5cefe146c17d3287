#pragma once

#include "core/ir/Dialects.h"
#include "core/session/History.h"
#include "core/session/Measurements.h"
#include "core/session/ModelFiles.h"
#include "core/session/Session.h"
#include "core/session/Stages.h"

namespace quantlens::analysis {
class Explainer;
} // namespace quantlens::analysis

namespace quantlens::exec {
class ResultMemory;
} // namespace quantlens::exec

namespace quantlens::session {

/// The last passes that a step needs before it is executed, or written as .tflite.
inline constexpr const char *beforeExecution = "quant-unwrap-regions";
inline constexpr const char *beforeExport = "quant-unwrap-regions,tfl-fold-constant-pairs";

bool needsLowering(mlir::ModuleOp module);
/// `pipeline`, after the lowering if the module needs that.
std::string afterLowering(mlir::ModuleOp module, const std::string &pipeline);

/// How many of the ops that could compute in integers did so when the model was opened.
enum class IntegerShare : uint8_t { None, Part, All };

/// What an edit will do to the history.
struct EditPlan {
  recipe::Recipe recipe;
  /// The last entry that stays.
  size_t base = 0;
  /// What runs after it; a stage without a `pass` is one of the user's own steps.
  std::vector<Stage> steps;
  /// Those that the first of them applies.
  std::vector<recipe::Rule> rules;
  /// The entry that is current afterwards.
  size_t landing = 0;
};

/// What the files that implement Session share.
struct Session::Impl {
  class Workshop;

  Impl(const std::filesystem::path &path, const formats::ImportOptions &options, const Job &job);
  ~Impl();

  bool isEditOnly() const;
  std::vector<Stage> stages() const;
  mlir::ModuleOp imported() const { return *history.entries().front().end.module; }
  mlir::func::FuncOp entryFunction(mlir::ModuleOp module, const std::string &signature) const;

  /// Null unless the next step is yet to run.
  std::optional<Stage> nextStage() const;
  HistoryEntry &append(const std::string &title, const std::string &pipeline, const Job &job);
  HistoryEntry &appendStage(const Stage &stage, const Job &job);
  /// False at the end.
  bool goToNextStep(const Job &job);
  /// Brings the entries' `stagesDone` up to date.
  void countStages();

  /// Makes all that `work` does to the history and the recipe one action for `undo`, or takes it
  /// back if `work` throws. Within another action, it is part of that one.
  void undoably(const std::string &title, llvm::function_ref<void()> work);
  /// Takes the recipe, and drops the steps that it would change.
  void adopt(const recipe::Recipe &next);
  /// So that a misspelt name shows before a long calibration.
  void checkRulesEarly() const;
  size_t stagesBeforeCalibration() const;
  /// The last step that calibration has not come before.
  size_t stepBeforeCalibration() const;
  /// Puts `module` where calibration's result would stand, and drops the steps from there on.
  HistoryEntry &replaceCalibration(mlir::OwningOpRef<mlir::ModuleOp> module, Step step);
  EditPlan planEdit(const std::vector<recipe::Rule> &given) const;
  /// Makes a fix that is a pass part of the recipe; nothing if it has to be a step of its own.
  std::optional<EditPlan> planFix(const snapshot::Fix &fix) const;
  void carryOut(const EditPlan &plan, const Job &job);
  /// The module that the plan would end at. Its new weights last until unused ones are next
  /// released.
  mlir::OwningOpRef<mlir::ModuleOp> editedCopy(const EditPlan &plan, const Job &job) const;

  /// A copy that holds only what the runtime knows. Weights that are made for it last until the
  /// history next releases unused ones.
  mlir::OwningOpRef<mlir::ModuleOp> runnableCopyOf(mlir::ModuleOp module, const char *lastPasses,
                                                   const Job &job) const;
  /// Calls `use` with such a copy of the current place.
  void withRunnableCopy(const char *lastPasses, const Job &job,
                        llvm::function_ref<void(mlir::ModuleOp)> use) const;

  /// Any module of this session's context against the reference, on the samples.
  snapshot::Comparison compareWithReference(mlir::ModuleOp module, snapshot::Detail detail,
                                            const Job &job) const;
  void addMeasurements(State &state) const;

  /// For the current place's module or a changed copy of it.
  snapshot::Findings findingsOn(mlir::ModuleOp module, const snapshot::Target &target,
                                const snapshot::Comparison *comparison, const Job &job);
  mlir::OwningOpRef<mlir::ModuleOp> fixedCopy(const snapshot::Fix &fix, const Job &job) const;

  std::unique_ptr<mlir::MLIRContext> context = ir::makeContext();
  std::filesystem::path model;
  uint64_t modelBytes = byteCountOfModel(model);
  formats::ImportOptions importOptions;
  History history;
  bool startsWithLowering;
  /// Rules then change the model as it is, rather than how it is quantized.
  bool cameQuantized;
  IntegerShare integerShare;
  samples::Source samples;
  samples::Contents sampleContents;
  FileTimes sampleTimes;
  std::shared_ptr<const struct SurveyedSamples> surveyed;
  recipe::Recipe recipe;
  /// The float model that the user named, if any, and a copy of it that can be executed.
  std::unique_ptr<Impl> reference;
  mlir::OwningOpRef<mlir::ModuleOp> runnableReference;
  Measurements measurements;
  std::vector<std::weak_ptr<const snapshot::Side>> sides;
  /// Null until `rememberResults`.
  std::shared_ptr<exec::ResultMemory> results;
  /// For `explained`, which keeps the snapshot's address from being used again.
  std::unique_ptr<analysis::Explainer> explainer;
  std::shared_ptr<const snapshot::Snapshot> explained;
};

} // namespace quantlens::session
