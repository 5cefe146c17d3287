#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

/// What a damaged file may ask for before it is refused. All lie far above what real models need;
/// docs/limits.md states them.
namespace quantlens::limits {

inline constexpr size_t ops = 5'000'000;
inline constexpr size_t rank = 31;
/// Of calls, and of brackets in a text. The stack holds this many.
inline constexpr int nesting = 100;
/// Of a constant that is stored in less space than it takes: repeated or sparse.
inline constexpr uint64_t unpackedBytes = 1'000'000'000;
/// Of one op, with the loops and calls within it.
inline constexpr size_t loopRounds = 1'000'000;
inline constexpr size_t samples = 10'000'000;

/// Each throws an Error that names its limit.
void checkOps(size_t count);
void checkRank(size_t axisCount);
void checkCallDepth(size_t depth);
/// For JSON and MLIR, whose parsers recurse.
void checkBrackets(std::string_view text);
void checkUnpackedBytes(uint64_t byteCount);
void checkLoopRounds(size_t count);
void checkSamples(uint64_t count);

} // namespace quantlens::limits
