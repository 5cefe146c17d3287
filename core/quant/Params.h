#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace quantlens::quant {

struct Range {
  double min = 0;
  double max = 0;

  bool operator==(const Range &) const = default;
};

/// The integers that hold a quantized value.
struct Storage {
  int bits = 8;
  bool isSigned = true;
  int64_t min = -128;
  int64_t max = 127;

  /// All values of that width; `narrow` gives up the lowest.
  static Storage of(int bits, bool isSigned, bool narrow = false);

  bool operator==(const Storage &) const = default;
};

/// real = scale * (stored - zeroPoint), for the whole tensor or for each channel along `axis`.
/// Parameters that come from a file may be invalid in any way: the two lists may differ in length.
struct Params {
  Storage storage;
  std::vector<double> scales;
  std::vector<int64_t> zeroPoints;
  std::optional<int32_t> axis;

  /// The real values that the first channel can hold. Needs a scale.
  Range range() const;

  bool operator==(const Params &) const = default;
};

/// Why `params` cannot describe a tensor of `shape`; empty if they can. A size of -1 and an absent
/// shape fit any axis.
std::string faultIn(const Params &params, const std::optional<std::vector<int64_t>> &shape);

} // namespace quantlens::quant
