#include "core/analysis/compare/Pairing.h"

#include "core/analysis/compare/ErrorSums.h"
#include "core/analysis/compare/RealValues.h"
#include "core/snapshot/Likeness.h"
#include "core/support/CancelPoint.h"

#include <llvm/ADT/StringMap.h>

#include <deque>

namespace quantlens::analysis {
using exec::noTensor;
using exec::Op;
using Port = PlainModel::Port;
using snapshot::canBeEqual;
using snapshot::convincingLikeness;
using snapshot::mostCandidates;

namespace {

/// It matters only to binary arithmetic, and a concatenation may have thousands of operands.
bool hasConstantOperand(const Network &network, const Op &op) {
  return op.inputs.size() <= 2 &&
         llvm::any_of(op.inputs, [&](TensorId id) { return network.isConstant(id); });
}

std::string_view kindOf(const Network &network, const Op &op) {
  return snapshot::familyOf(op.name, hasConstantOperand(network, op));
}

/// A converter may fold it into the op before.
bool isFoldable(const Network &network, const Op &op) {
  const std::string_view kind = kindOf(network, op);
  const bool isSimple = kind == "RELU" || kind == "RESHAPE" ||
                        ((kind == "ADD" || kind == "MUL") && hasConstantOperand(network, op));
  return isSimple && op.outputs.size() == 1 && llvm::any_of(op.inputs, [&](TensorId id) {
           return network.isActivation(id) && network.shapeOf(id) == network.shapeOf(op.outputs[0]);
         });
}

std::vector<TensorId> operandsOf(const Network &network, const Op &op, bool constants) {
  std::vector<TensorId> operands;
  for (const TensorId id : op.inputs)
    if (constants ? network.isConstant(id) : network.isActivation(id))
      operands.push_back(constants ? id : network.sourceOf(id));
  return operands;
}

/// A source, and how far it moved past ops that the other network has folded away.
struct Tail {
  TensorId source = noTensor;
  bool passedArithmetic = false;
  std::vector<size_t> steps;
};

Tail skipFolded(const Network &network, TensorId source, const Network &other,
                TensorId otherSource) {
  Tail tail{source};
  while (network.readersOf(tail.source).size() == 1 && !network.isReadOutside(tail.source)) {
    const size_t step = network.readersOf(tail.source).front();
    const Op &op = network.op(step);
    const std::string_view kind = kindOf(network, op);
    const auto isAlike = [&](size_t reader) {
      return kindOf(other, other.op(reader)) == kind && isFoldable(other, other.op(reader));
    };
    const auto readsOtherSource = [&](const exec::OmittedOp &omitted) {
      return llvm::any_of(omitted.op.inputs, [&](TensorId id) {
        return id != noTensor && other.sourceOf(id) == otherSource;
      });
    };
    if (!isFoldable(network, op) || llvm::any_of(other.readersOf(otherSource), isAlike) ||
        (other.isReadOutside(otherSource) && llvm::any_of(other.omitted(), readsOtherSource)))
      break;
    tail.source = op.outputs.front();
    tail.passedArithmetic |= kind == "ADD" || kind == "MUL";
    tail.steps.push_back(step);
  }
  return tail;
}

class Pairer {
public:
  Pairer(const Network &reference, const Network &quantized)
      : reference_(reference), quantized_(quantized), isTaken_(reference.stepCount()),
        openReaders_(reference.tensorCount()) {
    pairing_.sources.assign(quantized.tensorCount(), noTensor);
    pairing_.mainSteps.resize(quantized.tensorCount());
    pairing_.steps.resize(quantized.stepCount());
    pairing_.isFused.resize(quantized.stepCount());
    for (size_t step = 0; step < reference.stepCount(); ++step) {
      if (!reference.computes(step))
        continue;
      const Op &op = reference.op(step);
      openByKind_[kindOf(reference, op)].push_back(step);
      for (const TensorId source : operandsOf(reference, op, false))
        if (openReaders_[source].empty() || openReaders_[source].back() != step)
          openReaders_[source].push_back(step);
      if (!op.outputs.empty())
        byName_[reference.info(op.outputs.front()).name] = step;
    }
  }

