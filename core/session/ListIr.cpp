#include "core/session/ListIr.h"

#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/AsmState.h>

namespace quantlens::session {
using namespace mlir;

namespace {

struct Label {
  snapshot::NodeId node = 0;
  std::string name;
};

/// Names values by id and strips what only the file format cares about.
DenseMap<Operation *, Label> prepareForPrinting(func::FuncOp function, const Job &job) {
  auto namedById = [](Location location) {
    return NameLoc::get(
        StringAttr::get(location.getContext(), "v" + Twine(ir::idOf(location).self)));
  };
  DenseMap<Operation *, Label> labels;
  function.getBody().walk([&](Operation *op) {
    job.throwIfCancelled();
    const bool isNode = ir::isOperator(op) || isa<ir::quantfork::StatsOp, func::ReturnOp>(op);
    const ir::tfl::TensorInfoAttr info =
        op->getNumResults() ? ir::infoOf(op->getResult(0)) : nullptr;
    labels[op] = {isNode ? ir::idOf(op->getLoc()).self : 0, info ? printable(info.getName()) : ""};
    op->setLoc(namedById(op->getLoc()));
    for (const StringRef name : {ir::attr::tensors, ir::attr::version, ir::attr::optionsTable})
      op->removeDiscardableAttr(name);
  });
  for (BlockArgument input : function.getArguments())
    input.setLoc(namedById(input.getLoc()));
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function->removeAttr(ir::attr::name);
  return labels;
}

/// Cuts what stands between each `open` and the next `close` down to `longest` letters.
void abbreviate(std::string &line, StringRef open, char close, size_t longest) {
  for (size_t start = line.find(open); start != std::string::npos; start = line.find(open, start)) {
    start += open.size();
    const size_t end = line.find(close, start);
    if (end != std::string::npos && end - start > longest &&
        llvm::isASCII(StringRef(line).substr(start, longest + 1)))
      line.replace(start + longest, end - start - longest, "…");
  }
}

/// Prints the ops that `function` holds at present; its first line only if `isFirst`, and its last
/// two, which end it, only if `isLast`.
void printPiece(func::FuncOp function, AsmState &state, const AsmState::LocationMap &places,
                const DenseMap<Operation *, Label> &labels, bool isFirst, bool isLast,
                IrListing &lines) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  function->print(stream, state);
  IrListing piece;
  for (const StringRef line : llvm::split(StringRef(text).rtrim(), '\n'))
    // A blob's name means nothing, and differs from one replay to the next.
    abbreviate(piece.emplace_back(IrLine{line.str()}).text, "dense_resource<", '>', 0);
  function.getBody().walk([&](Operation *op) {
    const Label &label = labels.at(op);
    IrLine &line = piece.at(places.lookup(op).first - 1);
    line.node = label.node;
    if (!label.name.empty())
      line.text += "  // " + label.name;
  });
  std::move(piece.begin() + (isFirst ? 0 : 1), piece.end() - (isLast ? 0 : 2),
            std::back_inserter(lines));
}

/// MLIR's printer cannot be stopped, so it is shown some hundred ops at a time.
void print(func::FuncOp function, IrListing &lines, const Job &job) {
  constexpr int64_t mostElements = 16;
  constexpr int opsInPiece = 500;
  const DenseMap<Operation *, Label> labels = prepareForPrinting(function, job);
  AsmState::LocationMap places;
  AsmState state(function,
                 OpPrintingFlags()
                     .assumeVerified()
                     .useLocalScope()
                     .printNameLocAsPrefix()
                     .elideLargeElementsAttrs(mostElements)
                     .elideLargeResourceString(0),
                 &places);
  Block::OpListType &body = function.front().getOperations();
  const Block::iterator terminator = std::prev(body.end());
  Block printed;
  Block waiting;
  waiting.getOperations().splice(waiting.end(), body, body.begin(), terminator);
  const llvm::scope_exit putBack([&] {
    body.splice(body.begin(), printed.getOperations());
    body.splice(terminator, waiting.getOperations());
  });
  do {
    job.report("Printing the IR");
    for (int count = 0; count < opsInPiece && !waiting.empty(); ++count)
      body.splice(terminator, waiting.getOperations(), waiting.begin());
    printPiece(function, state, places, labels, printed.empty(), waiting.empty(), lines);
    printed.getOperations().splice(printed.end(), body, body.begin(), terminator);
  } while (!waiting.empty());
}

IrListing linesOf(ModuleOp module, const Job &job) {
  IrListing lines;
  for (func::FuncOp original : ir::subgraphsOf(module))
    print(*OwningOpRef<func::FuncOp>(original.clone()), lines, job);
  return lines;
}

/// The pairs of equal lines to keep: the longest run that is in order on both sides. Ids make
/// nearly all lines unique, so pairing each with its first free twin loses nothing.
std::vector<std::pair<size_t, size_t>> commonLines(const IrListing &before,
                                                   const IrListing &after) {
  DenseMap<StringRef, SmallVector<size_t, 1>> twins;
  for (size_t index = before.size(); index-- > 0;)
    twins[before[index].text].push_back(index);
  struct Match {
    size_t before;
    size_t after;
    ptrdiff_t previous;
  };
  std::vector<Match> matches;
  std::vector<ptrdiff_t> runEnds;
  for (size_t index = 0; index < after.size(); ++index) {
    const auto found = twins.find(after[index].text);
    if (found == twins.end() || found->second.empty())
      continue;
    const size_t twin = found->second.pop_back_val();
    const auto place =
        llvm::partition_point(runEnds, [&](ptrdiff_t end) { return matches[end].before < twin; });
    matches.push_back({twin, index, place == runEnds.begin() ? -1 : *(place - 1)});
    (place == runEnds.end() ? runEnds.emplace_back() : *place) = std::ssize(matches) - 1;
  }
  std::vector<std::pair<size_t, size_t>> pairs;
  for (ptrdiff_t at = runEnds.empty() ? -1 : runEnds.back(); at >= 0; at = matches[at].previous)
    pairs.emplace_back(matches[at].before, matches[at].after);
  std::ranges::reverse(pairs);
  return pairs;
}

IrListing merged(IrListing before, IrListing after) {
  std::vector<std::pair<size_t, size_t>> common = commonLines(before, after);
  common.emplace_back(before.size(), after.size());
  IrListing lines;
  size_t oldIndex = 0;
  size_t newIndex = 0;
  for (const auto &[oldEnd, newEnd] : common) {
    for (; oldIndex < oldEnd; ++oldIndex)
      lines.emplace_back(std::move(before[oldIndex])).kind = IrLine::Kind::Removed;
    for (; newIndex < newEnd; ++newIndex)
      lines.emplace_back(std::move(after[newIndex])).kind = IrLine::Kind::Added;
    if (newIndex < after.size())
      lines.push_back(std::move(after[newIndex++]));
    ++oldIndex;
  }
  return lines;
}

} // namespace

IrListing listIr(ModuleOp before, ModuleOp after, const Job &job) {
  IrListing lines = linesOf(after, job);
  if (before)
    lines = merged(linesOf(before, job), std::move(lines));
  constexpr size_t longestList = 48;
  for (IrLine &line : lines) {
    abbreviate(line.text, ", {", '}', longestList);
    abbreviate(line.text, "\"0x", '"', longestList);
  }
  return lines;
}

} // namespace quantlens::session
