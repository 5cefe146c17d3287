#include "core/ir/TensorTable.h"

#include "core/ir/TensorInfo.h"
#include "core/support/CancelPoint.h"

#include <llvm/ADT/StringMap.h>

namespace quantlens::ir {
using namespace mlir;

TensorTable::TensorTable(func::FuncOp function) {
  if (function.isExternal())
    return;
  number(function);
  name(function, originals_.size());
}

void TensorTable::number(func::FuncOp function) {
  struct Imported {
    uint32_t fileIndex = 0;
    size_t position = 0;
    Value value;
    StringRef name;
  };
  std::vector<Imported> imported;
  std::vector<Value> made;
  std::vector<quantfork::StatsOp> ranges;
  auto collect = [&](ValueRange values) {
    cancelPoint();
    for (const Value value : values) {
      if (const tfl::TensorInfoAttr info = infoOf(value))
        imported.push_back({info.getIndex(), imported.size(), value, info.getName()});
      else if (!isa<NoneType>(value.getType()))
        made.push_back(value);
    }
  };
  collect(function.getArguments());
  for (Operation &op : function.getOps()) {
    if (auto range = dyn_cast<quantfork::StatsOp>(op))
      ranges.push_back(range);
    else
      collect(op.getResults());
  }

  std::ranges::sort(imported, {},
                    [](const Imported &one) { return std::pair(one.fileIndex, one.position); });
  const size_t count = imported.size() + made.size();
  entries_.reserve(count);
  indices_.reserve(count + ranges.size());
  originals_.reserve(imported.size());
  auto append = [&](Value value, StringRef name) {
    cancelPoint();
    indices_[value] = static_cast<int>(entries_.size());
    entries_.push_back({value, name.str()});
  };
  for (const auto &[fileIndex, position, value, name] : imported) {
    const auto [first, isFirst] = originals_.try_emplace(fileIndex, entries_.size());
    isAsImported_ &= std::cmp_equal(fileIndex, first->second);
    if (isFirst)
      append(value, name);
    else if (extraOf(value, extra::isRewritten) &&
             entries_[first->second].value.getType() == value.getType())
      indices_[value] = first->second;
    else
      made.push_back(value);
  }
  isAsImported_ &= made.empty();
  for (const Value value : made)
    append(value, "");
  for (quantfork::StatsOp range : ranges) {
    const int index = indexOf(range.getInput());
    indices_[range] = index;
  }
}

void TensorTable::name(func::FuncOp function, size_t firstNew) {
  if (firstNew == entries_.size())
    return;
  llvm::StringMap<unsigned> timesTaken(entries_.size());
  for (const Entry &entry : entries_)
    timesTaken[entry.name] = 1;
  auto nameAfter = [&](Entry &entry, StringRef source) {
    cancelPoint();
    const std::optional<ElementType> type = elementTypeOf(entry.value.getType());
    entry.name = source.empty() ? "tensor" : source;
    entry.name.append("_").append(type ? quantlens::nameOf(*type) : "value");
    const size_t stemSize = entry.name.size();
    unsigned &stemCount = timesTaken[entry.name];
    unsigned *count = &stemCount;
    while (*count != 0) {
      entry.name.resize(stemSize);
      entry.name.append("_").append(std::to_string(stemCount++));
      count = &timesTaken[entry.name];
    }
    *count = 1;
  };

  // A cast that now ends the graph takes over the output's name from the tensor before it.
  Operation *terminator = function.getBody().back().getTerminator();
  DenseSet<int> boundary;
  for (const Value value : llvm::concat<Value>(ValueRange(function.getArguments()),
                                               ValueRange(terminator->getOperands())))
    boundary.insert(indexOf(value));
  DenseSet<int> named;
  DenseSet<StringRef> takenOver;
  for (OpOperand &output : terminator->getOpOperands()) {
    const int index = indexOf(output.get());
    const auto outputName =
        function.getResultAttrOfType<StringAttr>(output.getOperandNumber(), attr::name);
    if (!outputName || std::cmp_less(index, firstNew) || !named.insert(index).second)
      continue;
    entries_[index].name = outputName.str();
    timesTaken[outputName] = 1;
    takenOver.insert(outputName);
  }

  for (auto [position, entry] : llvm::enumerate(entries_)) {
    const int index = static_cast<int>(position);
    const bool lostItsName = takenOver.contains(entry.name) && !boundary.contains(index);
    if (position < firstNew ? lostItsName && !entry.name.empty() : !named.contains(index))
      nameAfter(entry, sourceNameOf(entry.value));
  }
}

} // namespace quantlens::ir
