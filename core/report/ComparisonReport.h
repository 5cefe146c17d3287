#pragma once

#include "core/snapshot/Comparison.h"

#include <llvm/Support/raw_ostream.h>

#include <filesystem>

/// A comparison for people and for programs.
namespace quantlens::report {

struct ComparisonReport {
  const snapshot::Comparison &comparison;
  /// The files. `reference` is empty if it is the model itself, as opened or as its twin.
  std::filesystem::path model;
  std::filesystem::path reference;
  std::vector<std::string> sampleNotes;
  /// Empty unless the model has several.
  std::string signature;
};

/// The key that ComparisonReport::signature takes. `chosen` is empty for the first graph.
std::string signatureAmongSeveral(const snapshot::Snapshot &model, const std::string &chosen);

/// As .html, .csv or .json, by the extension. Throws an Error that names the file.
void writeReport(const ComparisonReport &report, const std::filesystem::path &path);
/// Throws now what `writeReport` would throw for the file's extension.
void checkReportName(const std::filesystem::path &path);

void writeJson(const ComparisonReport &report, llvm::raw_ostream &out);
/// A row for each layer, slice and output.
void writeCsv(const ComparisonReport &report, llvm::raw_ostream &out);
/// One page that needs no other file and runs no script.
void writeHtml(const ComparisonReport &report, llvm::raw_ostream &out);
/// The outputs and the `layerCount` worst layers.
void writeText(const ComparisonReport &report, size_t layerCount, llvm::raw_ostream &out);

} // namespace quantlens::report
