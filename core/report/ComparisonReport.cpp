#include "core/report/ComparisonReport.h"

#include "core/support/Error.h"
#include "core/support/File.h"

namespace quantlens::report {

static auto writerFor(const std::filesystem::path &path) {
  const std::string extension = lowerCaseExtension(path);
  if (extension != ".html" && extension != ".csv" && extension != ".json")
    fail("{0}: the name must end in .html, .csv or .json", path.string());
  return extension == ".html" ? writeHtml : extension == ".csv" ? writeCsv : writeJson;
}

void checkReportName(const std::filesystem::path &path) {
  writerFor(path);
}

void writeReport(const ComparisonReport &report, const std::filesystem::path &path) {
  const auto write = writerFor(path);
  writeFileAtomically(path, [&](llvm::raw_ostream &out) { write(report, out); });
}

} // namespace quantlens::report
