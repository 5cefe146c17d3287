#include "app/cli/Work.h"
#include "core/snapshot/Comparison.h"
#include "core/snapshot/Targets.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <variant>

namespace quantlens::cli {
namespace json = llvm::json;
using namespace snapshot;

namespace {

/// Or why the fix cannot be applied.
using Preview = std::variant<FixPreview, std::string>;
using Previews = std::map<const Fix *, Preview>;

/// With the checks that need data, if there are samples and the model can run.
Findings checkFully(Work &work, const Target &target) {
  Findings findings = work.session.check(target, work.progress.job());
  if (!work.hasSamples())
    return findings;
  for (const Finding &finding : findings.found)
    if (finding.id == "suspect-samples" && finding.reason == "unusable")
      throw Error(finding.message);
  try {
    work.session.compare(Detail::Layers, work.progress.job());
  } catch (const Error &error) {
    // Without a reference that might not fit, the cause is a model that cannot run.
    if (countOf(findings, Severity::Error) == 0 && !work.arguments.check.reference.empty())
      throw;
    for (Findings::Skipped &skipped : findings.notChecked)
      skipped.reason = error.what();
    return findings;
  }
  return work.session.check(target, work.progress.job());
}

/// Applies a fix of each finding that `choice`, "ID" or "ID:N", names.
void applyChoice(Work &work, const Target &target, llvm::StringRef choice,
                 std::vector<std::string> &titles) {
  const auto [id, position] = choice.split(':');
  size_t index = 1;
  if (!position.empty() && (!llvm::to_integer(position, index) || index == 0))
    fail("--choose {0}: after the colon comes the fix's number, from 1", printable(choice));
  const size_t before = titles.size();
  std::vector<std::string> failures;
  for (const Finding &finding : checkFully(work, target).found) {
    if (finding.id != id || index > finding.fixes.size())
      continue;
    const Fix &fix = finding.fixes[index - 1];
    try {
      const std::shared_ptr<const Snapshot> model = work.session.state().snapshot;
      work.session.applyFix(fix, work.progress.job());
      if (work.session.state().snapshot == model)
        fail("{0}: '{1}' is a choice for quantizing; give it to `quantize` as a rule",
             work.arguments.model, fix.title);
      titles.push_back(fix.title);
    } catch (const Error &error) {
      failures.emplace_back(error.what());
    }
  }
  if (titles.size() == before && !failures.empty())
    throw Error(failures.front());
  if (titles.size() == before)
    fail("{0}: no finding '{1}' has a fix {2}; run `check` without --fix to see them",
         work.arguments.model, printable(id), index);
  work.progress.clear();
  for (const std::string &failure : failures)
    llvm::errs() << "warning: not fixed: " << failure << '\n';
}

Previews previewAll(Work &work, const Findings &findings, const Target &target) {
  Previews previews;
  for (const Finding &finding : findings.found) {
    for (const Fix &fix : finding.fixes) {
      try {
        previews[&fix] = work.session.previewFix(finding, fix, target, work.progress.job());
      } catch (const Error &error) {
        previews[&fix] = printable(error.what());
      }
    }
  }
  return previews;
}

json::Value toJson(const FixPreview::Side &side) {
  return json::Object{{"bytes", side.bytes},
                      {"errors", side.errors},
                      {"warnings", side.warnings},
                      {"output_sqnr_db", side.outputSqnrDb},
                      {"worst_part_sqnr_db", side.worstPartSqnrDb}};
}

json::Value toJson(const Preview &preview) {
  if (const auto *failure = std::get_if<std::string>(&preview))
    return json::Object{{"failure", *failure}};
  const auto &measured = std::get<FixPreview>(preview);
  return json::Object{{"before", toJson(measured.before)},
                      {"after", toJson(measured.after)},
                      {"removes_finding", measured.removesFinding}};
}

json::Array toJson(const std::vector<Fix> &fixes, const Previews &previews) {
  json::Array list;
  for (const Fix &fix : fixes) {
    json::Object entry{{"title", fix.title},
                       {"needs_choice", fix.needsChoice},
                       {"changes_results", fix.changesResults},
                       {"changes_interface", fix.changesInterface}};
    if (const auto found = previews.find(&fix); found != previews.end())
      entry["preview"] = toJson(found->second);
    list.push_back(std::move(entry));
  }
  return list;
}

json::Object toJson(const Findings &findings, const Previews &previews) {
  json::Array found;
  for (const Finding &finding : findings.found)
    for (const Finding::Place &place : finding.places)
      found.push_back(json::Object{{"id", finding.id},
                                   {"severity", std::string(nameOf(finding.severity))},
                                   {"reason", finding.reason},
                                   {"op", place.op},
                                   {"tensor", place.tensor},
                                   {"message", place.message},
                                   {"advice", finding.advice},
                                   {"fixes", toJson(finding.fixes, previews)}});
  json::Array skipped;
  for (const Findings::Skipped &check : findings.notChecked)
    skipped.push_back(json::Object{{"id", check.id}, {"reason", printable(check.reason)}});
  json::Object counts;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note})
    counts[std::string(nameOf(severity))] = countOf(findings, severity);
  return json::Object{{"findings", std::move(found)},
                      {"not_checked", std::move(skipped)},
                      {"counts", std::move(counts)}};
}

