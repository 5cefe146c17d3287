#include "core/snapshot/Targets.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/VersionTuple.h>

#include <array>

namespace quantlens::snapshot {
using enum Target::Kind;

std::string_view nameOf(Severity severity) {
  constexpr std::array names = {"error", "warning", "note"};
  return names[static_cast<size_t>(severity)];
}

std::string nameOf(const Target &target) {
  constexpr std::array names = {"none", "tflite", "micro", "accelerator"};
  return names[static_cast<size_t>(target.kind)] +
         (target.version.empty() ? "" : ":" + target.version);
}

std::string titleOf(const Target &target) {
  constexpr std::array titles = {"No target", "TensorFlow Lite", "TensorFlow Lite Micro",
                                 "Integer-only accelerator"};
  return titles[static_cast<size_t>(target.kind)] +
         (target.version.empty() ? "" : " " + target.version);
}

Target parseTarget(std::string_view name) {
  const std::string lowered = llvm::StringRef(name).trim().lower();
  llvm::StringRef rest = lowered;
  if (rest.empty() || rest == "none")
    return {};
  if (llvm::is_contained({"micro", "tflm", "tflite-micro"}, rest))
    return {TfliteMicro};
  if (rest == "accelerator")
    return {IntegerAccelerator};
  if (rest == "tflite")
    return {Tflite};
  if (rest.consume_front("tflite"))
    rest = rest.ltrim(":-@= ");
  if (llvm::VersionTuple release; !release.tryParse(rest) && release.getMinor())
    return {Tflite, release.getAsString()};
  fail("there is no target '{0}'; use tflite, tflite:VERSION (such as tflite:2.13), micro or "
       "accelerator",
       printable(name));
}

std::vector<Target> commonTargets() {
  return {{},
          {Tflite},
          {Tflite, "2.19"},
          {Tflite, "2.16"},
          {Tflite, "2.13"},
          {Tflite, "2.9"},
          {Tflite, "2.4"},
          {TfliteMicro},
          {IntegerAccelerator}};
}

size_t countOf(const Findings &findings, Severity severity) {
  size_t count = 0;
  for (const Finding &finding : findings.found)
    count += finding.severity == severity ? finding.places.size() : 0;
  return count;
}

} // namespace quantlens::snapshot
