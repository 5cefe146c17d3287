#pragma once

#include "core/quant/Params.h"
#include "core/support/ElementType.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// One step of a model as plain, immutable data: all that a panel, a picture or a report shows.
/// Every string is one line of valid UTF-8, but may be empty, very long, or look like markup.
namespace quantlens::snapshot {

/// Unique in a model, and the same for an op in every step in which it exists. 0 is no node.
using NodeId = uint32_t;
/// A position in one of a Graph's lists.
using Index = int32_t;
inline constexpr Index none = -1;

/// What the colours stand for. `Other` is all that holds no real numbers: indices, flags, text.
/// `Hybrid` is for ops only: float activations with integer weights.
enum class Precision : uint8_t { Float32, Float16, Int32, Int16, Int8, UInt8, Int4, Hybrid, Other };

struct Property {
  std::string name;
  std::string value;
};

struct Tensor {
  std::string name;
  ElementType type = ElementType::Float32;
  Precision precision = Precision::Float32;
  /// -1 for an unknown size; absent if even the rank is unknown.
  std::optional<std::vector<int64_t>> shape;
  std::optional<quant::Params> params;
  /// Why the runtime would refuse `params`; empty if they are sound.
  std::string paramsFault;
  /// Calibrated, or recorded in the file.
  std::optional<quant::Range> range;
  /// Absent for a constant or a variable, which are drawn inside the ops that read them.
  Index producer = none;
  /// Each reading node once, in graph order.
  std::vector<Index> consumers;
  /// The constant that this tensor is, or that it is a mere cast of.
  Index constant = none;
  /// The size of a constant's data.
  uint64_t byteCount = 0;
  /// Rare facts: variable, sparse, blockwise, its name in a signature.
  std::vector<Property> properties;
};

/// `Range` is a calibrated range that waits to become a Quantize and a Dequantize.
enum class NodeKind : uint8_t { Input, Output, Op, Quantize, Dequantize, Requantize, Range };

/// Against the previous step.
enum class Change : uint8_t { None, Added, Retyped };

struct Port {
  /// Absent for an optional operand that was left out.
  Index tensor = none;
  /// "weights" or "bias"; empty for an operand with no special part.
  std::string role;
};

struct Node {
  NodeId id = 0;
  /// The node that a pass derived this one from, which may be gone; 0 for one from the file.
  NodeId origin = 0;
  NodeKind kind = NodeKind::Op;
  /// "CONV_2D", "QUANTIZE", a custom op's own code, "INPUT", "OUTPUT", "RANGE".
  std::string type;
  /// The name of its first result; for an Output, of its operand.
  std::string name;
  /// "RELU6"; empty if none is fused.
  std::string activation;
  Precision precision = Precision::Float32;
  Change change = Change::None;
  /// A cast whose operand is, or is a cast of, a constant. Drawn inside the ops that read it.
  bool castsConstant = false;
  std::vector<Port> inputs;
  std::vector<Index> outputs;
  std::vector<Property> options;
  /// The graphs that it calls, as positions in Snapshot::graphs.
  std::vector<Index> callees;
  Index chain = none;
};

enum class ChainKind : uint8_t {
  /// Float to integer.
  Quantize,
  /// Integer to float.
  Dequantize,
  /// Float to integer and back: rounds and clamps.
  Pair,
  /// Integer to other integer, directly or by way of float.
  Requantize,
};

/// Casts that feed one another.
struct Chain {
  ChainKind kind = ChainKind::Pair;
  /// In graph order.
  std::vector<Index> nodes;
  /// The tensor that enters it.
  Index source = none;
  /// "float32 → int8 → float32", along its longest path.
  std::string path;
};

/// A node of the previous step that this step no longer has.
struct RemovedNode {
  NodeId id = 0;
  NodeKind kind = NodeKind::Op;
  std::string type;
  std::string name;
  /// The nearest node that is left, where the gap can be marked; 0 if there is none.
  NodeId neighbour = 0;
};

struct Graph {
  std::string name;
  /// Inputs, then ops with each after its producers, then outputs.
  std::vector<Node> nodes;
  std::vector<Tensor> tensors;
  std::vector<Chain> chains;
  std::vector<RemovedNode> removed;
};

struct Signature {
  struct Binding {
    std::string name;
    /// Absent if the signature is broken.
    Index tensor = none;
  };
  std::string key;
  Index graph = none;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
};

struct Totals {
  /// As a .tflite file counts them: casts included; constants, ranges, inputs and outputs not.
  size_t ops = 0;
  size_t chains = 0;
  uint64_t constantBytes = 0;
  size_t added = 0;
  size_t removed = 0;
  size_t retyped = 0;
};

struct Snapshot {
  std::vector<Graph> graphs;
  std::vector<Signature> signatures;
  /// Description, metadata entries, appended files.
  std::vector<Property> properties;
  Totals totals;
};

} // namespace quantlens::snapshot
