#pragma once

namespace CLI {
class App;
} // namespace CLI

namespace quantlens::app {

/// Adds `--version`, and the hidden `--describe`. That prints the program's commands and options,
/// the passes and the checks as JSON, from which tools/reference/ writes the man pages, the shell
/// completion and the manual's tables.
void addSelfDescription(CLI::App &parser);

} // namespace quantlens::app
