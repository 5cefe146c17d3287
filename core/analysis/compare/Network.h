#pragma once

#include "core/exec/Plan.h"
#include "core/exec/Pruning.h"
#include "core/snapshot/Snapshot.h"

namespace quantlens::analysis {
using exec::TensorId;

/// One function of a model as plain data: its program, and what the executor has no use for.
struct PlainModel {
  /// An input or an output.
  struct Port {
    TensorId tensor = exec::noTensor;
    /// Its name in a signature, if it has one.
    std::string key;
    snapshot::NodeId node = 0;
  };

  exec::Program program;
  /// These two by tensor. -1 for an unknown size, and nothing for an unknown rank.
  std::vector<std::optional<std::vector<int64_t>>> shapes;
  std::vector<snapshot::NodeId> nodes;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

/// Float or quantized, as opposed to an index, a flag or a handle.
bool holdsRealValues(const exec::TensorInfo &tensor);
/// The scale, if there is just one and it is sound.
std::optional<double> stepOf(const quant::Params *params);
/// It changes how values are stored, and at most rounds them.
bool isCast(const exec::Op &op);

/// What can be executed of a model, with its graph as it looks when casts are seen through. A step
/// is a position in the plan's first function; a source is a tensor that no cast gives.
class Network {
public:
  Network(PlainModel model, const Job &job);

  const exec::Plan &plan() const { return *plan_; }
  const std::vector<exec::OmittedOp> &omitted() const { return omitted_; }
  const std::vector<PlainModel::Port> &inputs() const { return model_.inputs; }
  const std::vector<PlainModel::Port> &outputs() const { return model_.outputs; }

  size_t stepCount() const { return plan_->stepsOf(0).size(); }
  const exec::Plan::Step &step(size_t index) const { return plan_->stepsOf(0)[index]; }
  const exec::Op &op(size_t index) const { return *step(index).op; }
  /// Neither a cast nor folded.
  bool computes(size_t index) const { return !step(index).isFolded && !isCast(op(index)); }

  size_t tensorCount() const { return facts_.size(); }
  const exec::TensorInfo &info(TensorId id) const { return plan_->program().tensors[id]; }
  const std::optional<std::vector<int64_t>> &shapeOf(TensorId id) const {
    return model_.shapes[id];
  }
  /// The size of the last axis; 0 if it is unknown.
  int64_t channelsOf(TensorId id) const;
  snapshot::NodeId nodeOf(TensorId id) const { return model_.nodes[id]; }

  bool isConstant(TensorId id) const { return id != exec::noTensor && plan_->isConstant(id); }
  /// An input or computed from one: present, and neither a constant nor a variable.
  bool isActivation(TensorId id) const { return id != exec::noTensor && !info(id).value; }
  std::optional<size_t> producerOf(TensorId id) const { return facts_[id].producer; }
  TensorId sourceOf(TensorId id) const { return facts_[id].source; }
  /// The steps that compute with a source or with a cast of it.
  const std::vector<size_t> &readersOf(TensorId source) const { return facts_[source].readers; }
  /// An output or an omitted op reads it, or a cast of it.
  bool isReadOutside(TensorId source) const { return facts_[source].isReadOutside; }
  /// The quantized form of a float source that is only ever read so; else the source.
  TensorId storedFormOf(TensorId source) const;
  /// Its own, or those of the nearest tensor that it is a cast of; null if none has any.
  const quant::Params *storedParamsOf(TensorId id) const;
  /// The computing steps on the longest path from an input.
  int depthOf(TensorId id) const { return facts_[id].depth; }

private:
  struct TensorFacts {
    TensorId source = exec::noTensor;
    std::optional<size_t> producer;
    std::vector<size_t> readers;
    /// The direct uses, casts and outputs included, and the last step among them.
    size_t useCount = 0;
    std::optional<size_t> lastUser;
    bool isReadOutside = false;
    int depth = 0;
  };

  void connect();

  /// Without its program, which the plan holds.
  PlainModel model_;
  std::vector<exec::OmittedOp> omitted_;
  std::unique_ptr<exec::Plan> plan_;
  std::vector<TensorFacts> facts_;
};

} // namespace quantlens::analysis
