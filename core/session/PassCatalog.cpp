#include "core/session/PassCatalog.h"

#include "core/passes/Passes.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

namespace quantlens::session {
namespace {

/// LLVM prints 99.99 as 9.999000e+01. The point stays, as it tells a real option from a whole one.
std::string withoutExponent(llvm::StringRef value) {
  double real = 0;
  if (!value.contains('.') || !llvm::to_float(value, real))
    return value.str();
  const std::string text = formatNumber(real, 7);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

PassDescription describe(llvm::StringRef name) {
  mlir::OpPassManager holder;
  if (failed(mlir::parsePassPipeline(name, holder, llvm::nulls())))
    throw std::logic_error("a registered pass cannot be created");
  mlir::Pass &pass = *holder.begin();
  PassDescription description{name.str(), pass.getDescription().str(), {}};

  std::string printed;
  llvm::raw_string_ostream stream(printed);
  pass.printAsTextualPipeline(stream);
  llvm::SmallVector<llvm::StringRef> defaults;
  llvm::StringRef(printed).split('{').second.drop_back(printed.ends_with('}')).split(defaults, ' ');
  // A pass does not hand out its options, but one more of them knows the set that it joined.
  const mlir::Pass::Option<bool> probe(pass, "probe");
  for (const auto &[optionName, option] : (*probe.Subs.begin())->OptionsMap) {
    if (option == &probe)
      continue;
    PassOption &entry = description.options.emplace_back(
        PassOption{optionName.str(), option->HelpStr.str(), "",
                   option->getValueExpectedFlag() == llvm::cl::ValueOptional});
    for (llvm::StringRef assignment : defaults)
      if (assignment.consume_front(entry.name + "=") && assignment != "{}")
        entry.defaultValue = withoutExponent(assignment);
  }
  std::ranges::sort(description.options, {}, &PassOption::name);
  return description;
}

std::string quoted(const std::string &value) {
  if (value.find_first_of(" \t\n{}()\"'") == std::string::npos)
    return value;
  for (const char quote : {'"', '\''})
    if (value.find(quote) == std::string::npos)
      return quote + value + quote;
  fail("an option's value cannot hold both kinds of quotes: {0}", printable(value));
}

} // namespace

const std::vector<PassDescription> &passCatalog() {
  static const std::vector<PassDescription> catalog = [] {
    passes::registerPasses();
    std::vector<PassDescription> descriptions;
    llvm::transform(passes::passNames(), std::back_inserter(descriptions), describe);
    return descriptions;
  }();
  return catalog;
}

std::string pipelineFor(const std::string &pass, const OptionValues &options) {
  std::vector<std::string> assignments;
  for (const auto &[name, value] : options)
    if (!value.empty())
      assignments.push_back(name + "=" + quoted(value));
  return assignments.empty() ? pass : pass + "{" + llvm::join(assignments, " ") + "}";
}

std::string pipelineFor(const PassDescription &pass, const std::vector<std::string> &values) {
  OptionValues changed;
  for (const auto [option, value] : llvm::zip_equal(pass.options, values))
    if (value != option.defaultValue)
      changed.emplace_back(option.name, value);
  return pipelineFor(pass.name, changed);
}

} // namespace quantlens::session
