#pragma once

#include "core/snapshot/Findings.h"

#include <string_view>

/// The words for findings and targets, shared by the window and the command line.
namespace quantlens::snapshot {

/// "error", "warning", "note".
std::string_view nameOf(Severity severity);
/// As `parseTarget` reads it: "none", "tflite", "tflite:2.13", "micro", "accelerator".
std::string nameOf(const Target &target);
/// For people: "TensorFlow Lite 2.13".
std::string titleOf(const Target &target);
/// Throws an Error that lists the choices.
Target parseTarget(std::string_view name);
/// For a menu. The first is no target.
std::vector<Target> commonTargets();

/// A merged finding counts once for each of its places.
size_t countOf(const Findings &findings, Severity severity);

} // namespace quantlens::snapshot
