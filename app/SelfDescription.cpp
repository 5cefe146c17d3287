#include "app/SelfDescription.h"

#include "core/checks/Catalog.h"
#include "core/session/PassCatalog.h"
#include "core/support/Error.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/JSON.h>

namespace quantlens::app {
namespace {
namespace json = llvm::json;

json::Object describe(const CLI::Option &option) {
  json::Array names;
  for (const std::string &name : option.get_snames())
    names.push_back("-" + name);
  for (const std::string &name : option.get_lnames())
    names.push_back("--" + name);
  if (option.get_positional())
    names.push_back(option.get_name(/*positional=*/true));
  return json::Object{{"names", std::move(names)},
                      {"summary", option.get_description()},
                      {"type", option.get_expected_max() > 0 ? option.get_type_name() : ""},
                      {"default", option.get_default_str()},
                      {"is_required", option.get_required()},
                      {"needs_value", option.get_expected_min() > 0}};
}

json::Object describe(const CLI::App &parser) {
  json::Array options;
  for (const CLI::Option *option : parser.get_options())
    if (!option->get_group().empty())
      options.push_back(describe(*option));
  json::Array commands;
  for (const CLI::App *command : parser.get_subcommands(/*filter=*/nullptr))
    commands.push_back(describe(*command));
  return json::Object{{"name", parser.get_name()},
                      {"summary", parser.get_description()},
                      {"details", parser.get_footer()},
                      {"options", std::move(options)},
                      {"commands", std::move(commands)}};
}

json::Array describePasses() {
  json::Array passes;
  for (const session::PassDescription &pass : session::passCatalog()) {
    json::Array options;
    for (const session::PassOption &option : pass.options)
      options.push_back(json::Object{{"name", option.name},
                                     {"summary", option.description},
                                     {"default", option.defaultValue}});
    passes.push_back(json::Object{
        {"name", pass.name}, {"summary", pass.summary}, {"options", std::move(options)}});
  }
  return passes;
}

const char *nameOf(checks::Concern concern) {
  switch (concern) {
  case checks::Concern::Runtime: return "runtime";
  case checks::Concern::Accuracy: return "accuracy";
  case checks::Concern::Portability: return "portability";
  case checks::Concern::Samples: return "samples";
  }
  llvm_unreachable("every concern has a name");
}

json::Array describeChecks() {
  json::Array descriptions;
  for (const checks::CheckDescription &check : checks::catalog())
    descriptions.push_back(json::Object{{"id", std::string(check.id)},
                                        {"concern", nameOf(check.concern)},
                                        {"fires_when", std::string(check.firesWhen)},
                                        {"fix", std::string(check.fix)}});
  return descriptions;
}

} // namespace

void addSelfDescription(CLI::App &parser) {
  parser.set_version_flag("--version", QUANTLENS_VERSION);
  const auto printAndExit = [&parser] {
    const json::Value description = json::Object{{"version", QUANTLENS_VERSION},
                                                 {"program", describe(std::as_const(parser))},
                                                 {"passes", describePasses()},
                                                 {"checks", describeChecks()}};
    throw CLI::CallForVersion(formatted("{0}", description), EXIT_SUCCESS);
  };
  parser.add_flag_callback("--describe", printAndExit)->group("");
}

} // namespace quantlens::app
