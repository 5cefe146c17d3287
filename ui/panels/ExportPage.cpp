#include "ui/panels/ExportPage.h"

#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "ui/panels/PageWriter.h"

#include <llvm/ADT/ArrayRef.h>

#include <set>

namespace quantlens::ui {
using namespace snapshot;
namespace palette = drawing::palette;

namespace {

constexpr size_t mostListed = 24;

std::string shortened(const std::string &text, size_t longest = 160) {
  return text.size() > longest ? printable(text.substr(0, longest)) + "…" : text;
}

void noteTheRest(PageWriter &page, size_t count) {
  if (count > mostListed)
    page.paragraph(Markup(formatted("and {0:N} more", count - mostListed)).faint());
}

void writeVerdict(PageWriter &page, const ExportSummary &summary) {
  if (!summary.wasReadBack)
    return;
  const bool isClean = summary.errors.empty() && summary.checkFault.empty();
  page.note("Read back and checked: " + Markup(describeErrors(summary)).bold(),
            isClean ? palette::added : palette::removed, 0, true);
  for (const Finding &error : llvm::ArrayRef(summary.errors).take_front(mostListed))
    page.note(Markup(error.id).bold() + Markup::lineBreak() + shortened(error.message, 600),
              palette::removed, 1, false);
  noteTheRest(page, summary.errors.size());
}

void writeFigures(PageWriter &page, const ExportSummary &summary) {
  std::vector<std::vector<Markup>> rows;
  if (summary.before)
    rows.push_back({"", Markup("opened").faint(), Markup("exported").faint()});
  const auto add = [&](const std::string &name, auto figureOf) {
    const std::string after = figureOf(summary.after);
    rows.push_back({Markup(name).faint(), after});
    if (const std::string before = summary.before ? figureOf(*summary.before) : ""; summary.before)
      rows.back() = {rows.back().front(), before, before == after ? after : Markup(after).bold()};
  };
  const auto count = [](size_t number) { return number ? formatted("{0:N}", number) : "–"; };
  add("size", [](const Overview &model) { return formatByteCount(model.bytes); });
  std::set<std::string> precisions;
  for (const Overview &model : {summary.before.value_or(Overview()), summary.after})
    for (const auto &[name, ops] : model.precisions)
      precisions.insert(name);
  for (const std::string &name : precisions)
    add(name + " ops", [&](const Overview &model) {
      return count(model.precisions.contains(name) ? model.precisions.at(name) : 0);
    });
  add("casts", [&](const Overview &model) { return count(model.casts); });
  if (summary.wasReadBack)
    add("TensorFlow Lite", [](const Overview &model) {
      return model.minRuntime.empty() ? "–" : "≥ " + model.minRuntime;
    });
  page.table(rows);
}

void writeNeeds(PageWriter &page, const Overview &model) {
  for (const auto &[need, ops] : {std::pair("Needs the Flex delegate: ", &model.flexOps),
                                  std::pair("Needs custom kernels: ", &model.customOps)})
    if (!ops->empty())
      page.note(Markup(need).bold() + shortened(describe(*ops), 600), palette::caution, 0, true);
}

void writePort(PageWriter &page, const PortChange &port, bool isCompared) {
  page.subheading(Markup(port.isInput ? "input " : "output ").faint() +
                  Markup(shortened(port.latest().name)).bold() +
                  Markup(port.signature.empty() ? "" : " of " + shortened(port.signature)).faint());
  if (port.after)
    page.paragraph(describe(*port.after));
  if (!isCompared || !port.isChanged())
    return;
  if (port.before)
    page.paragraph(Markup("was " + describe(*port.before)).faint());
  page.note(adviceFor(port), palette::caution, 0, true);
}

void writeInterface(PageWriter &page, const ExportSummary &summary) {
  page.heading("Inputs and outputs");
  if (summary.before)
    page.paragraph(summary.changesInterface() ? "They have changed, so the app must change too."
                                              : "They are as they were.");
  // With too many to list, those that have changed come first.
  const bool isLong = summary.ports.size() > mostListed;
  std::vector<PortChange> ports;
  std::vector<PortChange> later;
  for (const PortChange &port : summary.ports)
    (isLong && !port.isChanged() ? later : ports).push_back(port);
  llvm::append_range(ports, later);
  for (const PortChange &port : llvm::ArrayRef(ports).take_front(mostListed))
    writePort(page, port, summary.before.has_value());
  noteTheRest(page, ports.size());
}

} // namespace

std::string exportPage(const std::filesystem::path &file, const ExportSummary &summary) {
  PageWriter page;
  page.title(printable(file.filename().string()), "");
  writeVerdict(page, summary);
  writeNeeds(page, summary.after);
  writeFigures(page, summary);
  if (summary.before) {
    page.heading("Output SQNR");
    page.paragraph(summary.outputSqnrDb ? Markup(describeOutputError(summary))
                                        : Markup("It had not been measured.").faint());
  }
  writeInterface(page, summary);
  return page.finish();
}

} // namespace quantlens::ui
