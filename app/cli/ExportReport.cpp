#include "app/cli/ExportReport.h"

#include "app/cli/Summary.h"
#include "core/snapshot/Targets.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::cli {
using namespace snapshot;
namespace json = llvm::json;

namespace {

constexpr size_t mostPortsPrinted = 12;
constexpr size_t mostErrorsPrinted = 3;

void printPorts(const ExportSummary &summary, llvm::raw_ostream &out) {
  if (summary.before && !summary.changesInterface())
    out << "  The inputs and outputs are as they were\n";
  size_t count = 0;
  for (const PortChange &port : summary.ports) {
    if (!port.isChanged() || ++count > mostPortsPrinted)
      continue;
    out << formatted("  {0} '{1}'{2}: ", port.isInput ? "Input" : "Output", port.latest().name,
                     port.signature.empty() ? "" : " of '" + port.signature + "'");
    if (summary.before)
      out << (port.before ? describe(*port.before) : "none") << " → ";
    out << (port.after ? describe(*port.after) : "none") << '\n';
    if (summary.before && port.after)
      out << "    " << adviceFor(port) << '\n';
  }
  if (count > mostPortsPrinted)
    out << formatted("  And {0:N} more, which --json lists\n", count - mostPortsPrinted);
}

void printNeeds(const ExportSummary &summary, llvm::raw_ostream &out) {
  const Overview &after = summary.after;
  if (!after.minRuntime.empty()) {
    const std::string earlier = summary.before ? summary.before->minRuntime : "";
    out << formatted("  Needs TensorFlow Lite {0} or later{1}\n", after.minRuntime,
                     earlier.empty() || earlier == after.minRuntime ? "" : ", was " + earlier);
  }
  if (!after.flexOps.empty())
    out << "  These need TensorFlow's Flex delegate at run time: " << describe(after.flexOps)
        << '\n';
  if (!after.customOps.empty())
    out << "  These need custom kernels at run time: " << describe(after.customOps) << '\n';
}

json::Value toJson(const std::optional<Overview> &overview) {
  if (!overview)
    return nullptr;
  return json::Object{{"bytes", overview->bytes},
                      {"ops", overview->ops},
                      {"precisions", cli::toJson(overview->precisions)},
                      {"casts", overview->casts},
                      {"flex_ops", cli::toJson(overview->flexOps)},
                      {"custom_ops", cli::toJson(overview->customOps)},
                      {"min_runtime_version", overview->minRuntime.empty()
                                                  ? json::Value(nullptr)
                                                  : json::Value(overview->minRuntime)}};
}

json::Value toJson(const std::optional<PortChange::Side> &side) {
  if (!side)
    return nullptr;
  json::Object entry = cli::toJson(side->tensor);
  entry["position"] = side->position;
  return entry;
}

} // namespace

void print(const ExportSummary &summary, llvm::raw_ostream &out) {
  if (summary.before && !summary.wasReadBack)
    return;
  if (summary.before)
    out << formatted("  Was {0}: {1}\n", formatByteCount(summary.before->bytes),
                     describe(*summary.before));
  printPorts(summary, out);
  if (!summary.wasReadBack)
    return;
  printNeeds(summary, out);
  if (summary.outputSqnrDb)
    out << "  Output SQNR: " << describeOutputError(summary) << '\n';
  out << "  Read back and checked: " << printable(describeErrors(summary)) << '\n';
  for (const Finding &error : llvm::ArrayRef(summary.errors).take_front(mostErrorsPrinted))
    out << formatted("    {0}: {1}\n", error.id, error.message);
  if (summary.errors.size() > mostErrorsPrinted)
    out << "    And more, which `check` lists\n";
}

json::Object toJson(const ExportSummary &summary) {
  json::Array inputs;
  json::Array outputs;
  for (const PortChange &port : summary.ports)
    (port.isInput ? inputs : outputs)
        .push_back(json::Object{{"name", port.latest().name},
                                {"signature", port.signature},
                                {"changed", summary.before && port.isChanged()},
                                {"before", toJson(port.before)},
                                {"after", toJson(port.after)}});
  json::Array errors;
  for (const Finding &error : summary.errors)
    for (const Finding::Place &place : error.places)
      errors.push_back(json::Object{{"id", error.id},
                                    {"op", place.op},
                                    {"tensor", place.tensor},
                                    {"message", place.message}});
  const bool wasChecked = summary.wasReadBack && summary.checkFault.empty();
  return json::Object{{"read_back", summary.wasReadBack},
                      {"before", toJson(summary.before)},
                      {"after", toJson(std::optional(summary.after))},
                      {"interface_changed", summary.changesInterface()},
                      {"inputs", std::move(inputs)},
                      {"outputs", std::move(outputs)},
                      {"target", nameOf(summary.target)},
                      {"errors", wasChecked ? json::Value(std::move(errors)) : nullptr},
                      {"output_sqnr_db", summary.outputSqnrDb}};
}

} // namespace quantlens::cli
