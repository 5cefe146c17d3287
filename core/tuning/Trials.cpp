#include "core/tuning/Trials.h"

#include "core/support/Parallel.h"

#include <llvm/ADT/Sequence.h>

#include <atomic>

namespace quantlens::tuning {

static std::vector<size_t> indicesBelow(size_t count) {
  const auto indices = llvm::seq(count);
  return {indices.begin(), indices.end()};
}

void Change::add(const Change &other) {
  grids.insert(other.grids.begin(), other.grids.end());
  for (const size_t op : other.ops)
    ops.insert(llvm::upper_bound(ops, op), op);
}

Change roundingOf(const Candidate &candidate, size_t group) {
  Change change;
  for (const TensorId tensor : candidate.network->groups[group].tensors)
    if (const std::optional<Grid> grid = candidate.gridOf(tensor))
      change.grids[tensor] = *grid;
  return change;
}

Trials::Trials(const Candidate &candidate, llvm::ArrayRef<Sample> samples, Balance balance,
               const Job &job)
    : network_(*candidate.network), samples_(samples), job_(job),
      exact_(candidate.exactProgram(), job),
      rounded_(candidate.roundedProgram(), job, exact_.pools()), outputs_(network_.program) {
  if (balance == Balance::Signal) {
    const auto energies = [&](size_t worker, size_t sample) {
      return energiesOf(read(exact_.runKeepingAll(worker, samples[sample]), Values()));
    };
    mapInOrder(samples.size(), energies, [&](const auto &terms) { addTo(scales_, terms); });
  } else {
    outputs_.soften(network_.program, samples, job);
    Change all{.ops = indicesBelow(network_.layers.size()),
               .samples = indicesBelow(samples.size())};
    for (size_t group = 0; group < network_.groups.size(); ++group)
      all.add(roundingOf(candidate, group));
    scales_ = run(all, "Measuring the error").front();
  }
  for (double &scale : scales_)
    scale /= samples.size();
}

size_t Trials::firstOpAfter(const Change &change) const {
  size_t first = change.ops.empty() ? network_.layers.size() : change.ops.front();
  for (const TensorId tensor : llvm::make_first_range(change.grids))
    if (const auto &users = network_.places[tensor].users; !users.empty())
      first = std::min(first, users.front());
  return first;
}

double Trials::workOf(const Change &change) const {
  const size_t first = firstOpAfter(change);
  return first < network_.layers.size() ? network_.layers[first].workToEnd : 1;
}

Outputs::Reading Trials::read(const Values &values, const Values &clean) const {
  return outputs_.readSoftly(
      [&](TensorId tensor) -> const Tensor & { return exact_.valueOf(tensor, values, clean); });
}

Outputs::Reading Trials::tryOn(size_t worker, const Change &change, const Values &clean) {
  const size_t first = firstOpAfter(change);
  Values changed;
  const auto round = [&](TensorId tensor, Grid grid) {
    Tensor rounded = exact_.rounded(worker, exact_.valueOf(tensor, changed, clean), grid);
    changed[tensor] = std::move(rounded);
  };
  for (const auto &[tensor, grid] : change.grids)
    if (const auto producer = network_.places[tensor].producer; !producer || *producer < first)
      round(tensor, grid);

  for (size_t index = first; index < network_.layers.size(); ++index) {
    const exec::Op &op = network_.graph().ops[index];
    if (llvm::binary_search(change.ops, index))
      rounded_.execute(worker, index, changed, clean);
    else if (llvm::any_of(op.inputs, [&](TensorId input) { return changed.contains(input); }))
      exact_.execute(worker, index, changed, clean);
    for (const TensorId output : op.outputs)
      if (const auto found = change.grids.find(output); found != change.grids.end())
        round(output, found->second);
    for (const TensorId tensor : exact_.lastUsesOf(index))
      if (!outputs_.reads(tensor))
        changed.erase(tensor);
  }
  return read(changed, clean);
}

std::vector<std::vector<double>> Trials::run(llvm::ArrayRef<Change> changes,
                                             std::string_view activity) {
  std::map<size_t, std::vector<size_t>> changesBySample;
  size_t total = 0;
  for (const auto [index, change] : llvm::enumerate(changes)) {
    for (const size_t sample : change.samples)
      changesBySample[sample].push_back(index);
    total += change.samples.size();
  }
  // With fewer samples than cores, each core takes some of a sample's changes.
  const size_t shares =
      std::max<size_t>(workerCount() / std::max<size_t>(changesBySample.size(), 1), 1);
  std::vector<std::pair<size_t, std::vector<size_t>>> tasks;
  for (const auto &[sample, indices] : changesBySample) {
    const size_t first = tasks.size();
    tasks.resize(first + std::min(shares, indices.size()), {sample, {}});
    for (const auto [position, index] : llvm::enumerate(indices))
      tasks[first + position % shares].second.push_back(index);
  }
  std::atomic<size_t> done = 0;
  using Errors = std::vector<std::pair<size_t, std::vector<double>>>;
  const auto tryAll = [&](size_t worker, size_t task) {
    const Values clean = exact_.runKeepingAll(worker, samples_[tasks[task].first]);
    const Outputs::Reading reference = read(clean, clean);
    Errors errors;
    for (const size_t change : tasks[task].second) {
      errors.emplace_back(change, energiesOf(reference, tryOn(worker, changes[change], clean)));
      if (++done; worker == 0)
        job_.report(activity, done, total);
    }
    return errors;
  };
  std::vector<std::vector<double>> sums(changes.size());
  mapInOrder(tasks.size(), tryAll, [&](const Errors &errors) {
    for (const auto &[change, terms] : errors)
      addTo(sums[change], terms);
  });
  return sums;
}

std::vector<double> Trials::measure(llvm::ArrayRef<Change> changes, std::string_view activity) {
  std::vector<double> errors;
  for (const std::vector<double> &sums : run(changes, activity))
    errors.push_back(relativeError(sums, scales_) / samples_.size());
  return errors;
}

double Trials::workOf(llvm::ArrayRef<Change> changes) const {
  double work = 1;
  for (const Change &change : changes)
    work += workOf(change);
  return work;
}

std::vector<size_t> Trials::inGraphOrder(llvm::ArrayRef<Change> changes) const {
  std::vector<size_t> order = indicesBelow(changes.size());
  std::vector<size_t> firstOps;
  for (const Change &change : changes)
    firstOps.push_back(firstOpAfter(change));
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(firstOps[index], index); });
  return order;
}

