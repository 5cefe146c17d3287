#include "core/exec/Quantization.h"
#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

namespace quantlens::exec {
namespace {

/// The runtime compares quantized bytes as real values, rounded to 1 / 256, and int16 as stored.
Tensor comparable(Call &call, size_t index) {
  const Tensor &operand = call.input(index);
  if (!isStored(operand.type()))
    return operand;
  Tensor wide = call.scratch(ElementType::Int32, operand.shape());
  convertElements(operand.type(), operand.data(), wide.type(), wide.writable(), wide.count());
  if (operand.width() == 1 && call.inputInfo(index).params) {
    const Affine affine = affineOf(call.inputInfo(index));
    const Multiplier scale = toRuntimeFixedPoint(affine.scale);
    for (int32_t &value : std::span(wide.writable<int32_t>(), wide.count()))
      value = rescale((value - affine.zeroPoint) * 256, scale);
  }
  return wide;
}

template <typename Comparison>
void compare(Call &call) {
  const Tensor left = comparable(call, 0);
  const Tensor right = comparable(call, 1);
  visitNumberOrBool(left.type(),
                    [&]<typename T>(T) { zipTensors<T>(call, left, right, Comparison()); });
}

void selectBy(Call &call, const Tensor &condition) {
  const Tensor &ifTrue = call.input(1);
  const Tensor &ifFalse = call.input(2);
  const Shape shape =
      broadcastShape(condition.shape(), broadcastShape(ifTrue.shape(), ifFalse.shape()));
  const auto spread = [&](const Tensor &tensor) {
    return View::dense(tensor.shape()).broadcastTo(shape);
  };
  Tensor &output = call.allocate(shape);
  visitWidth(output.width(), [&]<typename T>(T) {
    T *next = output.writable<T>();
    forEachElement(
        [&](int64_t c, int64_t t, int64_t f) {
          *next++ = condition.data<bool>()[c] ? ifTrue.data<T>()[t] : ifFalse.data<T>()[f];
        },
        spread(condition), spread(ifTrue), spread(ifFalse));
  });
}

/// Unlike SELECT_V2's, a condition of rank 1 runs along the first axis.
void select(Call &call) {
  const Tensor &condition = call.input();
  Shape shape(condition.shape());
  if (shape.size() == 1 && call.input(1).rank() > 1)
    shape.resize(call.input(1).rank(), 1);
  selectBy(call, condition.reshaped(shape));
}

} // namespace

std::span<const Kernel> logicKernels() {
  static constexpr Kernel kernels[] = {
      {"EQUAL", "B B -> b", compare<std::equal_to<>>},
      {"EQUAL", "A A -> b", compare<std::equal_to<>>},
      {"GREATER", "N N -> b", compare<std::greater<>>},
      {"GREATER", "A A -> b", compare<std::greater<>>},
      {"GREATER_EQUAL", "N N -> b", compare<std::greater_equal<>>},
      {"GREATER_EQUAL", "A A -> b", compare<std::greater_equal<>>},
      {"LESS", "N N -> b", compare<std::less<>>},
      {"LESS", "A A -> b", compare<std::less<>>},
      {"LESS_EQUAL", "N N -> b", compare<std::less_equal<>>},
      {"LESS_EQUAL", "A A -> b", compare<std::less_equal<>>},
      {"LOGICAL_AND", "b b -> b", [](Call &call) { zipOperands<bool>(call, std::logical_and()); }},
      {"LOGICAL_OR", "b b -> b", [](Call &call) { zipOperands<bool>(call, std::logical_or()); }},
      {"NOT_EQUAL", "B B -> b", compare<std::not_equal_to<>>},
      {"NOT_EQUAL", "A A -> b", compare<std::not_equal_to<>>},
      {"SELECT", "b Q Q -> Q", select},
      {"SELECT_V2", "b Q Q -> Q", [](Call &call) { selectBy(call, call.input()); }},
  };
  return kernels;
}

} // namespace quantlens::exec
