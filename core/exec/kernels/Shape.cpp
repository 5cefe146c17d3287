#include "core/exec/View.h"
#include "core/exec/kernels/Families.h"

namespace quantlens::exec {
namespace {

void reshape(Call &call) {
  const Tensor &input = call.input();
  const bool hasShapeOperand = call.input(1) && call.input(1).rank() == 1;
  Shape shape =
      hasShapeOperand ? call.input(1).integers() : Shape(call.options().integers("new_shape"));
  // Old converters wrote a scalar's shape as [0].
  if (!hasShapeOperand && shape == Shape{0} && input.count() == 1)
    shape.clear();

  if (auto *unknown = llvm::find(shape, -1); unknown != shape.end()) {
    // Like the runtime, leave sizes of 0 out of the count where both shapes have one.
    const bool skipsZeros = llvm::is_contained(shape, 0);
    const auto countOf = [&](ShapeRef sizes) {
      Shape counted(sizes);
      if (skipsZeros)
        llvm::erase(counted, 0);
      return elementCount(counted);
    };
    *unknown = 1;
    const int64_t known = countOf(shape);
    if (countOf(input.shape()) % known != 0) {
      *unknown = -1;
      fail("a tensor of shape {0} cannot take the shape {1}", formatShape(input.shape()),
           formatShape(shape));
    }
    *unknown = countOf(input.shape()) / known;
  }
  call.setOutput(input.reshaped(shape));
}

void squeeze(Call &call) {
  const Tensor &input = call.input();
  const ShapeRef axes = call.options().integers("squeeze_dims");
  constexpr int64_t dropped = -1;
  Shape shape(input.shape());
  if (axes.empty())
    std::ranges::replace(shape, 1, dropped);
  for (const int64_t given : axes) {
    const size_t axis = resolveAxis(given, input.rank());
    if (input.dim(axis) != 1)
      fail("axis {0} of shape {1} does not have size 1", given, formatShape(input.shape()));
    shape[axis] = dropped;
  }
  llvm::erase(shape, dropped);
  call.setOutput(input.reshaped(shape));
}

void expandDims(Call &call) {
  Shape shape(call.input().shape());
  shape.insert(shape.begin() + resolveAxis(call.input(1).integer("its axis"), shape.size() + 1), 1);
  call.setOutput(call.input().reshaped(shape));
}

void setList(Call &call, ShapeRef values) {
  call.allocate({std::ssize(values)}).setIntegers(values);
}

void rank(Call &call) {
  call.allocate({}).setIntegers({std::ssize(call.input().shape())});
}

void broadcastArgs(Call &call) {
  setList(call, broadcastShape(call.input(0).integers(), call.input(1).integers()));
}

} // namespace

std::span<const Kernel> shapeKernels() {
  static constexpr Kernel kernels[] = {
      {"BROADCAST_ARGS", "i i -> i", broadcastArgs},
      {"EXPAND_DIMS", "Q i -> Q", expandDims},
      {"RANK", "q -> i", rank},
      {"RESHAPE", "Q i? -> Q", reshape},
      {"SHAPE", "q -> i", [](Call &call) { setList(call, call.input().shape()); }},
      {"SQUEEZE", "Q -> Q", squeeze},
  };
  return kernels;
}

} // namespace quantlens::exec
