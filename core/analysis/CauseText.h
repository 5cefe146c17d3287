#pragma once

#include "core/snapshot/Causes.h"

/// The parts that recorded and inferred explanations share.
namespace quantlens::analysis {

/// The names under which a snapshot has the rule for a node, and for a tensor's range.
inline constexpr const char *ruleOption = "rule";
inline constexpr const char *rangeRuleProperty = "range rule";

/// A tensor of a graph, followed up through casts and ranges to the one that they all stand for.
snapshot::Index sourceOf(const snapshot::Graph &graph, snapshot::Index tensor);

/// A cause that names `tensor`. `op` is the op whose rule applies, and `detail` a range or the
/// like.
snapshot::Cause makeCause(snapshot::Cause::Kind kind, const snapshot::Graph &graph,
                          snapshot::Index tensor, const snapshot::Node *op,
                          const std::string &detail = "");

} // namespace quantlens::analysis
