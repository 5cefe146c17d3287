#pragma once

#include "core/analysis/compare/Network.h"
#include "tests/exec/Programs.h"

namespace quantlens::analysis {

/// Builds a model in which every activation is one row of values.
struct RowModel : exec::ProgramBuilder {
  TensorId row(int64_t width) { return shaped(input(), width); }

  TensorId apply(std::string name, std::vector<TensorId> inputs, exec::Options options = {}) {
    const int64_t width = widths[inputs.front()];
    return shaped(op(std::move(name), std::move(inputs), std::move(options)), width);
  }

  TensorId dense(TensorId from, const exec::Tensor &weights, const char *activation = "NONE",
                 const exec::Tensor &bias = {}) {
    return shaped(op("FULLY_CONNECTED",
                     {from, constant(weights), bias ? constant(bias) : exec::noTensor},
                     {{"fused_activation_function", activation}}),
                  weights.dim(0));
  }

  TensorId shaped(TensorId id, int64_t width) {
    widths[id] = width;
    return id;
  }

  /// `prefix` keeps the names from telling which tensors correspond.
  PlainModel plain(const std::string &prefix) const {
    PlainModel model{program};
    for (const auto [id, tensor] : llvm::enumerate(model.program.tensors)) {
      tensor.name = prefix + tensor.name;
      const auto width = widths.find(static_cast<TensorId>(id));
      model.shapes.push_back(width == widths.end()
                                 ? std::nullopt
                                 : std::optional(std::vector<int64_t>{1, width->second}));
      model.nodes.push_back(id + 1);
    }
    for (const TensorId id : program.functions.front().inputs)
      model.inputs.push_back({id});
    for (const TensorId id : program.functions.front().outputs)
      model.outputs.push_back({id});
    return model;
  }

  std::map<TensorId, int64_t> widths;
};

} // namespace quantlens::analysis
