#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace quantlens::ir {

/// A set of operand or result positions. The top bit stands for all from 63 on.
using PortSet = uint64_t;
inline constexpr PortSet allPorts = ~PortSet{0};
constexpr PortSet port(unsigned index) {
  return PortSet{1} << std::min(index, 63U);
}
constexpr PortSet portsFrom(unsigned first, unsigned last) {
  return port(last + 1) - port(first);
}
constexpr bool contains(PortSet ports, unsigned index) {
  return (ports & port(index)) != 0;
}

enum class Support : uint8_t {
  None,
  /// TensorFlow declares a kernel, but it is missing, wrong, or needs rules that we lack.
  Declared,
  /// TensorFlow Lite 2.19.1 runs it, so we quantize it.
  Runs,
};

/// All that QuantLens knows about one builtin operator.
struct OpFacts {
  struct SameScale {
    PortSet operands = 0;
    PortSet results = 0;
    explicit operator bool() const { return operands != 0; }
  };
  struct FixedOutput {
    double scale = 0;
    int zeroPoint = 0;
    explicit operator bool() const { return scale != 0; }
  };
  /// The bias's scale is the product of the input's and the weights'.
  struct Bias {
    unsigned operand = 0;
    unsigned input = 0;
    unsigned weights = 0;
    explicit operator bool() const { return operand != 0; }
  };
  /// The operator version that each data type needs, before options raise it; 0 where none applies.
  struct Versions {
    /// The highest that TensorFlow Lite 2.19.1 loads.
    int newest = 0;
    int int8 = 0;
    int int16 = 0;
    /// Float activations with integer weights, per axis where the op has an axis.
    int hybrid = 0;
    int int4 = 0;
  };

  std::string_view builtin;
  /// Its table in the file format, where that has any field.
  std::string_view options;
  /// It keeps state, calls a graph or is opaque, so it is never dead.
  bool hasEffects = false;
  Support int8 = Support::None;
  Support int16 = Support::None;
  SameScale sameScale;
  FixedOutput fixedInt8;
  FixedOutput fixedInt16;
  PortSet weights = 0;
  /// The weights' output channels; -1 if they take one scale only.
  int weightAxis = -1;
  Bias bias;
  Versions versions;

  int code() const;
  /// "tfl.conv_2d".
  std::string opName() const;
};

/// Indexed by builtin code.
std::span<const OpFacts> opTable();

} // namespace quantlens::ir
