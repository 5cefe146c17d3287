#include "app/cli/ExportReport.h"
#include "app/cli/Work.h"
#include "core/session/ImportText.h"
#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <set>

namespace quantlens::cli {
namespace json = llvm::json;
using namespace snapshot;

namespace {

/// "4,#9-12". Constants have ids too, so a range has gaps.
std::vector<NodeId> opsListed(const std::string &list, const Snapshot &model) {
  std::set<NodeId> ops;
  for (const Graph &graph : model.graphs)
    for (const Node &node : graph.nodes)
      if (node.kind == NodeKind::Op || isCast(node.kind))
        ops.insert(node.id);
  std::vector<NodeId> listed;
  for (const llvm::StringRef item : session::parseNames(list)) {
    const auto [from, to] = item.contains('-') ? item.split('-') : std::pair(item, item);
    NodeId first = 0;
    NodeId last = 0;
    if (from.ltrim("# ").rtrim().getAsInteger(10, first) || to.ltrim("# ").getAsInteger(10, last) ||
        last < first)
      fail("--ops takes ids and ranges such as 4,9-12, not '{0}'", printable(item));
    if (ops.lower_bound(first) == ops.upper_bound(last))
      fail("there is no op {0}; `info --ops` lists the ids", printable(item));
    listed.insert(listed.end(), ops.lower_bound(first), ops.upper_bound(last));
  }
  if (listed.empty())
    fail("--ops names no op");
  return listed;
}

/// A tensor's own name may hold commas.
std::vector<std::string> tensorsListed(const std::string &list, const Snapshot &model) {
  for (const Graph &graph : model.graphs)
    if (!list.empty() && std::ranges::count(graph.tensors, list, &Tensor::name) > 0)
      return {list};
  return session::parseNames(list);
}

} // namespace

Status extract(const Arguments &given) {
  session::checkExportName(given.output);
  if (given.ops.empty() && given.inputs.empty() && given.outputs.empty())
    fail("{0}: say what to extract, with --ops or with --inputs and --outputs", given.model);
  if (!given.savedInputs.empty())
    requireExtension(given.savedInputs, ".npz");
  Arguments whole = given;
  whole.inputs = whole.outputs = "";
  Work work(whole);
  work.checkOutput(Replacing::Refused);
  const std::shared_ptr<const Snapshot> model = work.session.state().snapshot;
  session::ExportRequest request = work.exportRequest();
  request.part = {.inputs = tensorsListed(given.inputs, *model),
                  .outputs = tensorsListed(given.outputs, *model)};
  if (!given.ops.empty())
    request.part->nodes = concerning(given.model, [&] { return opsListed(given.ops, *model); });

  json::Object result;
  // First, as it is the likelier to fail.
  if (!given.savedInputs.empty()) {
    work.requireSamples("saving the inputs");
    work.session.writePartInputs(*request.part, given.savedInputs, work.progress.job());
    result["saved_inputs"] = printable(given.savedInputs);
  }
  const ExportSummary summary = work.session.exportModel(request, work.progress.job());
  result["export"] = toJson(summary);
  work.reportWritten(std::move(result), describe(summary.after));
  if (given.json)
    return Status::Done;
  print(summary, llvm::outs());
  if (!given.savedInputs.empty())
    llvm::outs() << formatted("Wrote {0}: its inputs for {1}\n", printable(given.savedInputs),
                              formatCount(work.sampleContents.count, "sample"));
  else if (work.hasSamples())
    llvm::outs() << "To keep what the samples bring to its inputs, add --save-inputs FILE.npz\n";
  return Status::Done;
}

} // namespace quantlens::cli
