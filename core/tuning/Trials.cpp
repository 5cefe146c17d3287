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
  const std::vector<std::pair<size_t, std::vector<size_t>>> tasks(changesBySample.begin(),
                                                                  changesBySample.end());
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

std::vector<double> Trials::measureWithin(double work, llvm::ArrayRef<Change> changes,
                                          std::string_view activity) {
  double workPerSample = 1;
  for (const Change &change : changes)
    workPerSample += workOf(change);
  const size_t sampleCount = std::clamp<double>(work / workPerSample, 1, samples_.size());
  const auto bundleSize = static_cast<size_t>(std::ceil(workPerSample / work));

  std::vector<size_t> order = indicesBelow(changes.size());
  std::vector<size_t> firstOps;
  for (const Change &change : changes)
    firstOps.push_back(firstOpAfter(change));
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(firstOps[index], index); });
  std::vector<Change> bundles;
  for (const auto [position, index] : llvm::enumerate(order)) {
    if (position % bundleSize == 0)
      bundles.push_back({.samples = indicesBelow(sampleCount)});
    bundles.back().add(changes[index]);
  }
  const std::vector<double> shared = measure(bundles, activity);
  std::vector<double> errors(changes.size());
  for (const auto [position, index] : llvm::enumerate(order))
    errors[index] = shared[position / bundleSize] * samples_.size() / sampleCount / bundleSize;
  return errors;
}

} // namespace quantlens::tuning
