#pragma once

#include "core/report/ComparisonReport.h"

/// Inline SVG, styled by the classes of the HTML report.
namespace quantlens::report {

/// Each layer's local and accumulated SQNR, in graph order.
void writeErrorPlot(const snapshot::Comparison &comparison, llvm::raw_ostream &out);
/// Both histograms on a logarithmic axis, and the range that the layer can store.
void writeHistogramPlot(const snapshot::LayerError &layer, llvm::raw_ostream &out);
/// The range of each channel, against the same.
void writeChannelPlot(const snapshot::LayerError &layer, llvm::raw_ostream &out);

std::string escaped(std::string_view text);
/// "#rrggbb".
std::string cssColour(uint32_t colour);

} // namespace quantlens::report
