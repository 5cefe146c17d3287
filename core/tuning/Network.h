#pragma once

#include "core/exec/Program.h"
#include "core/ir/OpTable.h"
#include "core/recipe/Recipe.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cmath>
#include <map>

/// Searches for the weights, ranges and precisions that give a quantized model its least error.
namespace quantlens::tuning {

using exec::Tensor;
using exec::TensorId;
using recipe::Precision;

/// About what one core does in a second. Budgets count work, so that results repeat exactly.
inline constexpr double workPerSecond = 6e10;

/// What the pipeline does with one op.
struct Layer {
  /// An op without a 16-bit kernel goes straight to float.
  Precision widened(Precision present, Precision wanted) const {
    return std::max(present, hasInt16 ? wanted : Precision::Float);
  }

  /// Null if it stays float whatever is chosen.
  const ir::OpFacts *facts = nullptr;
  bool hasInt16 = false;
  Precision precision = Precision::Int8;
  bool perAxis = true;
  int weightBits = 8;
  /// A ReLU that becomes part of the op before it.
  bool isFused = false;
  /// Among the ops of CalibratedProgram::program: itself, then the ReLU that was fused into it.
  llvm::SmallVector<size_t, 2> positions;
  double macs = 0;
  /// Of running it and all later ops on one sample.
  double workToEnd = 0;
};

/// A float model as calibration leaves it.
struct CalibratedProgram {
  struct Bounds {
    TensorId tensor = exec::noTensor;
    quant::Range range;
    /// The user chose it.
    bool isGiven = false;
  };

  exec::Program program;
  /// For each op of the first function.
  std::vector<Layer> layers;
  std::vector<Bounds> ranges;
};

/// Tensors that must share one scale.
struct Group {
  std::vector<TensorId> tensors;
  quant::Range calibrated;
  /// An op or the user dictates its range.
  bool isFixed = false;
};

/// The graph that is tuned: without range ops, and cut open at the ops that keep state, whose
/// results become inputs and whose operands become outputs. Each sample then runs on its own.
struct Network {
  struct Place {
    std::optional<size_t> producer;
    llvm::SmallVector<size_t, 2> users;
    /// Absent for a tensor without a calibrated range.
    std::optional<size_t> group;
    /// On the first sample.
    exec::Shape shape;
  };

  Network(CalibratedProgram calibrated, const std::vector<Tensor> &firstSample);

  const exec::Function &graph() const { return program.functions.front(); }
  double work() const { return layers.empty() ? 1 : layers.front().workToEnd; }
  /// The last axis; 1 for a scalar.
  int64_t channelsOf(TensorId tensor) const;
  /// The ops that give or read the tensor.
  llvm::SmallVector<size_t> opsAround(TensorId tensor) const;
  bool isFloatConstant(TensorId tensor) const;
  /// A float constant that one op alone reads, so that tuning may change it.
  bool isOwnConstant(TensorId tensor) const;

  /// As it came, but for the range ops and the fused ReLUs.
  exec::Program whole;
  bool isStateful = false;
  /// Its first tensors are those of `whole`.
  exec::Program program;
  std::vector<Layer> layers;
  /// By tensor.
  std::vector<Place> places;
  std::vector<Group> groups;
};

/// The multiply-accumulates of a convolution or matrix product; 0 for any other op.
double macsOf(const exec::Op &op, llvm::function_ref<exec::ShapeRef(TensorId)> shapeOf);

} // namespace quantlens::tuning
