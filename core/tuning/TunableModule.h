#pragma once

#include "core/formats/samples/Source.h"
#include "core/snapshot/Tuning.h"
#include "core/tuning/Candidate.h"
#include "core/tuning/Samples.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/OwningOpRef.h>

namespace quantlens::exec {
class Plan;
class SampleRunner;
} // namespace quantlens::exec

namespace quantlens::tuning {

/// A calibrated function as a network, and the way back from the network to the IR.
class TunableModule {
public:
  /// The function's module must outlive this. Its compressed constants are made plain ones.
  TunableModule(mlir::func::FuncOp function, const recipe::Recipe &recipe,
                const samples::Source &samples, const Job &job);
  ~TunableModule();

  const Network &network() const { return *network_; }
  const SampleSupply &samples() const { return samples_; }

  /// A copy of the module with the candidate's constants and ranges.
  mlir::OwningOpRef<mlir::ModuleOp> moduleFor(const Candidate &candidate) const;
  /// For the ops that the candidate makes wider than the recipe does.
  std::vector<recipe::Rule> rulesFor(const Candidate &candidate) const;

  /// With its nodes, title and rules.
  snapshot::RegionSensitivity describe(llvm::ArrayRef<size_t> ops) const;

private:
  CalibratedProgram read(const recipe::Recipe &recipe);
  void addRules(size_t op, Precision precision, std::vector<recipe::Rule> &rules) const;

  mlir::func::FuncOp function_;
  /// By tensor, and by position in the calibrated program; null for an op without a result.
  std::vector<mlir::Value> values_;
  std::vector<mlir::Operation *> ops_;
  std::vector<std::string> opNames_;
  std::unique_ptr<exec::Plan> plan_;
  std::unique_ptr<exec::SampleRunner> runner_;
  SampleSupply samples_;
  std::optional<Network> network_;
};

/// The function without the ops that cannot be executed, whose operands become outputs.
exec::Program runnablePartOf(mlir::func::FuncOp function);

} // namespace quantlens::tuning
