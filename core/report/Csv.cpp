#include "core/report/Wording.h"

#include "core/report/Spreadsheet.h"
#include "core/support/Text.h"

#include <llvm/Support/raw_ostream.h>

namespace quantlens::report {
using namespace snapshot;

namespace {

struct Row {
  std::string_view kind;
  std::string name;
  std::string op;
  std::optional<ErrorFigures> local;
  ErrorFigures accumulated;
  std::optional<quant::Range> range;
  std::optional<double> clippedShare;
  std::optional<double> weightsSqnrDb;
};

void writeTextCell(llvm::StringRef text, llvm::raw_ostream &out) {
  out << ',' << quotedCell(asTextCell(text));
}

void write(const Row &row, bool isFromRandomInputs, llvm::raw_ostream &out) {
  const auto number = [&](std::optional<double> value) {
    out << ',' << (value ? formatNumber(*value, 7) : "");
  };
  out << row.kind;
  writeTextCell(row.name, out);
  writeTextCell(row.op, out);
  for (const std::optional<ErrorFigures> &figures : {row.local, std::optional(row.accumulated)}) {
    if (!figures) {
      out << ",,,,,";
      continue;
    }
    for (const std::optional<double> value : std::initializer_list<std::optional<double>>{
             figures->sqnrDb, figures->rmse, figures->rmseInSteps, figures->cosine,
             figures->largest})
      number(value);
  }
  number(row.range ? std::optional(row.range->min) : std::nullopt);
  number(row.range ? std::optional(row.range->max) : std::nullopt);
  number(row.clippedShare);
  number(row.weightsSqnrDb);
  out << (isFromRandomInputs ? ",random" : ",samples") << "\r\n";
}

} // namespace

void writeCsv(const ComparisonReport &report, llvm::raw_ostream &out) {
  const Comparison &comparison = report.comparison;
  out << "kind,name,op";
  for (const char *prefix : {"local_", "accumulated_"})
    for (const char *figure : {"sqnr_db", "rmse", "rmse_steps", "cosine", "max_error"})
      out << ',' << prefix << figure;
  out << ",min,max,clipped_share,weights_sqnr_db,inputs\r\n";

  const auto add = [&](const Row &row) { write(row, comparison.isFromRandomInputs, out); };
  for (const LayerError &layer : comparison.layers) {
    const WeightError *weights = weightsOf(layer);
    add({"layer", layer.name, layer.op, layer.local, layer.accumulated, layer.range,
         layer.clippedShare, weights ? std::optional(weights->figures.sqnrDb) : std::nullopt});
    for (const SliceError &slice : layer.slices)
      add({"slice", slice.name, layer.op, slice.local, slice.accumulated, slice.range});
  }
  for (const OutputError &output : comparison.outputs)
    add({"output", output.name, "OUTPUT", std::nullopt, output.accumulated});
}

} // namespace quantlens::report
