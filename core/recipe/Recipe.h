#pragma once

#include "core/quant/Params.h"

#include <optional>
#include <string>
#include <vector>

namespace quantlens::recipe {

enum class Mode : uint8_t { Int8, Int16x8, Dynamic, WeightOnly, Fp16 };
enum class IoType : uint8_t { Float, Int8, UInt8, Int16 };
/// How calibration turns the values that it saw into a range.
enum class RangeMethod : uint8_t { MinMax, Percentile, LeastError };
/// Of an op's activations. Int16 keeps 8-bit weights.
enum class Precision : uint8_t { Int8, Int16, Float };

/// A choice for some ops. Of two rules that set the same thing, the later one counts.
struct Rule {
  enum class Match : uint8_t {
    /// The op that gives the tensor, or the input, of this name or `name#index`.
    Name,
    /// As Name, with `*` and `?` as wildcards.
    Pattern,
    /// "CONV_2D".
    OpType,
  };

  Match match = Match::Name;
  std::string text;
  std::optional<Precision> precision;
  /// Of its result, in place of the calibrated one.
  std::optional<quant::Range> range;
  /// One weight scale for each output channel, or one for all.
  std::optional<bool> perAxis;

  bool operator==(const Rule &) const = default;
};

/// A fix that no rule can say: one of the passes that findings offer.
struct Repair {
  /// "tfl-concatenate-in-float".
  std::string pass;
  /// Named as in a rule. With none, it runs wherever it applies.
  std::vector<std::string> tensors;
  /// It is for the float model, and not for the quantized one.
  bool isBeforeQuantizing = false;

  bool operator==(const Repair &) const = default;
};

/// The user's choices for the quantization pipeline.
struct Recipe {
  /// The type of the model's float inputs and outputs afterwards.
  IoType io = IoType::Float;
  /// One scale for each weight tensor instead of one for each output channel.
  bool perTensor = false;
  /// The signature that is run and compared; empty for the first.
  std::string signature;
  Mode mode = Mode::Int8;
  /// 8 or 4.
  int weightBits = 8;
  RangeMethod ranges = RangeMethod::MinMax;
  /// The share of a tensor's values, in percent, that RangeMethod::Percentile keeps in range.
  double percentile = 99.99;
  std::vector<Rule> rules;
  std::vector<Repair> repairs;

  bool operator==(const Recipe &) const = default;
};

} // namespace quantlens::recipe