  Pairing run() {
    pairInputs();
    for (size_t step = 0; step < quantized_.stepCount(); ++step)
      if (quantized_.computes(step) && !pairing_.isFused[step])
        if (const std::optional<size_t> counterpart = findCounterpart(quantized_.op(step)))
          pair(step, *counterpart);
    pairRemainingOutputs();
    return std::move(pairing_);
  }

private:
  void pairInputs() {
    const std::vector<Port> &inputs = quantized_.inputs();
    if (inputs.size() != reference_.inputs().size())
      fail("it has {0}, but the reference has {1}", formatCount(inputs.size(), "input"),
           reference_.inputs().size());
    const auto matches = matchPorts(quantized_, inputs, reference_, reference_.inputs());
    for (const auto [input, match] : llvm::zip_equal(inputs, matches)) {
      if (!match)
        fail("its input '{0}' is {1}, and the reference has no input of that shape",
             printable(quantized_.info(input.tensor).name),
             formatShape(quantized_.shapeOf(input.tensor).value_or(std::vector<int64_t>())));
      pairing_.sources[input.tensor] = reference_.inputs()[*match].tensor;
    }
  }

  /// Outputs correspond even where the graphs before them do not.
  void pairRemainingOutputs() {
    std::vector<Port> open;
    std::vector<bool> isPaired(reference_.tensorCount());
    std::vector<Port> candidates = reference_.outputs();
    for (const Port &output : quantized_.outputs()) {
      const TensorId partner = pairing_.sources[quantized_.sourceOf(output.tensor)];
      if (partner == noTensor)
        open.push_back(output);
      else
        isPaired[partner] = true;
    }
    std::erase_if(candidates,
                  [&](const Port &port) { return isPaired[reference_.sourceOf(port.tensor)]; });
    for (const auto [output, match] :
         llvm::zip_equal(open, matchPorts(quantized_, open, reference_, candidates))) {
      const TensorId source = quantized_.sourceOf(output.tensor);
      if (!match)
        continue;
      pairing_.sources[source] = reference_.sourceOf(candidates[*match].tensor);
      pairing_.mainSteps[source] = quantized_.producerOf(source).value_or(0);
    }
  }

  std::optional<size_t> findCounterpart(const Op &op) {
    if (!op.outputs.empty())
      if (const auto named = byName_.find(quantized_.info(op.outputs.front()).name);
          named != byName_.end() && isAlike(op, named->second) &&
          agreeingOperands(op, named->second) > 0)
        return named->second;

    const std::vector<TensorId> operands = operandsOf(quantized_, op, false);
    std::vector<size_t> neighbours;
    for (const TensorId source : operands)
      if (const TensorId partner = pairing_.sources[source]; partner != noTensor)
        if (neighbours.empty())
          neighbours = firstOpen(openReaders_[partner], [&](size_t step) {
            return isAlike(op, step) && agreeingOperands(op, step) > 0;
          });
    if (neighbours.size() == 1)
      return neighbours.front();
    if (!neighbours.empty())
      return likest(op, neighbours).first;

    // The graphs differ before this op, so only its weights can tell.
    const std::vector<size_t> others = firstOpen(openByKind_[kindOf(quantized_, op)],
                                                 [&](size_t step) { return isAlike(op, step); });
    if (!others.empty() && operands.empty())
      return likest(op, others).first;
    if (!others.empty() && hasWeights(op))
      if (const auto [step, likeness] = likest(op, others); likeness > convincingLikeness)
        return step;
    return std::nullopt;
  }

  std::vector<size_t> firstOpen(std::deque<size_t> &steps, llvm::function_ref<bool(size_t)> fits) {
    while (!steps.empty() && isTaken_[steps.front()])
      steps.pop_front();
    std::vector<size_t> found;
    const size_t searched = std::min(steps.size(), mostCandidates * mostCandidates);
    for (size_t index = 0; index < searched && found.size() < mostCandidates; ++index)
      if (fits(steps[index]))
        found.push_back(steps[index]);
    return found;
  }

  bool isAlike(const Op &op, size_t step) const {
    const Op &other = reference_.op(step);
    return !isTaken_[step] && kindOf(quantized_, op) == kindOf(reference_, other) &&
           std::ranges::equal(op.outputs, other.outputs, [&](TensorId ours, TensorId theirs) {
             return canBeEqual(quantized_.shapeOf(ours), reference_.shapeOf(theirs));
           });
  }

