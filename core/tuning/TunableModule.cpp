#include "core/tuning/TunableModule.h"

#include "core/exec/Lowering.h"
#include "core/exec/Pruning.h"
#include "core/exec/SampleRunner.h"
#include "core/ir/Constants.h"
#include "core/ir/LastingNames.h"
#include "core/ir/OpId.h"
#include "core/passes/MatchRules.h"
#include "core/passes/PassSupport.h"
#include "core/passes/PrepareFloatOps.h"
#include "core/passes/Quantizable.h"
#include "core/support/Parallel.h"
#include "core/tuning/Tuner.h"

#include <mlir/IR/IRMapping.h>

namespace quantlens::tuning {
using namespace mlir;
using ir::quantfork::StatsOp;

namespace {

/// Returns the tensors that the ops which were left out read.
std::vector<TensorId> keepRunnablePart(exec::Program &program) {
  const std::vector<exec::OmittedOp> omitted = exec::leaveOutUnrunnable(program);
  std::vector<bool> isGone(program.tensors.size());
  std::vector<TensorId> read;
  for (const exec::OmittedOp &entry : omitted) {
    for (const TensorId input : entry.op.inputs) {
      if (input == exec::noTensor || isGone[input] || program.tensors[input].value)
        continue;
      read.push_back(input);
      if (!entry.isDependent)
        program.functions.front().outputs.push_back(input);
    }
    for (const TensorId output : entry.op.outputs)
      isGone[output] = true;
  }
  return read;
}

/// By op id, what each op can be once the pipeline has prepared it. A fused op has no entry.
DenseMap<uint32_t, Layer> preparedLayersOf(func::FuncOp function) {
  const ScopedDiagnosticHandler silence(function.getContext(), [](Diagnostic &) {});
  OwningOpRef<func::FuncOp> copy = function.clone();
  passes::prepareFloatOps(*copy, 8);
  DenseMap<uint32_t, Layer> layers;
  for (Operation &op : copy->getOps())
    layers[ir::idOf(op.getLoc()).self] = {.facts = passes::constraintsIfQuantizable(&op, 8),
                                          .hasInt16 =
                                              passes::constraintsIfQuantizable(&op, 16) != nullptr};
  return layers;
}

StatsOp rangeOpAfter(Value value) {
  const auto found = llvm::find_if(value.getUsers(), llvm::IsaPred<StatsOp>);
  return found == value.user_end() ? nullptr : cast<StatsOp>(*found);
}

void replaceConstant(OpOperand &operand, const Tensor &values) {
  const Value source = operand.get();
  const ElementsAttr data =
      ir::makeConstantAttr(cast<ShapedType>(source.getType()), values.bytes());
  if (source.hasOneUse()) {
    source.getDefiningOp()->setAttr("value", data);
    return;
  }
  OpBuilder builder(source.getContext());
  operand.set(passes::deriveConstant(builder, source, source.getType(), data));
}

} // namespace

TunableModule::TunableModule(func::FuncOp function, const recipe::Recipe &recipe,
                             const samples::Source &samples, const Job &job)
    : function_(function) {
  const CancelScope cancellable(job);
  passes::expandStoredConstants(function);
  ir::assignIds(function->getParentOfType<ModuleOp>());
  CalibratedProgram calibrated = read(recipe);
  plan_ = std::make_unique<exec::Plan>(calibrated.program, job);
  runner_ = std::make_unique<exec::SampleRunner>(*plan_, exec::openSamples(function, samples));
  samples_ = {runner_->sampleCount(), [this](size_t index) {
                exec::LoadedSample sample = runner_->load(index);
                return Sample{std::move(sample.inputs), sample.label};
              }};
  network_.emplace(std::move(calibrated), samples_.load(0).inputs);
  if (network_->groups.empty())
    fail("it has no float tensor whose range could be chosen");
}

TunableModule::~TunableModule() = default;

CalibratedProgram TunableModule::read(const recipe::Recipe &recipe) {
  exec::Lowered lowered = exec::lower(function_);
  values_ = std::move(lowered.values);
  CalibratedProgram calibrated{std::move(lowered.program)};
  DenseMap<Value, std::optional<quant::Range>> given;
  for (const TensorId tensor : keepRunnablePart(calibrated.program))
    given[values_[tensor]] = std::nullopt;
  const passes::Choices choices =
      passes::matchRules(function_->getParentOfType<ModuleOp>(), recipe.rules);
  for (const passes::Choices::OfTensor &choice : choices.ranges)
    given[choice.value] = choice.range;
  const ir::LastingNames names(function_);

  const DenseMap<uint32_t, Layer> prepared = preparedLayersOf(function_);
  for (const exec::Op &plain : calibrated.program.functions.front().ops) {
    Operation *op = plain.outputs.empty() ? nullptr : values_[plain.outputs[0]].getDefiningOp();
    ops_.push_back(op);
    Layer &layer = calibrated.layers.emplace_back();
    opNames_.emplace_back();
    if (!op)
      continue;
    if (auto stats = dyn_cast<StatsOp>(op)) {
      CalibratedProgram::Bounds bounds{plain.inputs.front(), stats.range()};
      for (const Value value : {op->getOperand(0), Value(op->getResult(0))})
        if (const auto found = given.find(value); found != given.end())
          bounds = {bounds.tensor, found->second.value_or(bounds.range), true};
      calibrated.ranges.push_back(bounds);
      continue;
    }
    const auto found = prepared.find(ir::idOf(op->getLoc()).self);
    if (found != prepared.end())
      layer = found->second;
    layer.isFused = found == prepared.end() && plain.name.starts_with("RELU");
    layer.precision = recipe.mode == recipe::Mode::Int16x8 ? Precision::Int16 : Precision::Int8;
    layer.perAxis = !recipe.perTensor;
    layer.weightBits = recipe.weightBits;
    opNames_.back() = names[op->getResult(0)];
    const passes::Choices::OfOp choice = choices.ops.lookup(op);
    layer.precision = choice.precision.value_or(layer.precision);
    layer.perAxis = choice.perAxis.value_or(layer.perAxis);
    if (layer.precision == Precision::Int16 && !layer.hasInt16)
      layer.precision = Precision::Float;
  }
  return calibrated;
}

OwningOpRef<ModuleOp> TunableModule::moduleFor(const Candidate &candidate) const {
  IRMapping copies;
  OwningOpRef<ModuleOp> module = cast<ModuleOp>(function_->getParentOp()->clone(copies));
  const auto setRange = [&](Value value, TensorId tensor) {
    const std::optional<size_t> group = network_->places[tensor].group;
    StatsOp stats = rangeOpAfter(copies.lookup(value));
    // An untouched group keeps each tensor's own range, which the pipeline then reconciles.
    if (stats && group && candidate.rangeOf(tensor) != network_->groups[*group].calibrated)
      stats.setRange(candidate.rangeOf(tensor));
  };
  for (const Group &group : network_->groups)
    for (const TensorId tensor : group.tensors)
      setRange(values_[tensor], tensor);

  for (const auto [op, layer] : llvm::zip_equal(network_->graph().ops, network_->layers)) {
    Operation *original = ops_[layer.positions.front()];
    if (layer.positions.size() > 1)
      setRange(original->getResult(0), op.outputs.front());
    for (const auto [operand, constant] : llvm::enumerate(op.inputs))
      if (network_->isFloatConstant(constant) &&
          candidate.valueOf(constant).data() != network_->program.tensors[constant].value.data())
        replaceConstant(copies.lookup(original)->getOpOperand(operand),
                        candidate.valueOf(constant));
  }
  return module;
}

void TunableModule::addRules(size_t op, Precision precision,
                             std::vector<recipe::Rule> &rules) const {
  for (const size_t position : network_->layers[op].positions)
    if (!opNames_[position].empty())
      rules.push_back({.text = opNames_[position], .precision = precision});
}

std::vector<recipe::Rule> TunableModule::rulesFor(const Candidate &candidate) const {
  std::vector<recipe::Rule> rules;
  for (const auto [op, layer, precision] : llvm::enumerate(network_->layers, candidate.precisions))
    if (layer.facts && precision != layer.precision)
      addRules(op, precision, rules);
  return rules;
}

snapshot::RegionSensitivity TunableModule::describe(ArrayRef<size_t> ops) const {
  snapshot::RegionSensitivity region{.title = titleOf(*network_, ops)};
  for (const size_t op : ops) {
    for (const size_t position : network_->layers[op].positions)
      if (ops_[position])
        region.nodes.push_back(ir::idOf(ops_[position]->getLoc()).self);
    if (network_->layers[op].facts)
      addRules(op, Precision::Float, region.rules);
  }
  return region;
}

exec::Program runnablePartOf(func::FuncOp function) {
  exec::Program program = exec::lower(function).program;
  keepRunnablePart(program);
  return program;
}

} // namespace quantlens::tuning
