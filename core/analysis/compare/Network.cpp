#include "core/analysis/compare/Network.h"

#include "core/snapshot/Likeness.h"

#include <cmath>

namespace quantlens::analysis {

bool holdsRealValues(const exec::TensorInfo &tensor) {
  return isFloat(tensor.type) || tensor.params;
}

std::optional<double> stepOf(const quant::Params *params) {
  if (!params || params->scales.size() != 1 || !std::isfinite(params->scales[0]) ||
      params->scales[0] <= 0)
    return std::nullopt;
  return params->scales[0];
}

bool isCast(const exec::Op &op) {
  return !op.isCustom && op.inputs.size() == 1 && op.outputs.size() == 1 &&
         op.inputs.front() != exec::noTensor &&
         (snapshot::isCastOp(op.name) || op.name == exec::rangeOpName);
}

Network::Network(PlainModel model, const Job &job)
    : model_(std::move(model)), omitted_(exec::leaveOutUnrunnable(model_.program)),
      plan_(std::make_unique<exec::Plan>(std::move(model_.program), job)),
      facts_(plan_->program().tensors.size()) {
  std::vector<bool> isLeft(facts_.size());
  for (const TensorId output : plan_->program().functions.front().outputs)
    isLeft[output] = true;
  std::erase_if(model_.outputs,
                [&](const PlainModel::Port &output) { return !isLeft[output.tensor]; });
  connect();
}

void Network::connect() {
  for (const auto [id, facts] : llvm::enumerate(facts_))
    facts.source = static_cast<TensorId>(id);
  for (size_t index = 0; index < stepCount(); ++index) {
    const exec::Op &current = op(index);
    int depth = 0;
    for (const TensorId input : current.inputs) {
      if (input == exec::noTensor)
        continue;
      ++facts_[input].useCount;
      facts_[input].lastUser = index;
      depth = std::max(depth, depthOf(input));
      std::vector<size_t> &readers = facts_[sourceOf(input)].readers;
      if (computes(index) && (readers.empty() || readers.back() != index))
        readers.push_back(index);
    }
    for (const TensorId output : current.outputs) {
      facts_[output].producer = index;
      facts_[output].depth = depth + (computes(index) ? 1 : 0);
      if (isCast(current))
        facts_[output].source = sourceOf(current.inputs.front());
    }
  }

  const auto readOutside = [&](TensorId id) {
    ++facts_[id].useCount;
    facts_[sourceOf(id)].isReadOutside = true;
  };
  for (const PlainModel::Port &output : outputs())
    readOutside(output.tensor);
  for (const exec::OmittedOp &entry : omitted_)
    for (const TensorId input : entry.op.inputs)
      if (input != exec::noTensor)
        readOutside(input);
}

int64_t Network::channelsOf(TensorId id) const {
  const auto &shape = shapeOf(id);
  return shape && !shape->empty() ? std::max<int64_t>(shape->back(), 0) : 0;
}

TensorId Network::storedFormOf(TensorId source) const {
  TensorId id = source;
  while (!info(id).params && facts_[id].useCount == 1 && facts_[id].lastUser &&
         isCast(op(*facts_[id].lastUser)))
    id = op(*facts_[id].lastUser).outputs.front();
  return id;
}

const quant::Params *Network::storedParamsOf(TensorId id) const {
  while (!info(id).params && sourceOf(id) != id)
    id = op(*producerOf(id)).inputs.front();
  return info(id).params ? &*info(id).params : nullptr;
}

} // namespace quantlens::analysis
