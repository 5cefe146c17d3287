#include "app/cli/Commands.h"
#include "app/cli/Interruption.h"
#include "app/cli/Work.h"
#include "core/snapshot/Tuning.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::cli {
namespace json = llvm::json;
using snapshot::RegionSensitivity;
using snapshot::Tuning;

namespace {

json::Object toJson(const Tuning &tuning) {
  json::Array stages;
  for (const Tuning::Stage &stage : tuning.stages)
    stages.push_back(
        json::Object{{"stage", stage.title}, {"sqnr_db", stage.sqnrDb}, {"kept", stage.wasKept}});
  json::Array curve;
  for (const Tuning::Point &point : tuning.curve)
    curve.push_back(json::Object{{"int8_mac_share", point.int8MacShare},
                                 {"sqnr_db", point.sqnrDb},
                                 {"widened", point.title}});
  json::Array outputs;
  for (const Tuning::Output &output : tuning.outputs)
    outputs.push_back(json::Object{
        {"name", output.name}, {"start_sqnr_db", output.startSqnrDb}, {"sqnr_db", output.sqnrDb}});
  return json::Object{{"start_sqnr_db", tuning.startSqnrDb},
                      {"sqnr_db", tuning.sqnrDb},
                      {"accuracy_drop", tuning.accuracyDrop},
                      {"int8_mac_share", tuning.int8MacShare},
                      {"target_met", tuning.isGoalMet},
                      {"damage", tuning.damage},
                      {"cancelled", tuning.wasCancelled},
                      {"fitted_samples", tuning.fittedSampleCount},
                      {"held_out_samples", tuning.heldOutSampleCount},
                      {"stages", std::move(stages)},
                      {"curve", std::move(curve)},
                      {"output_errors", std::move(outputs)}};
}

void print(const Tuning &tuning, llvm::raw_ostream &out) {
  out << formatted("Output SQNR on {0}, with {1} fitted:\n",
                   formatCount(tuning.heldOutSampleCount, "held-out sample"),
                   tuning.fittedSampleCount);
  out << formatted("  {0,-24}{1,6:F1} dB\n", "as calibrated", tuning.startSqnrDb);
  for (const Tuning::Stage &stage : tuning.stages)
    out << formatted("  {0,-24}{1,6:F1} dB{2}\n", stage.title, stage.sqnrDb,
                     stage.wasKept ? "" : "  not kept");
  if (tuning.curve.size() > 1) {
    out << "Cost against the worst output's error:\n";
    for (const Tuning::Point &point : tuning.curve)
      out << formatted("  {0,7:P1} int8 {1,6:F1} dB  {2}\n", point.int8MacShare, point.sqnrDb,
                       point.title);
  }
  if (tuning.outputs.size() > 1)
    for (const Tuning::Output &output : tuning.outputs)
      out << formatted("Output '{0}': {1:F1} dB, from {2:F1}\n", output.name, output.sqnrDb,
                       output.startSqnrDb);
  out << formatted("Tuned: {0:F1} dB, from {1:F1}; {2:P1} of the multiply-accumulates are int8\n",
                   tuning.sqnrDb, tuning.startSqnrDb, tuning.int8MacShare);
  if (tuning.accuracyDrop)
    out << formatted("Accuracy drops by {0:F1} points\n", *tuning.accuracyDrop);
}

json::Array toJson(llvm::ArrayRef<RegionSensitivity> regions) {
  json::Array entries;
  for (const RegionSensitivity &region : regions) {
    json::Array ops;
    for (const recipe::Rule &rule : region.rules)
      ops.push_back(rule.text);
    entries.push_back(json::Object{{"name", region.title},
                                   {"recovered_db", region.recoveredDb},
                                   {"mac_share", region.macShare},
                                   {"ops", std::move(ops)}});
  }
  return entries;
}

void print(const char *heading, llvm::ArrayRef<RegionSensitivity> regions, llvm::raw_ostream &out) {
  out << formatted("\n{0}\n  recovers     MACs  ops\n", heading);
  for (const RegionSensitivity &region : regions.take_front(10))
    out << formatted("  {0,5:F1} dB  {1,7:P1}  {2,3}  {3}\n", region.recoveredDb, region.macShare,
                     region.nodes.size(), region.title);
}

} // namespace

Status tune(const Arguments &arguments) {
  session::checkExportName(arguments.output);
  arguments.recipe.checkSaving();
  Work work(arguments);
  work.checkOutput(Replacing::Refused);
  work.requireSamples("tuning");
  const Interruption interruption;
  const Tuning tuning = work.session.tune({arguments.targetSqnr, arguments.maxAccuracyDrop},
                                          work.progress.job(interruption.token()));
  work.progress.clear();
  if (!arguments.json)
    print(tuning, llvm::outs());
  work.exportModel(Replacing::Refused, toJson(tuning));
  llvm::outs().flush();
  if (arguments.recipe.save(work.session.state().recipe))
    llvm::errs() << "note: the recipe holds the choices and what was widened, but not the tuned "
                    "ranges and weights; give it to `tune` to get those again\n";
  if (!tuning.damage.empty())
    llvm::errs() << "warning: " << tuning.damage << '\n';
  if (tuning.wasCancelled)
    llvm::errs() << "warning: tuning was interrupted; this is the best model so far\n";
  if (!tuning.isGoalMet)
    llvm::errs() << "warning: the target is not met; this is the best model found\n";
  return tuning.isGoalMet ? Status::Done : Status::CheckFailed;
}

Status sensitivity(const Arguments &arguments) {
  Work work(arguments);
  work.requireSamples("measuring sensitivity");
  const snapshot::Sensitivity result = work.session.sensitivity(work.progress.job());
  work.progress.clear();
  if (arguments.json) {
    work.printJson(json::Object{{"sqnr_db", result.outputSqnrDb},
                                {"layers", toJson(result.layers)},
                                {"regions", toJson(result.regions)}});
    return Status::Done;
  }
  llvm::outs() << formatted("Output SQNR: {0:F1} dB\n", result.outputSqnrDb);
  print("Regions, if made float", result.regions, llvm::outs());
  print("Single ops, if made float", result.layers, llvm::outs());
  return Status::Done;
}

} // namespace quantlens::cli
