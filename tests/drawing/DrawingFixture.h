#pragma once

#include "core/drawing/Svg.h"

#include <gmock/gmock.h>

namespace quantlens::drawing {

/// A model of one graph, which a test builds node by node.
class Drawing : public ::testing::Test {
protected:
  using Index = snapshot::Index;

  Index addTensor(ElementType type) {
    graph.tensors.push_back({.type = type,
                             .precision = type == ElementType::Int8 ? snapshot::Precision::Int8
                                                                    : snapshot::Precision::Float32,
                             .shape = std::vector<int64_t>{8, 3}});
    return static_cast<Index>(graph.tensors.size()) - 1;
  }

  Index addConstant() {
    const Index tensor = addTensor(ElementType::Float32);
    return graph.tensors[tensor].constant = tensor;
  }

  /// Returns its result.
  Index add(snapshot::Node node, ElementType resultType = ElementType::Float32) {
    const auto index = static_cast<Index>(graph.nodes.size());
    for (const snapshot::Port &port : node.inputs)
      graph.tensors[port.tensor].consumers.push_back(index);
    node.id = index + 1;
    node.outputs = {addTensor(resultType)};
    graph.tensors.back().producer = index;
    graph.nodes.push_back(std::move(node));
    return graph.nodes.back().outputs.front();
  }

  Scene scene() { return buildScenes(model).front(); }

  std::string svg(const snapshot::Folding &folding = {}, const View &view = {}) const {
    std::string text;
    llvm::raw_string_ostream out(text);
    writeSvg(buildScenes(model, folding), view, Legend(model), out);
    return text;
  }

  snapshot::Snapshot model{.graphs = std::vector<snapshot::Graph>(1)};
  snapshot::Graph &graph = model.graphs.front();
};

} // namespace quantlens::drawing
