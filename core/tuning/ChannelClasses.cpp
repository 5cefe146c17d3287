#include "core/tuning/ChannelClasses.h"

#include "core/tuning/Filter.h"

namespace quantlens::tuning {
using exec::Op;

namespace {

constexpr int64_t mostChannels = 1 << 18;

bool isOneOf(const Op &op, std::initializer_list<std::string_view> names) {
  return llvm::is_contained(names, op.name);
}

std::string_view activationNameOf(const Op &op) {
  return op.options.text("fused_activation_function", "NONE");
}

} // namespace

bool clampsAtSix(const Op &op) {
  return op.name == "RELU6" || activationNameOf(op) == "RELU6";
}

ChannelClasses::ChannelClasses(const Network &network)
    : network_(network), firsts_(network.places.size()) {
  const std::vector<Op> &ops = network.graph().ops;
  unsigned nodes = 1;
  for (const auto [index, place] : llvm::enumerate(network.places)) {
    const auto tensor = static_cast<TensorId>(index);
    const bool mayChange =
        network.isOwnConstant(tensor)
            ? isOneOf(ops[place.users.front()], {"ADD", "SUB", "MUL"})
            : place.producer && place.group && !network.groups[*place.group].isFixed;
    if (mayChange && network.channelsOf(tensor) <= mostChannels)
      firsts_[index] = std::exchange(nodes, nodes + network.channelsOf(tensor));
  }
  classes_.grow(nodes);

  for (const TensorId output : network.graph().outputs)
    pin(output);
  // A product's gain may come from either factor, so those wait until it is known which is free.
  std::vector<size_t> products;
  for (const auto [index, op] : llvm::enumerate(ops)) {
    const bool isHomogeneous =
        network.layers[index].facts && !op.outputs.empty() &&
        llvm::is_contained<std::string_view>({"NONE", "RELU", "RELU6"}, activationNameOf(op));
    if (isHomogeneous && op.name == "MUL")
      products.push_back(index);
    else if (!isHomogeneous || !linkAcross(index))
      pinAll(op);
  }
  for (const size_t index : products)
    if (!linkProduct(ops[index]))
      pinAll(ops[index]);
  classes_.compress();
}

unsigned ChannelClasses::nodeOf(TensorId tensor, int64_t channel) const {
  return isTracked(tensor) ? firsts_[tensor] + channel : 0;
}

bool ChannelClasses::isFree(TensorId tensor) const {
  return network_.channelsOf(tensor) > 0 && classes_.findLeader(nodeOf(tensor, 0)) != 0;
}

void ChannelClasses::pin(TensorId tensor) {
  if (isTracked(tensor))
    for (int64_t channel = 0; channel < network_.channelsOf(tensor); ++channel)
      classes_.join(0, nodeOf(tensor, channel));
}

void ChannelClasses::pinAll(const Op &op) {
  for (const TensorId tensor : llvm::concat<const TensorId>(op.inputs, op.outputs))
    pin(tensor);
}

void ChannelClasses::link(TensorId part, TensorId whole, int64_t first) {
  for (int64_t channel = 0; channel < network_.channelsOf(part); ++channel)
    classes_.join(nodeOf(part, channel), nodeOf(whole, first + channel));
}

std::optional<exec::Shape> ChannelClasses::integersOf(const Op &op, size_t operand) const {
  const Tensor &value = network_.program.tensors[op.inputs[operand]].value;
  return value ? std::optional(value.integers()) : std::nullopt;
}

bool ChannelClasses::linkReshaped(TensorId input, TensorId output) {
  if (network_.channelsOf(input) > network_.channelsOf(output))
    std::swap(input, output);
  const int64_t fewer = network_.channelsOf(input);
  if (fewer == 0 || network_.channelsOf(output) % fewer != 0)
    return false;
  for (int64_t first = 0; first < network_.channelsOf(output); first += fewer)
    link(input, output, first);
  return true;
}

bool ChannelClasses::linkPieces(llvm::ArrayRef<TensorId> pieces, TensorId whole) {
  int64_t total = 0;
  for (const TensorId piece : pieces)
    total += network_.channelsOf(piece);
  const bool splitsChannels = total == network_.channelsOf(whole);
  if (!splitsChannels && llvm::any_of(pieces, [&](TensorId piece) {
        return network_.channelsOf(piece) != network_.channelsOf(whole);
      }))
    return false;
  int64_t first = 0;
  for (const TensorId piece : pieces)
    link(piece, whole,
         splitsChannels ? std::exchange(first, first + network_.channelsOf(piece)) : 0);
  return true;
}

bool ChannelClasses::linkProduct(const Op &op) {
  const TensorId output = op.outputs.front();
  const auto merit = [&](TensorId factor) {
    return isFree(factor) && network_.channelsOf(factor) == network_.channelsOf(output)
               ? exec::elementCount(network_.places[factor].shape)
               : 0;
  };
  const size_t carrier = merit(op.inputs[1]) > merit(op.inputs[0]) ? 1 : 0;
  if (merit(op.inputs[carrier]) == 0)
    return false;
  link(op.inputs[carrier], output);
  pin(op.inputs[1 - carrier]);
  return true;
}

bool ChannelClasses::linkAcross(size_t index) {
  const Op &op = network_.graph().ops[index];
  if (const std::optional<Filter> filter = Filter::of(network_, index)) {
    const int64_t channels = network_.channelsOf(filter->input);
    if (channels == 0 || filter->groups * filter->depth % channels != 0)
      pin(filter->input);
    return true;
  }
  const TensorId input = op.inputs.front();
  const TensorId output = op.outputs.front();
  if (isOneOf(op, {"RESHAPE", "SQUEEZE", "EXPAND_DIMS"}))
    return linkReshaped(input, output);
  if (op.name == "CONCATENATION")
    return linkPieces(op.inputs, output);
  if (op.name == "SPLIT" || op.name == "SPLIT_V")
    return linkPieces(op.outputs, op.inputs[op.name == "SPLIT" ? 1 : 0]);
  if (op.name == "BATCH_MATMUL" && !op.options.flag("adj_y")) {
    pin(input);
    link(op.inputs[1], output);
    return true;
  }
  if (op.name == "PAD") {
    const std::optional<exec::Shape> paddings = integersOf(op, 1);
    if (!paddings || paddings->size() < 2)
      return false;
    link(input, output, (*paddings)[paddings->size() - 2]);
    return true;
  }

  const auto keepsChannels = [&](TensorId operand) {
    return network_.channelsOf(operand) == network_.channelsOf(output);
  };
  if (!keepsChannels(input))
    return false;
  const int64_t lastAxis = std::ssize(network_.places[input].shape) - 1;
  const auto isLast = [&](int64_t axis) { return axis == lastAxis || axis == -1; };
  bool passes =
      isOneOf(op, {"RELU", "RELU6", "LEAKY_RELU", "PRELU", "ABS", "MAX_POOL_2D", "AVERAGE_POOL_2D",
                   "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "MIRROR_PAD", "SLICE"});
  if (isOneOf(op, {"SPACE_TO_BATCH_ND", "BATCH_TO_SPACE_ND"})) {
    const std::optional<exec::Shape> block = integersOf(op, 1);
    passes = block && std::ssize(*block) < lastAxis;
  } else if (isOneOf(op, {"MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"})) {
    const std::optional<exec::Shape> axes = integersOf(op, 1);
    passes = axes && llvm::none_of(*axes, isLast);
  } else if (op.name == "TRANSPOSE") {
    const std::optional<exec::Shape> order = integersOf(op, 1);
    passes = order && !order->empty() && isLast(order->back());
  } else if (op.name == "STRIDED_SLICE") {
    const std::optional<exec::Shape> strides = integersOf(op, 3);
    passes = strides && llvm::all_of(*strides, [](int64_t stride) { return stride > 0; }) &&
             op.options.integer("new_axis_mask") == 0 && op.options.integer("ellipsis_mask") == 0 &&
             (op.options.integer("shrink_axis_mask") >> std::max<int64_t>(lastAxis, 0)) == 0;
  } else if (isOneOf(op, {"ADD", "SUB", "MAXIMUM", "MINIMUM"}) && keepsChannels(op.inputs[1])) {
    link(op.inputs[1], output);
    link(input, output);
    return true;
  }
  if (!passes)
    return false;
  link(input, output);
  for (const TensorId other : llvm::drop_begin(op.inputs))
    pin(other);
  return true;
}

} // namespace quantlens::tuning
