#include "core/report/Plots.h"

#include "core/drawing/Heat.h"
#include "core/drawing/Ticks.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace quantlens::report {
using namespace snapshot;

namespace {

/// Better than this is drawn at the top edge.
constexpr double highestShownDb = 60;
constexpr double lowestShownDb = -20;
constexpr double rarestShownShare = 1e-7;

/// Axes with their grid; the marks are written while it lives.
class Plot {
public:
  struct Axis {
    quant::Range range;
    std::string title;
    double leastStep = 0;
    /// Ticks are exponents of ten.
    bool isLogarithmic = false;
  };

  Plot(llvm::raw_ostream &out, double width, const Axis &across, const Axis &up)
      : out_(out), width_(width), across_(padded(across.range)), up_(padded(up.range)) {
    out << formatted(R"(<svg viewBox="0 0 {0:F0} {1:F0}" role="img">)", width, height);
    for (const double tick : drawing::ticksBetween(up_.min, up_.max, 6, up.leastStep))
      out << formatted(R"(<path class="grid" d="M{0:F1} {2:F1}H{1:F1}"/>)"
                       R"(<text x="{3:F1}" y="{4:F1}" text-anchor="end">{5}</text>)",
                       left, width - right, y(tick), left - 6, y(tick) + 4,
                       formatNumber(up.isLogarithmic ? std::pow(10, tick) : tick, 4));
    for (const double tick : drawing::ticksBetween(across_.min, across_.max, 7, across.leastStep))
      label(x(tick), height - bottom + 16, "middle", formatNumber(tick, 4));
    label((left + width - right) / 2, height - 4, "middle", across.title);
    label(left, top - 9, "start", up.title);
  }
  ~Plot() { out_ << "</svg>"; }

  double x(double value) const { return std::lerp(left, width_ - right, shareOf(value, across_)); }
  double y(double value) const { return std::lerp(height - bottom, top, shareOf(value, up_)); }
  std::string point(double across, double up) const {
    return formatted("{0:F1} {1:F1}", x(across), y(up));
  }
  void path(const char *style, const std::string &moves) {
    out_ << formatted(R"(<path class="{0}" d="{1}"/>)", style, moves);
  }

private:
  static constexpr double height = 250;
  static constexpr double left = 56;
  static constexpr double right = 16;
  static constexpr double top = 26;
  static constexpr double bottom = 38;

  static quant::Range padded(quant::Range range) {
    const double margin = range.max > range.min ? (range.max - range.min) / 50 : 1;
    return {range.min - margin, range.max + margin};
  }
  static double shareOf(double value, quant::Range range) {
    return std::clamp((value - range.min) / (range.max - range.min), 0.0, 1.0);
  }
  void label(double x, double y, const char *anchor, const std::string &text) {
    out_ << formatted(R"(<text x="{0:F1}" y="{1:F1}" text-anchor="{2}">{3}</text>)", x, y, anchor,
                      text);
  }

  llvm::raw_ostream &out_;
  double width_;
  quant::Range across_;
  quant::Range up_;
};

std::vector<double> limitsOf(const LayerError &layer) {
  if (!layer.accumulated.rmseInSteps)
    return {};
  return {layer.params->range().min, layer.params->range().max};
}

std::string outlineOf(const Histogram &histogram, const Plot &plot) {
  const double floor = std::log10(rarestShownShare);
  const auto edge = [&](size_t bin) {
    return std::lerp(histogram.range.min, histogram.range.max,
                     static_cast<double>(bin) / static_cast<double>(histogram.shares.size()));
  };
  std::string moves = "M" + plot.point(edge(0), floor);
  for (const auto [bin, share] : llvm::enumerate(histogram.shares))
    moves += formatted("V{0:F1}H{1:F1}", plot.y(std::log10(std::max(share, rarestShownShare))),
                       plot.x(edge(bin + 1)));
  return moves + formatted("V{0:F1}", plot.y(floor));
}

} // namespace

void writeErrorPlot(const Comparison &comparison, llvm::raw_ostream &out) {
  const std::vector<LayerError> &layers = comparison.layers;
  double lowest = 0;
  for (const LayerError &layer : layers)
    lowest = std::min({lowest, layer.worstLocalSqnrDb(), layer.accumulated.sqnrDb});
  Plot plot(out, 1100, {{1, static_cast<double>(layers.size())}, "layer, in graph order", 1},
            {{std::max(lowest, lowestShownDb), highestShownDb},
             "SQNR in dB, higher is better. Dots: local. Line: accumulated."});
  std::string moves;
  for (const auto [index, layer] : llvm::enumerate(layers))
    moves += (index == 0 ? "M" : "L") +
             plot.point(static_cast<double>(index + 1), layer.accumulated.sqnrDb);
  plot.path("accumulated", moves);
  for (const auto [index, layer] : llvm::enumerate(layers))
    if (const double sqnrDb = layer.worstLocalSqnrDb(); layer.local)
      out << formatted(R"(<a href="#layer{0}"><circle cx="{1:F1}" cy="{2:F1}" r="4" fill="{3}">)"
                       "<title>{4} {5}: {6}</title></circle></a>",
                       index + 1, plot.x(static_cast<double>(index + 1)), plot.y(sqnrDb),
                       cssColour(drawing::heatOf(sqnrDb).light), escaped(layer.op),
                       escaped(layer.name), drawing::formatSqnr(sqnrDb));
}

void writeHistogramPlot(const LayerError &layer, llvm::raw_ostream &out) {
  const double floor = std::log10(rarestShownShare);
  Plot plot(out, 540, {layer.referenceHistogram.range, "value"},
            {{floor, 0}, "Share of values. Filled: float. Outline: quantized.", 1, true});
  plot.path("float", outlineOf(layer.referenceHistogram, plot));
  plot.path("quantized", outlineOf(layer.quantizedHistogram, plot));
  for (const double limit : limitsOf(layer))
    plot.path("limit", "M" + plot.point(limit, floor) + "L" + plot.point(limit, 0));
}

void writeChannelPlot(const LayerError &layer, llvm::raw_ostream &out) {
  const double end = static_cast<double>(layer.channels.size()) - 0.5;
  Plot plot(out, 540, {{-0.5, end}, "channel", 1},
            {layer.referenceHistogram.range, "Range of each channel in float."});
  std::string moves;
  for (const auto [index, channel] : llvm::enumerate(layer.channels)) {
    const auto middle = static_cast<double>(index);
    moves += formatted("M{0}H{1:F1}V{2:F1}H{3:F1}Z", plot.point(middle - 0.4, channel.range.min),
                       plot.x(middle + 0.4), plot.y(channel.range.max), plot.x(middle - 0.4));
  }
  plot.path("float", moves);
  for (const double limit : limitsOf(layer))
    plot.path("limit", "M" + plot.point(-0.5, limit) + "L" + plot.point(end, limit));
}

std::string escaped(std::string_view text) {
  std::string result;
  llvm::raw_string_ostream out(result);
  llvm::printHTMLEscaped(text, out);
  return result;
}

std::string cssColour(uint32_t colour) {
  return formatted("#{0:x-6}", colour);
}

} // namespace quantlens::report
