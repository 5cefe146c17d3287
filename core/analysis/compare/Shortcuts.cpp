#include "core/analysis/compare/Shortcuts.h"

namespace quantlens::analysis {
using exec::noTensor;
using exec::ResultMemory;

namespace {

/// An edit then repeats about a sixteenth of the network beyond what it changed.
constexpr size_t mostCuts = 16;

/// An unknown size is taken for a batch of one.
double costOf(const Network &network, TensorId id) {
  auto bytes = static_cast<double>(exec::Tensor::widthOf(network.info(id).type));
  for (const int64_t size : network.shapeOf(id).value_or(std::vector<int64_t>()))
    bytes *= static_cast<double>(std::max<int64_t>(size, 1));
  return bytes + static_cast<double>(ResultMemory::costOf(0));
}

/// A tensor crosses the cuts after the steps from `first` up to, but without, `last`.
struct Lifetime {
  TensorId tensor;
  size_t first;
  size_t last;
};

std::vector<Lifetime> lifetimesIn(const Network &network) {
  std::vector<Lifetime> lifetimes;
  for (size_t step = 0; step < network.stepCount(); ++step)
    for (const TensorId id : network.step(step).lastUses)
      if (const std::optional<size_t> producer = network.producerOf(id))
        lifetimes.push_back({id, *producer, step});
  return lifetimes;
}

/// The tensors that cross the narrowest place in each stretch of the network, the cheapest first.
std::vector<std::vector<TensorId>> narrowCutsOf(const Network &network) {
  const std::vector<Lifetime> lifetimes = lifetimesIn(network);
  std::vector<double> changes(network.stepCount());
  for (const Lifetime &lifetime : lifetimes) {
    changes[lifetime.first] += costOf(network, lifetime.tensor);
    changes[lifetime.last] -= costOf(network, lifetime.tensor);
  }
  std::vector<std::pair<double, size_t>> places;
  double crossing = 0;
  for (const auto [step, change] : llvm::enumerate(changes)) {
    crossing += change;
    if (!network.step(step).isFolded)
      places.emplace_back(crossing, step);
  }

  std::vector<std::pair<double, size_t>> narrowest;
  const size_t stretch = llvm::divideCeil(places.size(), mostCuts);
  for (llvm::ArrayRef rest(places); !rest.empty();
       rest = rest.drop_front(std::min(stretch, rest.size())))
    narrowest.push_back(*llvm::min_element(rest.take_front(stretch)));
  llvm::sort(narrowest);

  std::vector<std::vector<TensorId>> cuts(narrowest.size());
  for (const auto [place, cut] : llvm::zip_equal(narrowest, cuts))
    for (const Lifetime &lifetime : lifetimes)
      if (lifetime.first <= place.second && place.second < lifetime.last)
        cut.push_back(lifetime.tensor);
  return cuts;
}

/// Keeps all of the tensors or, if they do not fit the bytes that are left for a sample, none.
void keepWithin(double &bytesLeft, const Network &network, llvm::ArrayRef<TensorId> tensors,
                Shortcuts &shortcuts) {
  if (!shortcuts.memory)
    return;
  double cost = 0;
  for (const TensorId id : tensors)
    cost += shortcuts.isKept[id] ? 0 : costOf(network, id);
  if (cost > bytesLeft)
    return;
  bytesLeft -= cost;
  for (const TensorId id : tensors)
    shortcuts.isKept[id] = true;
}

Shortcuts startFor(const Network &network, llvm::ArrayRef<TensorId> inputs, ResultMemory *memory) {
  const std::vector<bool> none(network.tensorCount());
  if (network.plan().isStateful())
    return {nullptr, {}, none, none};
  return {memory, exec::fingerprintsOf(network.plan(), inputs), none, none};
}

} // namespace

PairShortcuts shortcutsFor(const Pair &pair, ResultMemory *memory, size_t sampleCount) {
  if (!memory)
    return {};
  std::vector<TensorId> inputs;
  std::vector<TensorId> referenceInputs;
  for (const PlainModel::Port &port : pair.quantized.inputs()) {
    inputs.push_back(port.tensor);
    referenceInputs.push_back(pair.pairing.sources[port.tensor]);
  }
  PairShortcuts both{startFor(pair.reference, referenceInputs, memory),
                     startFor(pair.quantized, inputs, memory)};

  std::vector<TensorId> ends;
  std::vector<TensorId> referenceEnds;
  const auto want = [&](Link link, bool isEnd) {
    both.quantized.isWanted[link.quantized] = both.reference.isWanted[link.reference] = true;
    if (isEnd) {
      ends.push_back(link.quantized);
      referenceEnds.push_back(link.reference);
    }
  };
  for (const Link link : pair.outputs)
    if (link.reference != noTensor)
      want(link, true);
  for (const Layer &layer : pair.layers) {
    want(layer.link, pair.quantized.isReadOutside(pair.quantized.sourceOf(layer.link.quantized)));
    if (layer.region)
      for (const Link input : layer.region->inputs)
        both.reference.isWanted[input.reference] = true;
  }

  // The other half holds what an undo would come back to.
  double bytesLeft = static_cast<double>(memory->budget()) / 2 / static_cast<double>(sampleCount);
  llvm::sort(referenceEnds);
  referenceEnds.erase(llvm::unique(referenceEnds), referenceEnds.end());
  keepWithin(bytesLeft, pair.reference, referenceEnds, both.reference);
  keepWithin(bytesLeft, pair.quantized, ends, both.quantized);
  for (const std::vector<TensorId> &cut : narrowCutsOf(pair.quantized))
    keepWithin(bytesLeft, pair.quantized, cut, both.quantized);
  return both;
}

void Route::start(exec::Fingerprint sample) {
  if (!shortcuts_.memory)
    return;
  sample_ = sample;
  recalled_.clear();
  mustRun_.assign(network_.stepCount(), false);
  std::vector<bool> isNeeded = shortcuts_.isWanted;
  const auto isAtHand = [&](TensorId id) {
    if (!isNeeded[id])
      return true;
    exec::Tensor known = shortcuts_.memory->recall({shortcuts_.fingerprints[id], sample});
    return known && recalled_.try_emplace(id, std::move(known)).second;
  };
  for (size_t step = network_.stepCount(); step-- > 0;) {
    const exec::Op &op = network_.op(step);
    if (network_.step(step).isFolded || llvm::all_of(op.outputs, isAtHand))
      continue;
    mustRun_[step] = true;
    for (const TensorId input : op.inputs)
      if (input != noTensor)
        isNeeded[input] = true;
  }
}

void Route::take(size_t step, exec::Interpreter &interpreter) {
  if (!shortcuts_.memory || mustRun_[step])
    interpreter.execute(network_.step(step));
  if (!shortcuts_.memory)
    return;
  for (const TensorId id : network_.op(step).outputs) {
    if (mustRun_[step] && shortcuts_.isKept[id])
      shortcuts_.memory->keep({shortcuts_.fingerprints[id], sample_}, interpreter.valueOf(id));
    else if (const auto known = recalled_.find(id); known != recalled_.end())
      interpreter.assign(id, std::move(known->second));
  }
}

} // namespace quantlens::analysis
