#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

/// When parts of two files can stand for each other: for measuring one against the other, and for
/// listing their differences.
namespace quantlens::snapshot {

/// -1 for an unknown size, and nothing for an unknown rank.
using StaticShape = std::optional<std::vector<int64_t>>;

bool canBeEqual(const StaticShape &a, const StaticShape &b);

/// Ops of one family are spellings that converters choose between.
std::string_view familyOf(std::string_view op, bool hasConstantOperand);
bool isCommutative(std::string_view op);
/// It changes how values are stored, and at most rounds them.
bool isCastOp(std::string_view op);

/// From -1 to 1, which is for equal values. `noise` is the sum of their squared differences, and
/// `energy` that of the squares of both.
inline double likenessOf(double noise, double energy) {
  return noise > 0 ? 1 - noise / energy : 1;
}
/// How alike its constants must be for an op to be paired on their strength alone.
inline constexpr double convincingLikeness = 0.9;
/// A constant with fewer values says nothing about the op that reads it.
inline constexpr int64_t fewestWeights = 5;
/// Keeps the work for one op constant, however many alike there are.
inline constexpr size_t mostCandidates = 32;

/// An input, an output or a graph, as a caller knows it.
struct Terminal {
  /// Its name in a signature, if it has one.
  std::string_view key;
  std::string_view name;
  StaticShape shape;
};

/// For each of `terminals`, the position of one of its shape among `others`: by key, else by name,
/// else in order.
std::vector<std::optional<size_t>> pairTerminals(std::span<const Terminal> terminals,
                                                 std::span<const Terminal> others);

} // namespace quantlens::snapshot