  /// How many operands are known to correspond; 0 if any is known not to.
  size_t agreeingOperands(const Op &op, size_t step) const {
    const std::vector<TensorId> ours = operandsOf(quantized_, op, false);
    std::vector<TensorId> theirs = operandsOf(reference_, reference_.op(step), false);
    const auto count = [&]() -> size_t {
      size_t agreeing = 0;
      for (const auto [source, wanted] : llvm::zip_equal(ours, theirs)) {
        if (pairing_.sources[source] == wanted)
          ++agreeing;
        else if (pairing_.sources[source] != noTensor)
          return 0;
      }
      return agreeing;
    };
    if (ours.size() != theirs.size())
      return 0;
    if (const size_t inOrder = count(); inOrder > 0 || !snapshot::isCommutative(op.name))
      return inOrder;
    std::ranges::reverse(theirs);
    return count();
  }

  bool hasWeights(const Op &op) const {
    return llvm::any_of(operandsOf(quantized_, op, true), [&](TensorId id) {
      return holdsRealValues(quantized_.info(id)) &&
             quantized_.info(id).value.count() >= snapshot::fewestWeights;
    });
  }

  /// The first of those whose constants are most like the op's, and that likeness.
  std::pair<size_t, double> likest(const Op &op, llvm::ArrayRef<size_t> steps) {
    std::vector<exec::Tensor> ours;
    for (const TensorId id : operandsOf(quantized_, op, true))
      ours.push_back(realValuesOf(quantized_.info(id).value, quantized_.info(id), pool_));
    std::pair<size_t, double> best{steps.front(), -2};
    for (const size_t step : steps)
      if (const double likeness = likenessOf(ours, reference_.op(step)); likeness > best.second)
        best = {step, likeness};
    return best;
  }

  /// From -1 to 1, which is for equal values.
  double likenessOf(llvm::ArrayRef<exec::Tensor> constants, const Op &other) {
    double sum = 0;
    double count = 0;
    for (const auto [ours, id] : llvm::zip(constants, operandsOf(reference_, other, true))) {
      const exec::TensorInfo &info = reference_.info(id);
      count += static_cast<double>(ours.count());
      if (info.value.count() != ours.count())
        continue;
      const ErrorSums sums =
          measureError(realValuesOf(info.value, info, pool_).values(), ours.values());
      sum += static_cast<double>(ours.count()) *
             snapshot::likenessOf(sums.noise, sums.signal + sums.energy);
    }
    return count > 0 ? sum / count : 0;
  }

  void pair(size_t step, size_t counterpart) {
    cancelPoint();
    const Op &op = quantized_.op(step);
    const Op &other = reference_.op(counterpart);
    isTaken_[counterpart] = true;
    Pairing::Step &paired = pairing_.steps[step].emplace(counterpart, op.name == other.name);
    for (const auto [result, otherResult] : llvm::zip_equal(op.outputs, other.outputs)) {
      const Tail theirs = skipFolded(reference_, otherResult, quantized_, result);
      const Tail ours = skipFolded(quantized_, result, reference_, theirs.source);
      for (const size_t folded : theirs.steps)
        isTaken_[folded] = true;
      for (const size_t folded : ours.steps)
        pairing_.isFused[folded] = true;
      paired.hasSameConstants &= !ours.passedArithmetic && !theirs.passedArithmetic;
      pairing_.sources[ours.source] = theirs.source;
      pairing_.mainSteps[ours.source] = step;
    }
  }

  const Network &reference_;
  const Network &quantized_;
  Pairing pairing_;
  /// By the reference's step.
  std::vector<bool> isTaken_;
  /// The reference's steps. Those that are taken are dropped as they reach the front.
  std::vector<std::deque<size_t>> openReaders_;
  llvm::StringMap<std::deque<size_t>> openByKind_;
  llvm::StringMap<size_t> byName_;
  exec::BufferPool pool_;
};

} // namespace

std::vector<std::optional<size_t>> matchPorts(const Network &network, llvm::ArrayRef<Port> ports,
                                              const Network &other, llvm::ArrayRef<Port> others) {
  const auto terminalsOf = [](const Network &owner, llvm::ArrayRef<Port> all) {
    std::vector<snapshot::Terminal> terminals;
    for (const Port &port : all)
      terminals.push_back({port.key, owner.info(port.tensor).name, owner.shapeOf(port.tensor)});
    return terminals;
  };
  return snapshot::pairTerminals(terminalsOf(network, ports), terminalsOf(other, others));
}

Pairing pairByStructure(const Network &reference, const Network &quantized) {
  return Pairer(reference, quantized).run();
}

} // namespace quantlens::analysis
