#pragma once

#include "core/snapshot/Side.h"
#include "core/support/Job.h"

#include <array>
#include <bitset>

namespace quantlens::snapshot {

/// A way in which two sides can differ at one node.
enum class Aspect : uint8_t { OnlyLeft, OnlyRight, Type, Scale, Shape, Options, Weights, Inputs };
inline constexpr size_t aspectCount = 8;
/// By Aspect.
using Aspects = std::bitset<aspectCount>;

/// "type", "scale"; "only_in_a" and "only_in_b" for the first two.
std::string_view nameOf(Aspect aspect);

/// One thing that differs, value against value.
struct Contrast {
  Aspect aspect = Aspect::Type;
  /// "result", "weights", "stride_w"; empty for a node that one side lacks.
  std::string subject;
  std::string left;
  std::string right;
};

/// All that differs at one node.
struct Difference {
  /// Where a node is. `node` is null on a side that lacks it.
  struct Place {
    Index graph = none;
    const Node *node = nullptr;
  };

  /// The right one, unless only the left has it.
  const Place &shown() const { return right.node ? right : left; }

  Place left;
  Place right;
  Aspects aspects;
  std::vector<Contrast> contrasts;
};

/// What stands for what in two models or two steps, and how they differ. Names are no difference.
/// Casts of constants count as a part of the ops that read them. Immutable.
class Differences {
public:
  /// What is known about one side.
  struct Half {
    /// 0 if the other side lacks it.
    NodeId counterpartOf(NodeId node) const;
    /// Its position in `all()`.
    std::optional<size_t> differenceAt(NodeId node) const;

    std::shared_ptr<const Side> side;
    /// By graph: the other side's, or `none`.
    std::vector<Index> graphs;
    std::unordered_map<NodeId, NodeId> counterparts;
    std::unordered_map<NodeId, size_t> differences;
  };

  /// `shareIds` is for two steps of one history.
  Differences(std::shared_ptr<const Side> left, std::shared_ptr<const Side> right, bool shareIds,
              const Job &job = {});

  const Half &left() const { return left_; }
  const Half &right() const { return right_; }
  /// In the right's graph order, with what only the left has in the place where it is missing.
  const std::vector<Difference> &all() const { return all_; }
  /// The nodes that differ in this way.
  size_t countOf(Aspect aspect) const { return counts_[static_cast<size_t>(aspect)]; }
  /// The nodes that both sides have, and that do not differ.
  size_t equalCount() const { return equalCount_; }

private:
  void add(Difference difference);

  Half left_;
  Half right_;
  std::vector<Difference> all_;
  std::array<size_t, aspectCount> counts_{};
  size_t equalCount_ = 0;
};

} // namespace quantlens::snapshot
