#include "core/tuning/Filter.h"

#include "core/exec/kernels/Common.h"

namespace quantlens::tuning {

std::optional<Filter> Filter::of(const Network &network, size_t index) {
  const exec::Op &op = network.graph().ops[index];
  const ir::OpFacts *facts = network.layers[index].facts;
  if (!facts || !facts->bias || network.layers[index].macs == 0)
    return std::nullopt;
  const ir::OpFacts::Bias &ports = facts->bias;
  Filter filter{&op, op.inputs[ports.input], op.inputs[ports.weights],
                ports.operand < op.inputs.size() ? op.inputs[ports.operand] : exec::noTensor,
                op.outputs.front()};
  if (!network.isOwnConstant(filter.weights) || !network.places[filter.input].group ||
      (filter.bias != exec::noTensor && !network.isOwnConstant(filter.bias)))
    return std::nullopt;

  const exec::ShapeRef shape = network.places[filter.weights].shape;
  filter.isDepthwise = op.name == "DEPTHWISE_CONV_2D";
  filter.outputs = shape[facts->weightAxis];
  filter.depth = filter.isDepthwise ? 1 : shape.back();
  if (shape.size() == 4) {
    filter.rowTaps = shape[1];
    filter.taps = shape[1] * shape[2];
    filter.groups = network.channelsOf(filter.input) / filter.depth;
  }
  return filter;
}

void Filter::findTaps(const Tensor &values, const Tensor &result, int64_t position,
                      const float **starts) const {
  if (op->name == "FULLY_CONNECTED") {
    *starts = values.data() + position * depth;
    return;
  }
  const bool isTransposed = op->name == "TRANSPOSE_CONV";
  // For each tap along an axis, the input position that it reads, or -1.
  const auto along = [&](size_t axis, const std::string &letter, int64_t count, int64_t at) {
    const exec::WindowAxis window =
        exec::slide(op->options, (isTransposed ? result : values).dim(axis), count,
                    op->options.integer("stride_" + letter),
                    op->options.integer("dilation_" + letter + "_factor", 1));
    exec::Shape sources;
    for (int64_t tap = 0; tap < count; ++tap) {
      int64_t source = window.inputAt(at, tap);
      if (isTransposed) {
        const int64_t offset = at - window.inputAt(0, tap);
        source = offset % window.stride == 0 ? offset / window.stride : -1;
      }
      sources.push_back(source >= 0 && source < values.dim(axis) ? source : -1);
    }
    return sources;
  };
  const int64_t width = result.dim(2);
  const int64_t image = position / width / result.dim(1);
  const exec::Shape columns = along(2, "w", taps / rowTaps, position % width);
  for (const int64_t row : along(1, "h", rowTaps, position / width % result.dim(1)))
    for (const int64_t column : columns)
      *starts++ = row < 0 || column < 0
                      ? nullptr
                      : values.data() + ((image * values.dim(1) + row) * values.dim(2) + column) *
                                            values.dim(3);
}

} // namespace quantlens::tuning
