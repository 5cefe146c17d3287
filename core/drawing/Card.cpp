#include "core/drawing/Card.h"

#include "core/drawing/Heat.h"
#include "core/drawing/Labels.h"
#include "core/drawing/Marks.h"
#include "core/snapshot/Describe.h"
#include "core/support/Text.h"

#include <algorithm>
#include <cmath>

namespace quantlens::drawing {

using namespace snapshot;

namespace {

constexpr Font titleFont{12, true};
constexpr Font pillFont{10, true};
constexpr Font detailFont = Card::detailFont;

constexpr double headerHeight = 26;
constexpr double pillHeight = 20;
constexpr double rowHeight = 16;
constexpr double rowMargin = 3;
constexpr double captionHeight = 16;
constexpr double captionIndent = 6;
constexpr double padding = 10;
constexpr double wordGap = 7;
constexpr double radius = 6;
constexpr double narrowestPill = 96;
constexpr double widestTitle = 320;
constexpr double widestName = 280;
constexpr double widestDetail = 150;
constexpr double signWidth = 12;
/// By how much the card behind a folded group stands out.
constexpr double stackOffset = 4;
constexpr double smallestZoomForScales = 0.7;
constexpr size_t mostRows = 6;

std::string detail(std::string_view text) {
  return elided(text, detailFont, widestDetail);
}

/// With the gap that follows it, if there is any text.
double spaceFor(std::string_view text, Font font = detailFont) {
  return text.empty() ? 0 : textWidth(text, font) + wordGap;
}

bool isHeldInside(const Graph &graph, const Tensor &tensor) {
  return tensor.producer == none || isDrawnInside(graph, graph.nodes[tensor.producer]);
}

/// "= -1, 256" for a few plain numbers, else the shape. A quantized constant's stored integers
/// would mislead.
std::string contentOf(const Graph &graph, const Tensor &tensor) {
  if (tensor.constant != none && !graph.tensors[tensor.constant].params)
    for (const Property &property : graph.tensors[tensor.constant].properties)
      if (property.name == "values" && !property.value.empty())
        return "= " + property.value;
  // By itself, a length would read like a value.
  if (tensor.shape && tensor.shape->size() == 1 && tensor.shape->front() >= 0)
    return formatCount(tensor.shape->front(), "value");
  return describeShape(tensor);
}

/// At the right end of a line: the badge of a state if there is one, else the type.
void paintTypeOrState(Canvas &canvas, Point end, std::string_view type, Colour ink,
                      StateMap::State state) {
  if (state)
    paintBadge(canvas, {end.x - 7, end.y}, signOf(*state), colourOf(state));
  else
    canvas.label(end, type, detailFont, ink, Align::Right);
}

Card::Row constantRow(const Graph &graph, const Port &port) {
  const Tensor *tensor = &graph.tensors[port.tensor];
  const Tensor *narrowest = tensor;
  Card::Row row{.role = port.role, .value = detail(contentOf(graph, *tensor))};
  if (row.role.empty())
    row.role = tensor->constant == none ? "variable" : "const";
  while (tensor->producer != none) {
    const Node &cast = graph.nodes[tensor->producer];
    row.casts = std::string(abbreviationOf(cast.kind)) + (row.casts.empty() ? "" : " ") + row.casts;
    if (cast.change != Change::None)
      row.castChange = cast.change;
    if (cast.inputs.empty() || cast.inputs.front().tensor == none)
      break;
    tensor = &graph.tensors[cast.inputs.front().tensor];
    if (isFloat(narrowest->type) &&
        (!isFloat(tensor->type) || bitWidthOf(tensor->type) < bitWidthOf(narrowest->type)))
      narrowest = tensor;
  }
  row.casts = detail(row.casts);
  row.type = nameOf(narrowest->type);
  row.precision = narrowest->precision;
  return row;
}

std::vector<Card::Row> rowsOf(const Snapshot &snapshot, const Graph &graph, const Node &node,
                              const StateMap *states) {
  std::vector<Card::Row> rows;
  for (Index operand = 0; operand < std::ssize(node.inputs); ++operand) {
    const Port &port = node.inputs[operand];
    if (port.tensor == none || !isHeldInside(graph, graph.tensors[port.tensor]))
      continue;
    rows.push_back(constantRow(graph, port));
    if (states)
      rows.back().state = states->ofPort(node.id, operand, /*isResult=*/false);
  }
  for (const Index callee : node.callees)
    rows.push_back({.role = "calls", .value = detail(titleOfGraph(snapshot, callee))});
  if (rows.size() > mostRows) {
    const size_t hidden = rows.size() - (mostRows - 1);
    rows.resize(mostRows - 1);
    rows.push_back({.role = "and", .value = std::to_string(hidden) + " more"});
  }
  return rows;
}

/// Null if there is no result, or several that matter.
const Tensor *onlyResultOf(const Graph &graph, const std::vector<Index> &results) {
  // Many of TensorFlow's ops have side results that nothing reads.
  const auto isRead = [&](Index output) { return !graph.tensors[output].consumers.empty(); };
  if (!results.empty() && std::none_of(results.begin() + 1, results.end(), isRead))
    return &graph.tensors[results.front()];
  return nullptr;
}

/// Empty unless the tensor has one scale.
std::string scaleOf(const Tensor &tensor) {
  const bool hasOne = tensor.params && !tensor.params->axis && !tensor.params->scales.empty();
  return hasOne ? "scale " + formatNumber(tensor.params->scales.front(), 3) : "";
}

/// What a cast turns its operand into.
std::string castSummary(const Node &node, const Tensor &result) {
  if (node.kind == NodeKind::Range)
    return result.range ? describe(*result.range) : "";
  std::string summary(nameOf(result.type));
  if (const std::string scale = scaleOf(result); !scale.empty())
    summary += ", " + scale;
  return summary;
}

} // namespace

bool isPill(const Node &node) {
  return isCast(node.kind) || node.kind == NodeKind::Range;
}

std::string_view abbreviationOf(NodeKind kind) {
  switch (kind) {
  case NodeKind::Quantize: return "Q";
  case NodeKind::Dequantize: return "DQ";
  case NodeKind::Requantize: return "RQ";
  default: return "range";
  }
}

bool isDrawnInside(const Graph &graph, const Node &node) {
  return node.castsConstant && !node.outputs.empty() &&
         !graph.tensors[node.outputs.front()].consumers.empty();
}

Card::Card(const Snapshot &snapshot, const Graph &graph, const Node &node, const StateMap *states)
    : isPill_(isPill(node)),
      isTerminal_(node.kind == NodeKind::Input || node.kind == NodeKind::Output),
      state_(states ? states->ofNode(node.id) : std::nullopt) {
  colour_ = states ? colourOf(state_) : colourOf(node.precision);
  if (isPill_) {
    title_ = abbreviationOf(node.kind);
    if (!node.outputs.empty()) {
      const Tensor &result = graph.tensors[node.outputs.front()];
      subtitle_ = castSummary(node, result);
      if (!states)
        colour_ = colourOf(node.kind == NodeKind::Range ? Precision::Other : result.precision);
    }
    return;
  }
  title_ = elided(node.type, titleFont, widestTitle);
  if (isTerminal_)
    subtitle_ = elided(node.name, detailFont, widestName);
  else if (!node.activation.empty())
    subtitle_ = detail("+ " + node.activation);
  if (node.precision != Precision::Other)
    type_ = nameOf(node.precision);
  else if (!node.outputs.empty())
    type_ = nameOf(graph.tensors[node.outputs.front()].type);
  else if (isTerminal_)
    type_ = nameOf(graph.tensors[node.inputs.front().tensor].type);
  rows_ = rowsOf(snapshot, graph, node, states);
  setResults(graph, node.outputs);
}

Card::Card(const Graph &graph, std::string_view title, size_t opCount, Precision precision,
           std::vector<Row> rows, const std::vector<Index> &results)
    : isGroup_(true), colour_(colourOf(precision)), title_(elided(title, titleFont, widestTitle)),
      type_(formatCount(opCount, "op")), rows_(std::move(rows)) {
  setResults(graph, results);
}

void Card::setResults(const Graph &graph, const std::vector<Index> &results) {
  if (const Tensor *result = onlyResultOf(graph, results)) {
    caption_ = detail(describeShape(*result));
    if (!isFloat(result->type))
      scale_ = scaleOf(*result);
  } else if (!results.empty()) {
    caption_ = formatCount(results.size(), "tensor");
  }
}

void Card::setState(StateMap::State state) {
  state_ = state;
  colour_ = colourOf(state);
}

void Card::setHeat(Colour heat) {
  heat_ = heat;
  colour_ = inkOf(heat);
}

double Card::roleColumnWidth() const {
  double width = 0;
  for (const Row &row : rows_)
    width = std::max(width, spaceFor(row.role));
  return width;
}

Size Card::size() const {
  // Rounded up, so that cards which differ by a digit have one width, and their pieces one layout.
  const auto padded = [](double width) { return std::ceil((width + 2 * padding) / 16) * 16; };
  if (isPill_)
    return {std::max(narrowestPill,
                     padded(spaceFor(title_, pillFont) + textWidth(subtitle_, detailFont))),
            pillHeight};
  double width = spaceFor(title_, titleFont) + spaceFor(subtitle_) + spaceFor(type_) - wordGap +
                 (isGroup_ ? signWidth + wordGap : 0);
  const double roles = roleColumnWidth();
  for (const Row &row : rows_)
    width = std::max(width, roles + spaceFor(row.value) + spaceFor(row.casts) +
                                (row.casts.empty() ? 0 : wordGap) + spaceFor(row.type));
  const double body = static_cast<double>(rows_.size()) * rowHeight + 2 * rowMargin;
  return {padded(width), headerHeight + (rows_.empty() ? 0 : body)};
}

Size Card::footprint() const {
  const Size card = size();
  const double stack = isGroup_ ? stackOffset : 0;
  if (caption_.empty())
    return {card.width + 2 * stack, card.height + stack};
  // All scales get the same room, so that their digits make no difference to the layout.
  const double scaleWidth = scale_.empty() ? 0 : textWidth("scale 0.000000", detailFont);
  const double captionWidth =
      std::ceil((captionIndent + std::max(scaleWidth, textWidth(caption_, detailFont))) / 8) * 8;
  return {std::max(card.width + 2 * stack, 2 * captionWidth), card.height + stack + captionHeight};
}

void Card::paint(Canvas &canvas, const Rect &rect, double zoom) const {
  const double stack = isGroup_ ? stackOffset : 0;
  if (isGroup_)
    canvas.box({rect.left + stack, rect.top + stack, rect.right + stack, rect.bottom + stack},
               {palette::paper, tint(colour_, 0.6), radius});
  if (zoom < smallestZoomForText) {
    paintFromAfar(canvas, rect, zoom);
    return;
  }
  if (isPill_) {
    paintPill(canvas, rect);
    return;
  }
  const double corner = isTerminal_ ? headerHeight / 2 : radius;
  const Rect header{rect.left, rect.top, rect.right, rect.top + headerHeight};
  const Colour headerFill =
      heat_.value_or(isTerminal_ ? inkOf(colour_) : tint(colour_, state_ ? 0.3 : 0.18));
  if (rows_.empty()) {
    canvas.box(rect, {headerFill, colour_, corner, 1.2});
  } else {
    canvas.box(rect, {.fill = palette::paper, .radius = corner});
    canvas.box(header, {.fill = headerFill, .radius = corner});
    canvas.box({rect.left, header.centre().y, rect.right, header.bottom}, {.fill = headerFill});
    canvas.box(rect, {std::nullopt, colour_, corner, 1.2});
  }

  const auto ink = [&](Colour colour) {
    return heat_ ? textOn(*heat_) : isTerminal_ ? palette::paper : colour;
  };
  const Point start{rect.left + padding + (isGroup_ ? signWidth : 0), header.centre().y};
  if (isGroup_)
    paintFoldSign(canvas, {rect.left + padding + 2, start.y}, /*isFolded=*/true,
                  ink(palette::text));
  canvas.label(start, title_, titleFont, ink(palette::text));
  canvas.label({start.x + spaceFor(title_, titleFont), start.y}, subtitle_, detailFont,
               ink(palette::text));
  paintTypeOrState(canvas, {rect.right - padding, start.y}, type_, ink(inkOf(colour_)), state_);
  double top = header.bottom + rowMargin;
  for (const Row &row : rows_) {
    paintRow(canvas, row, {rect.left + padding, top, rect.right - padding, top + rowHeight});
    top += rowHeight;
  }
  const Point edge{rect.centre().x, rect.bottom + stack + captionHeight / 2 + 2};
  canvas.label({edge.x + captionIndent, edge.y}, caption_, detailFont, palette::faintText);
  if (zoom >= smallestZoomForScales && !scale_.empty())
    canvas.label({edge.x - captionIndent, edge.y}, scale_, detailFont, palette::faintText,
                 Align::Right);
}

void Card::paintFromAfar(Canvas &canvas, const Rect &rect, double zoom) const {
  constexpr double smallestLegible = 4.5;
  const double corner = isPill_ || isTerminal_ ? pillHeight / 2 : radius;
  const Colour fill =
      heat_.value_or(isTerminal_ ? inkOf(colour_) : tint(colour_, isPill_ ? 0.1 : 0.3));
  canvas.box(rect, {fill, colour_, corner, 0.8 / zoom});
  const double fitting = (rect.width() - padding) / textWidth(title_, {1, false});
  const Font font{static_cast<int>(std::min({fitting, 0.8 * rect.height(), 22.0})), false};
  if (font.pixels * zoom >= smallestLegible)
    canvas.label(rect.centre(), title_, font, isTerminal_ && !heat_ ? palette::paper : textOn(fill),
                 Align::Centre);
}

void Card::paintPill(Canvas &canvas, const Rect &rect) const {
  const Colour fill = heat_.value_or(palette::paper);
  canvas.box(rect, {fill, colour_, pillHeight / 2, 1.2});

  const double titleSpace = spaceFor(title_, pillFont);
  const Point start{rect.centre().x - (titleSpace + textWidth(subtitle_, detailFont)) / 2,
                    rect.centre().y};
  canvas.label(start, title_, pillFont, heat_ ? textOn(fill) : inkOf(colour_));
  canvas.label({start.x + titleSpace, start.y}, subtitle_, detailFont, textOn(fill));
}

void Card::paintRow(Canvas &canvas, const Row &row, const Rect &rect) const {
  const double y = rect.centre().y;
  canvas.label({rect.left, y}, row.role, detailFont, palette::faintText);
  canvas.label({rect.left + roleColumnWidth(), y}, row.value, detailFont, palette::text);
  paintTypeOrState(canvas, {rect.right, y}, row.type, inkOf(colourOf(row.precision)), row.state);
  if (row.casts.empty())
    return;
  const double right = rect.right - spaceFor(row.type) + 2;
  const Rect mark{right - spaceFor(row.casts), rect.top + 1.5, right, rect.bottom - 1.5};
  BoxStyle style{.fill = palette::chain, .radius = 4};
  if (row.castChange != Change::None)
    style.outline = colourOf(row.castChange);
  canvas.box(mark, style);
  canvas.label(mark.centre(), row.casts, {9, false}, palette::text, Align::Centre);
}

} // namespace quantlens::drawing
