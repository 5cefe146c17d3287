#pragma once

#include "core/exec/Tensor.h"
#include "core/quant/Params.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

/// A model as plain data, which is all that the executor knows of it.
namespace quantlens::exec {

/// A position in `Program::tensors`.
using TensorId = int32_t;
/// An operand that is left out.
inline constexpr TensorId noTensor = -1;

struct TensorInfo {
  std::string name;
  ElementType type = ElementType::Float32;
  /// Only for integers.
  std::optional<quant::Params> params;
  /// A constant's values, or those that a variable starts with.
  Tensor value;
  /// A recurrent op keeps its state in it from one sample to the next.
  bool isVariable = false;
};

/// An op's options, named as the .tflite format names them. Enums are text.
class Options {
public:
  using Value = std::variant<int64_t, double, std::string, Shape, std::vector<float>>;
  using Entry = std::pair<std::string, Value>;

  Options() = default;
  Options(std::initializer_list<Entry> entries) : entries_(entries) {}
  void add(std::string name, Value value);
  const std::vector<Entry> &entries() const { return entries_; }

  int64_t integer(std::string_view name, int64_t fallback = 0) const;
  bool flag(std::string_view name, bool fallback = false) const;
  float real(std::string_view name) const;
  std::string_view text(std::string_view name, std::string_view fallback = "") const;
  ShapeRef integers(std::string_view name) const;
  std::span<const float> reals(std::string_view name) const;

private:
  template <typename T>
  const T *find(std::string_view name) const;

  std::vector<Entry> entries_;
};

/// The op that records a calibrated range. Its result is its operand, under the same name.
inline constexpr std::string_view rangeOpName = "quantfork.stats";

struct Op {
  /// "CONV_2D", or a custom op's own code.
  std::string name;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  Options options;
  /// Each option that names a subgraph, with its position in `Program::functions`.
  std::vector<std::pair<std::string, size_t>> callees;
  bool isCustom = false;
  /// They hold no values, but tell a recurrent op how to quantize its inner ones.
  std::vector<TensorInfo> intermediates;
};

/// Each tensor is written once, before it is read. No function calls itself, even indirectly.
struct Function {
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  std::vector<Op> ops;
};

struct Program {
  std::vector<TensorInfo> tensors;
  /// The first is the one to run.
  std::vector<Function> functions;

  /// "CONV_2D 'block1/conv'", for messages.
  std::string describe(const Op &op) const;
};

} // namespace quantlens::exec