void Trials::appendBundles(std::vector<Bundle> &bundles, llvm::ArrayRef<size_t> members,
                           size_t size) {
  for (size_t first = 0; first < members.size(); first += size)
    bundles.push_back({members.drop_front(first).take_front(size)});
}

std::vector<Trials::Bundle> Trials::measureBundles(std::vector<Bundle> bundles,
                                                   llvm::ArrayRef<Change> changes,
                                                   size_t sampleCount, std::string_view activity) {
  std::vector<Change> joined;
  for (const Bundle &bundle : bundles) {
    joined.push_back({.samples = indicesBelow(sampleCount)});
    for (const size_t index : bundle.members)
      joined.back().add(changes[index]);
  }
  const std::vector<double> errors = measure(joined, activity);
  for (const auto [bundle, error] : llvm::zip_equal(bundles, errors))
    bundle.error = error * samples_.size() / sampleCount;
  return bundles;
}

std::vector<double> Trials::shareOut(llvm::ArrayRef<Bundle> bundles, size_t changeCount) {
  std::vector<double> errors(changeCount);
  for (const Bundle &bundle : bundles)
    for (const size_t index : bundle.members)
      errors[index] = bundle.error / bundle.members.size();
  return errors;
}

std::vector<double> Trials::measureWithin(double work, llvm::ArrayRef<Change> changes,
                                          std::string_view activity) {
  const double workPerSample = workOf(changes);
  const size_t sampleCount = std::clamp<double>(work / workPerSample, 1, samples_.size());
  const std::vector<size_t> order = inGraphOrder(changes);
  std::vector<Bundle> bundles;
  appendBundles(bundles, order, static_cast<size_t>(std::ceil(workPerSample / work)));
  return shareOut(measureBundles(std::move(bundles), changes, sampleCount, activity),
                  changes.size());
}

std::vector<double> Trials::locateWithin(double work, llvm::ArrayRef<Change> changes,
                                         std::string_view activity) {
  const double workPerSample = workOf(changes);
  if (workPerSample <= work)
    return measureWithin(work, changes, activity);
  constexpr size_t parts = 4;
  const auto size = static_cast<size_t>(std::ceil(2 * workPerSample / work));
  const std::vector<size_t> order = inGraphOrder(changes);
  std::vector<Bundle> bundles;
  appendBundles(bundles, order, size);
  bundles = measureBundles(std::move(bundles), changes, 1, activity);

  const auto rounds = static_cast<int>(std::ceil(std::log(size) / std::log(parts)));
  for (int round = 0; round < rounds; ++round) {
    std::ranges::sort(bundles, {}, [](const Bundle &bundle) {
      return std::pair(-bundle.error, bundle.members.front());
    });
    std::vector<Bundle> finer;
    double left = work / 2 / rounds;
    llvm::erase_if(bundles, [&](const Bundle &bundle) {
      const size_t count = bundle.members.size();
      if (count == 1 || left <= 0)
        return false;
      left -= std::min(count, parts) * workOf(changes[bundle.members.front()]);
      appendBundles(finer, bundle.members, llvm::divideCeil(count, parts));
      return true;
    });
    llvm::append_range(bundles, measureBundles(std::move(finer), changes, 1, activity));
  }
  return shareOut(bundles, changes.size());
}

} // namespace quantlens::tuning
