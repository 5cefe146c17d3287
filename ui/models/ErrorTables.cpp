#include "ui/models/ErrorTables.h"

#include "core/drawing/Heat.h"
#include "core/drawing/Labels.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::ui {

using namespace snapshot;
using drawing::labelOf;

namespace {

/// Both tables have these columns.
enum Column : uint8_t { Op, Sqnr, OtherSqnr, Rmse, Cosine, Largest, Extra, Name };

std::optional<double> figureIn(const ErrorFigures &figures, int column) {
  switch (column) {
  case Sqnr: return figures.sqnrDb;
  case Rmse: return figures.rmseInSteps;
  case Cosine: return figures.cosine;
  case Largest: return figures.largest;
  default: return std::nullopt;
  }
}

std::string textOf(double figure, int column) {
  switch (column) {
  case OtherSqnr: return drawing::formatSqnr(figure);
  case Rmse: return formatted("{0:F2}", figure);
  case Cosine: return formatted("{0:F5}", figure);
  case Extra: return drawing::formatShare(figure);
  default: return formatNumber(figure, 3);
  }
}

} // namespace

void ErrorTable::setErrors(std::shared_ptr<const drawing::ErrorMap> errors) {
  if (errors == errors_)
    return;
  reset([&] {
    errors_ = std::move(errors);
    entries_.clear();
    if (errors_)
      for (const LayerError &layer : errors_->comparison().layers)
        addEntries(layer, entries_);
    return entries_.size();
  });
}

LayerTable::LayerTable()
    : ErrorTable({"Op", "Local", "Accum.", "RMSE", "Cosine", "Max", "Clipped", "Tensor"}) {
  describeColumns(Sqnr, {"SQNR of the error that the op is to blame for, given clean inputs",
                         "SQNR of all error gathered from the inputs to here",
                         "The op's own error in quantization steps; rounding alone gives 0.29",
                         "Cosine similarity of the op's result, given clean inputs",
                         "The op's largest own error, as a real value",
                         "The share of float values outside the tensor's range"});
}

void LayerTable::addEntries(const LayerError &layer, std::vector<Entry> &entries) const {
  for (Index part = none; part < std::ssize(layer.slices); ++part)
    entries.push_back({&layer, part});
}

SortedTable::Key LayerTable::keyOf(size_t at, int column) const {
  const LayerError &layer = *entry(at).layer;
  const SliceError *slice = entry(at).part == none ? nullptr : &layer.slices[entry(at).part];
  switch (column) {
  case Op: return static_cast<double>(at);
  case OtherSqnr: return (slice ? slice->accumulated : layer.accumulated).sqnrDb;
  case Extra: return slice || !layer.params ? Key(std::monostate()) : layer.clippedShare;
  case Name: return std::string_view(slice ? slice->name : layer.name);
  default: break;
  }
  // As on the heat map, except that slices have rows of their own.
  if (column == Sqnr && layer.local && layer.slices.empty())
    return layer.worstLocalSqnrDb();
  const std::optional<ErrorFigures> local = slice ? slice->local : layer.local;
  const std::optional<double> figure = local ? figureIn(*local, column) : std::nullopt;
  return figure ? Key(*figure) : std::monostate();
}

NodeTable::Cell LayerTable::cell(int row, int column) const {
  const auto [layer, part] = entry(entryAt(row));
  if (column == Op && part != none)
    return {formatted("{0} [{1}:{2}]", labelOf(*layer), layer->slices[part].begin,
                      layer->slices[part].end)};
  if (column == Op)
    return {labelOf(*layer)};
  const Key key = keyOf(entryAt(row), column);
  if (column == Name)
    return {std::string(std::get<std::string_view>(key))};
  const double *figure = std::get_if<double>(&key);
  if (!figure)
    return {};
  return column == Sqnr ? heatCell(*figure) : Cell{textOf(*figure, column)};
}

WeightTable::WeightTable()
    : ErrorTable({"Op", "SQNR", "Worst channel", "RMSE", "Cosine", "Max", "Role", "Tensor"}) {
  describeColumns(Sqnr, {"The stored values against the float ones",
                         "The lowest SQNR of an output channel",
                         "In quantization steps; rounding alone gives 0.29", "Cosine similarity",
                         "The largest error, as a real value"});
}

void WeightTable::addEntries(const LayerError &layer, std::vector<Entry> &entries) const {
  for (Index part = 0; part < std::ssize(layer.weights); ++part)
    entries.push_back({&layer, part});
}

SortedTable::Key WeightTable::keyOf(size_t at, int column) const {
  const WeightError &weights = entry(at).layer->weights[entry(at).part];
  switch (column) {
  case Op: return static_cast<double>(at);
  case OtherSqnr:
    if (weights.channels.empty())
      return std::monostate();
    return std::ranges::min(weights.channels, {}, &ChannelError::sqnrDb).sqnrDb;
  case Extra: return std::string_view(weights.role);
  case Name: return std::string_view(weights.name);
  default: break;
  }
  const std::optional<double> figure = figureIn(weights.figures, column);
  return figure ? Key(*figure) : std::monostate();
}

NodeTable::Cell WeightTable::cell(int row, int column) const {
  if (column == Op)
    return {labelOf(*entry(entryAt(row)).layer)};
  const Key key = keyOf(entryAt(row), column);
  if (const auto *text = std::get_if<std::string_view>(&key))
    return {std::string(*text)};
  const double *figure = std::get_if<double>(&key);
  if (!figure)
    return {};
  return column == Sqnr ? heatCell(*figure) : Cell{textOf(*figure, column)};
}

} // namespace quantlens::ui
