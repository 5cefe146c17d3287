#pragma once

#include "core/drawing/Canvas.h"
#include "core/drawing/StateMap.h"

#include <string>
#include <vector>

namespace quantlens::drawing {

inline constexpr double smallestZoomForText = 0.55;

/// What is written on one node, how large that makes it, and how it is drawn.
class Card {
public:
  static constexpr Font detailFont{10, false};

  /// A constant, a variable or a called graph; in a folded group, its ops of one precision.
  struct Row {
    std::string role;
    std::string value;
    /// "Q DQ" for a constant that is quantized and dequantized on its way in.
    std::string casts;
    snapshot::Change castChange = snapshot::Change::None;
    /// The narrowest type that the values pass through.
    std::string type;
    snapshot::Precision precision = snapshot::Precision::Other;
    /// Shown in place of the type.
    StateMap::State state;
  };

  /// With `states` it is coloured by them. Its size is the same either way.
  Card(const snapshot::Snapshot &snapshot, const snapshot::Graph &graph, const snapshot::Node &node,
       const StateMap *states = nullptr);

  /// For a folded group, of whose tensors `results` are read outside it.
  Card(const snapshot::Graph &graph, std::string_view title, size_t opCount,
       snapshot::Precision precision, std::vector<Row> rows,
       const std::vector<snapshot::Index> &results);

  /// Colours it by a state of propagation.
  void setState(StateMap::State state);
  /// Fills its head with a colour of the heat map.
  void setHeat(Colour heat);

  const std::vector<Row> &rows() const { return rows_; }
  /// The shape of its results, written beside the edge that leaves it; may be empty.
  const std::string &caption() const { return caption_; }

  /// The scale of a quantized result, written on the other side of that edge; may be empty.
  const std::string &scale() const { return scale_; }

  Size size() const;
  /// With the caption, which hangs below.
  Size footprint() const;

  /// Too small for its text, it shows only its title, enlarged, and then not even that.
  void paint(Canvas &canvas, const Rect &rect, double zoom) const;

private:
  void paintPill(Canvas &canvas, const Rect &rect) const;
  void paintFromAfar(Canvas &canvas, const Rect &rect, double zoom) const;
  void paintRow(Canvas &canvas, const Row &row, const Rect &rect) const;
  double roleColumnWidth() const;
  void setResults(const snapshot::Graph &graph, const std::vector<snapshot::Index> &results);

  bool isPill_ = false;
  bool isTerminal_ = false;
  bool isGroup_ = false;
  Colour colour_;
  std::optional<Colour> heat_;
  StateMap::State state_;
  std::string title_;
  std::string subtitle_;
  std::string type_;
  std::vector<Row> rows_;
  std::string caption_;
  std::string scale_;
};

/// A cast or a range.
bool isPill(const snapshot::Node &node);
/// What a pill reads: "Q", "DQ", "RQ" or "range".
std::string_view abbreviationOf(snapshot::NodeKind kind);
/// A cast of a constant is shown in the cards that read it, unless none does.
bool isDrawnInside(const snapshot::Graph &graph, const snapshot::Node &node);

} // namespace quantlens::drawing