std::string describe(const Preview &tried) {
  if (const auto *failure = std::get_if<std::string>(&tried))
    return "It fails: " + *failure;
  const auto &preview = std::get<FixPreview>(tried);
  auto decibels = [](std::optional<double> value) {
    return value ? formatted("{0:f1} dB", *value) : "does not run";
  };
  const auto &[before, after] = std::tie(preview.before, preview.after);
  std::string text = formatted("size {0} → {1}, errors {2} → {3}, warnings {4} → {5}",
                               formatByteCount(before.bytes), formatByteCount(after.bytes),
                               before.errors, after.errors, before.warnings, after.warnings);
  if (before.outputSqnrDb || after.outputSqnrDb)
    text += formatted(", output {0} → {1}, worst part {2} → {3}", decibels(before.outputSqnrDb),
                      decibels(after.outputSqnrDb), decibels(before.worstPartSqnrDb),
                      decibels(after.worstPartSqnrDb));
  return text;
}

void print(const Finding &finding, const Previews &previews, llvm::raw_ostream &out) {
  out << formatted("{0}: {1}{2}\n  {3}\n", nameOf(finding.severity), finding.id,
                   finding.op.empty() ? "" : " at " + finding.op, finding.message);
  for (const auto [index, fix] : llvm::enumerate(finding.fixes)) {
    const bool isAutomatic = !fix.needsChoice && finding.severity != Severity::Note;
    out << formatted("  Fix: {0}{1} (--fix{2})\n", fix.title,
                     fix.changesInterface ? ", which changes the interface" : "",
                     isAutomatic  ? ""
                     : index == 0 ? " --choose " + finding.id
                                  : formatted(" --choose {0}:{1}", finding.id, index + 1));
    if (const auto found = previews.find(&fix); found != previews.end())
      out << "       " << describe(found->second) << '\n';
  }
  if (!finding.advice.empty())
    out << "  " << finding.advice << '\n';
  out << '\n';
}

void print(const Findings &findings, const Previews &previews, llvm::raw_ostream &out) {
  for (const Finding &finding : findings.found)
    print(finding, previews, out);
  std::map<std::string, std::vector<std::string>> idsByReason;
  for (const Findings::Skipped &skipped : findings.notChecked)
    idsByReason[skipped.reason].push_back(skipped.id);
  for (const auto &[reason, ids] : idsByReason)
    out << formatted("Not checked: {0} ({1})\n", llvm::join(ids, ", "), printable(reason));
  out << formatted("{0}, {1}, {2}\n", formatCount(countOf(findings, Severity::Error), "error"),
                   formatCount(countOf(findings, Severity::Warning), "warning"),
                   formatCount(countOf(findings, Severity::Note), "note"));
}

} // namespace

Status check(const Arguments &arguments) {
  const CheckArguments &own = arguments.check;
  if (own.fix)
    session::checkExportName(arguments.output);
  Work work(arguments);
  const Target &target = work.target;
  if (!own.reference.empty()) {
    work.requireSamples("a comparison with the reference");
    work.session.setReference(modelOf(own.reference), work.progress.job());
  }
  if (own.fix)
    work.checkOutput(Replacing::Allowed);
  work.session.lowerToTflite(work.progress.job());

  std::vector<std::string> fixed;
  if (own.fix)
    fixed = work.session.fixAll(target, work.progress.job());
  for (const std::string &choice : own.choices) {
    applyChoice(work, target, choice, fixed);
    llvm::append_range(fixed, work.session.fixAll(target, work.progress.job()));
  }
  const Findings findings = checkFully(work, target);
  const Previews previews = own.preview ? previewAll(work, findings, target) : Previews();

  work.progress.clear();
  json::Object result;
  if (arguments.json) {
    result = toJson(findings, previews);
    result["target"] = nameOf(target);
    result["fixed"] = fixed;
  } else {
    for (const std::string &title : fixed)
      llvm::outs() << "Fixed: " << title << '\n';
    print(findings, previews, llvm::outs());
  }
  if (own.fix)
    work.exportModel(Replacing::Allowed, std::move(result));
  else if (arguments.json)
    work.printJson(std::move(result));
  const bool fails = countOf(findings, Severity::Error) > 0 ||
                     (own.isStrict && countOf(findings, Severity::Warning) > 0);
  return fails ? Status::CheckFailed : Status::Done;
}

} // namespace quantlens::cli
