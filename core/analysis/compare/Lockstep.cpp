#include "core/analysis/compare/Lockstep.h"

#include "core/analysis/compare/RealValues.h"

#include <llvm/ADT/ScopeExit.h>

namespace quantlens::analysis {
using exec::noTensor;
using exec::Tensor;

Lockstep::Lockstep(const Pair &pair, const PairShortcuts &shortcuts, const Job &job)
    : pair_(pair), reference_(pair.reference.plan(), job, pool_),
      quantized_(pair.quantized.plan(), job, pool_),
      referenceAlone_(pair.reference.plan(), job, pool_),
      quantizedAlone_(pair.quantized.plan(), job, pool_),
      hasShortcuts_(shortcuts.reference.memory || shortcuts.quantized.memory),
      referenceRoute_(pair.reference, shortcuts.reference),
      quantizedRoute_(pair.quantized, shortcuts.quantized), held_(pair.reference.tensorCount()),
      layerOf_(pair.quantized.tensorCount()) {
  for (const auto [index, layer] : llvm::enumerate(pair.layers)) {
    layerOf_[layer.link.quantized] = index;
    forEachNeed(layer, [&](TensorId id) { ++held_[id].uses; });
  }
  for (const Link output : pair.outputs)
    if (output.reference != noTensor)
      ++held_[output.reference].uses;
}

void Lockstep::forEachNeed(const Layer &layer, llvm::function_ref<void(TensorId)> visit) const {
  visit(layer.link.reference);
  if (layer.region)
    for (const Link input : layer.region->inputs)
      visit(input.reference);
}

void Lockstep::hold(TensorId id) {
  if (Held &held = held_[id]; held.uses > 0)
    held = {reference_.valueOf(id), held.uses, held.uses};
}

void Lockstep::runReferenceStep() {
  const size_t index = referenceStepsDone_++;
  const exec::Plan::Step &step = pair_.reference.step(index);
  concerning("in the reference", [&] { referenceRoute_.take(index, reference_); });
  for (const TensorId result : step.op->outputs)
    hold(result);
  reference_.release(step.lastUses);
}

void Lockstep::reach(TensorId id) {
  if (pair_.reference.isConstant(id))
    return hold(id);
  while (!held_[id].value && referenceStepsDone_ < pair_.reference.stepCount())
    runReferenceStep();
}

Tensor Lockstep::cleanValuesOf(Link link) {
  const exec::TensorInfo &info = pair_.reference.info(link.reference);
  return withGains(realValuesOf(held_[link.reference].value, info, pool_),
                   pair_.gains.of(link.quantized), pool_);
}

void Lockstep::visitLayersOf(llvm::ArrayRef<TensorId> results, Visitor visit) {
  const llvm::scope_exit release([&] { releaseRegion(); });
  for (const TensorId result : results) {
    if (!layerOf_[result])
      continue;
    const Layer &layer = pair_.layers[*layerOf_[result]];
    forEachNeed(layer, [&](TensorId id) { reach(id); });
    visit(*layerOf_[result], {cleanValuesOf(layer.link), quantized_.valueOf(result)});
    forEachNeed(layer, [&](TensorId id) {
      if (--held_[id].usesLeft == 0)
        held_[id].value = {};
    });
  }
}

std::vector<Values> Lockstep::run(const std::vector<Tensor> &inputs, Visitor visit) {
  referenceStepsDone_ = 0;
  if (hasShortcuts_) {
    const exec::Fingerprint sample = exec::fingerprintOf(inputs);
    referenceRoute_.start(sample);
    quantizedRoute_.start(sample);
  }
  for (const auto [port, values] : llvm::zip_equal(pair_.quantized.inputs(), inputs)) {
    const TensorId partner = pair_.pairing.sources[port.tensor];
    quantized_.assign(port.tensor,
                      storedValuesOf(values, pair_.quantized.info(port.tensor), pool_));
    reference_.assign(partner, storedValuesOf(values, pair_.reference.info(partner), pool_));
    hold(partner);
  }
  for (const PlainModel::Port &port : pair_.quantized.inputs())
    visitLayersOf(port.tensor, visit);
  for (const auto [index, step] : llvm::enumerate(pair_.quantized.plan().stepsOf(0))) {
    quantizedRoute_.take(index, quantized_);
    visitLayersOf(step.op->outputs, visit);
    quantized_.release(step.lastUses);
  }
  // What is left may write state for the next sample.
  while (referenceStepsDone_ < pair_.reference.stepCount())
    runReferenceStep();

  std::vector<Values> outputs(pair_.outputs.size());
  for (const auto [link, values] : llvm::zip_equal(pair_.outputs, outputs)) {
    if (link.reference == noTensor)
      continue;
    reach(link.reference);
    values = {cleanValuesOf(link), realValuesOf(quantized_.valueOf(link.quantized),
                                                pair_.quantized.info(link.quantized), pool_)};
  }
  for (const Link output : pair_.outputs)
    if (output.reference != noTensor)
      held_[output.reference].value = {};
  return outputs;
}

void Lockstep::releaseRegion() {
  const Region *region = std::exchange(lastRegion_, nullptr);
  if (!region)
    return;
  for (const Link input : region->inputs) {
    quantizedAlone_.release(input.quantized);
    referenceAlone_.release(input.reference);
  }
  for (const size_t step : region->referenceSteps)
    referenceAlone_.release(pair_.reference.op(step).outputs);
  for (const size_t step : region->steps)
    quantizedAlone_.release(pair_.quantized.op(step).outputs);
}

void Lockstep::runRegion(const Region &region) {
  releaseRegion();
  lastRegion_ = &region;
  llvm::scope_exit onFailure([&] { releaseRegion(); });
  for (const Link input : region.inputs) {
    const exec::TensorInfo &info = pair_.quantized.info(input.quantized);
    Tensor given = holdsRealValues(info) ? cleanValuesOf(input) : held_[input.reference].value;
    const Tensor stored = storedValuesOf(given, info, pool_);
    quantizedAlone_.assign(input.quantized, stored);
    if (holdsRealValues(info))
      given =
          withoutGains(realValuesOf(stored, info, pool_), pair_.gains.of(input.quantized), pool_);
    referenceAlone_.assign(input.reference,
                           storedValuesOf(given, pair_.reference.info(input.reference), pool_));
  }
  for (const size_t step : region.referenceSteps)
    referenceAlone_.execute(pair_.reference.step(step));
  for (const size_t step : region.steps)
    quantizedAlone_.execute(pair_.quantized.step(step));
  onFailure.release();
}

Values Lockstep::runAlone(const Layer &layer) {
  if (!lastRegion_ || *lastRegion_ != *layer.region)
    runRegion(*layer.region);
  const Link link = layer.link;
  const Tensor &wanted = referenceAlone_.valueOf(link.reference);
  const Tensor &got = quantizedAlone_.valueOf(link.quantized);
  return {withGains(realValuesOf(wanted, pair_.reference.info(link.reference), pool_),
                    pair_.gains.of(link.quantized), pool_),
          realValuesOf(got, pair_.quantized.info(link.quantized), pool_)};
}

} // namespace quantlens::analysis
