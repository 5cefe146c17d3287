// The error's tables, plots and text, on figures that no small model gives.

#include "ui/Strings.h"
#include "ui/models/ErrorTables.h"
#include "ui/panels/ErrorText.h"
#include "ui/plots/ChannelPlot.h"
#include "ui/plots/CostPlot.h"
#include "ui/plots/DepthPlot.h"
#include "ui/plots/HistogramPlot.h"

#include <QTextDocument>
#include <QtTest/qtestmouse.h>

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace quantlens::ui {
namespace {

using namespace snapshot;
using ::testing::HasSubstr;

std::shared_ptr<const drawing::ErrorMap> mapOf(std::vector<LayerError> layers) {
  return std::make_shared<drawing::ErrorMap>(
      std::make_shared<Comparison>(Comparison{.layers = std::move(layers)}));
}

LayerError layerOfBits(int bits) {
  const Histogram histogram{{-4, 4}, {0.1, 0.4, 0.4, 0.1}};
  return {.params = quant::Params{quant::Storage::of(bits, true), {std::ldexp(4, -bits)}, {0}},
          .referenceHistogram = histogram,
          .quantizedHistogram = histogram};
}

TEST(ErrorViews, FiftyThousandLayersSortAndPaintAtOnce) {
  std::mt19937 random(1);
  std::vector<LayerError> layers(50000);
  for (int at = 0; at < std::ssize(layers); ++at)
    layers[at] = {.node = static_cast<NodeId>(at + 1),
                  .name = std::to_string(random()),
                  .depth = at,
                  .local = ErrorFigures{static_cast<double>(10 + random() % 40)},
                  .accumulated = {static_cast<double>(random() % 40)}};
  layers[777].local->sqnrDb = -5;
  const auto errors = mapOf(std::move(layers));
  LayerTable table;
  NodeId chosen = 0;
  DepthPlot plot([&](NodeId node) { chosen = node; });
  plot.resize(800, 200);

  const std::clock_t start = std::clock();
  table.setErrors(errors);
  for (int column = table.columnCount(); column-- > 1;)
    table.sort(column, Qt::AscendingOrder);
  plot.setErrors(errors);
  plot.grab();
  QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.toScreen(777, -5).toPoint());
  EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC);
  EXPECT_EQ(table.nodeAt(0), 778U);
  EXPECT_EQ(chosen, 778U);
}

TEST(ErrorViews, RowsWithoutAFigureComeLastInEitherOrder) {
  LayerTable table;
  table.setErrors(mapOf({{.node = 1},
                         {.node = 2, .local = ErrorFigures{NAN}},
                         {.node = 3, .local = ErrorFigures{30}},
                         {.node = 4, .local = ErrorFigures{9}}}));
  table.sort(ErrorTable::sqnrColumn, Qt::AscendingOrder);
  EXPECT_EQ(std::pair(table.nodeAt(0), table.nodeAt(1)), std::pair(4U, 3U));
  table.sort(ErrorTable::sqnrColumn, Qt::DescendingOrder);
  EXPECT_EQ(std::pair(table.nodeAt(0), table.nodeAt(1)), std::pair(3U, 4U));
}

TEST(ErrorViews, ARangeKeepsZeroAndIsSymmetricAtSixteenBits) {
  std::optional<quant::Range> dragged;
  HistogramPlot plot([&](quant::Range range) { dragged = range; });
  plot.resize(500, 150);
  const auto drag = [&](int bits, double from, double to) {
    dragged.reset();
    plot.setLayer(layerOfBits(bits));
    QTest::mousePress(&plot, Qt::LeftButton, {}, plot.toScreen(from, -1).toPoint());
    QTest::mouseMove(&plot, plot.toScreen(to, -1).toPoint());
    QTest::mouseRelease(&plot, Qt::LeftButton, {}, plot.toScreen(to, -1).toPoint());
    return dragged;
  };
  EXPECT_FALSE(drag(8, 2, 2));
  EXPECT_FALSE(drag(8, 0.5, 1));
  EXPECT_EQ(drag(8, 2, -1), (quant::Range{-2, 0}));
  EXPECT_NEAR(drag(8, -2, -3).value().min, -3, 0.05);
  EXPECT_NEAR(drag(16, 2, 1).value().min, -1, 0.05);
}

TEST(ErrorViews, PlotsPlaceEmptyAndEndlessRangesInsideThemselves) {
  for (const quant::Range range :
       {quant::Range{0, 0}, {5, 5}, {-INFINITY, INFINITY}, {NAN, NAN}, {1e38, 1e38 + 1e24}}) {
    HistogramPlot histogram([](quant::Range) {});
    histogram.setLayer({.params = quant::Params{}, .referenceHistogram = {range, {1}}});
    ChannelPlot channels("Channels");
    channels.setChannels({{range, NAN}}, range);
    CostPlot cost;
    cost.setCurve({{1, range.min}, {0, range.max}}, std::nullopt);
    for (Plot *plot : std::initializer_list<Plot *>{&histogram, &channels, &cost}) {
      plot->grab();
      EXPECT_TRUE(QRectF(plot->rect()).contains(plot->toScreen(range.min, range.max)));
    }
  }
}

TEST(ErrorViews, AModelsNamesStayText) {
  const std::string name = "<img src=a>&";
  const LayerError layer{.name = name, .op = name, .slices = {{.name = name}}};
  for (const std::string &html :
       {aboutLayer(layer, {}), aboutLayers({&layer}, {}),
        aboutUnmeasured({.id = 1}, {.leftOut = {{.node = 1, .reason = name}}})}) {
    QTextDocument page;
    page.setHtml(toQt(html));
    EXPECT_THAT(page.toPlainText().toStdString(), HasSubstr(name));
    EXPECT_THAT(html, ::testing::Not(HasSubstr("<img")));
  }
}

} // namespace
} // namespace quantlens::ui
