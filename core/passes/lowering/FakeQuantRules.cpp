#include "core/ir/Constants.h"
#include "core/ir/Types.h"
#include "core/passes/lowering/Rules.h"
#include "core/quant/Ranges.h"
#include "core/support/Error.h"

namespace quantlens::passes::lowering {
using namespace mlir;
using quant::Params;
using quant::Range;
using quant::Storage;

namespace {

constexpr int heldBits = 8;

bool fitsInt8(int64_t bits) {
  return bits >= 2 && bits <= heldBits;
}

/// The values that so many bits have, held in a byte.
Storage gridOf(int64_t bits, bool isSigned, bool isNarrow) {
  if (!fitsInt8(bits))
    fail("only 2 to 8 bits fit the runtime's integers, and it has {0}", bits);
  Storage storage = Storage::of(static_cast<int>(bits), isSigned, isNarrow);
  storage.bits = heldBits;
  return storage;
}

/// The same grid in int8, with each stored value raised by `shift`.
Params shiftedToInt8(Params params, int64_t shift) {
  params.storage = {heldBits, true, params.storage.min + shift, params.storage.max + shift};
  for (int64_t &zeroPoint : params.zeroPoints)
    zeroPoint += shift;
  return params;
}

Value floatsLike(Draft &draft, Value model, ArrayRef<int64_t> shape, Bytes data) {
  return draft.constant(
      ir::makeConstantAttr(cast<TensorType>(model.getType()).clone(shape), std::move(data)));
}

/// What the stored value `stored` stands for in each channel, shaped to broadcast over `input`.
Value realValueOf(Draft &draft, int64_t stored, const Params &params, Value input) {
  Integers shape;
  if (params.axis) {
    shape.assign(shapeOf(input).size() - *params.axis, 1);
    shape.front() = std::ssize(params.scales);
  }
  Bytes data = Bytes::allocate(params.scales.size() * sizeof(float));
  for (auto [value, scale, zeroPoint] :
       llvm::zip_equal(data.writable<float>(), params.scales, params.zeroPoints))
    value = static_cast<float>(scale * static_cast<double>(stored - zeroPoint));
  return floatsLike(draft, input, shape, data);
}

/// Rounds `input` to the grid of `params`.
///
/// The runtime saturates only at the ends of int8. A constant is therefore rounded here, and keeps
/// its grid around zero, as the kernels want of weights. Any other tensor is clamped first, which
/// takes one op fewer if its grid starts at -128.
Value roundToGrid(Draft &draft, Value input, Params params) {
  if (params.scales.size() == 1)
    params.axis.reset();
  if (const std::string fault = quant::faultIn(params, ir::shapeOf(input.getType()));
      !fault.empty())
    fail("its range does not fit its input: {0}", fault);
  const Storage int8;
  const Storage grid = params.storage;
  const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(input);
  const bool isCentred = constant || (grid.max - grid.min) % 2 == 0;
  params = shiftedToInt8(params, isCentred ? -(grid.min + grid.max + 1) / 2 : int8.min - grid.min);

  Value rounded = input;
  if (constant) {
    const Bytes stored = quant::quantizeValues(constant->tensor(), params);
    rounded = floatsLike(draft, input, constant->shape,
                         quant::dequantizeValues(stored, constant->shape, params));
    handOnName(input, rounded);
  } else {
    if (params.storage.min > int8.min)
      rounded =
          draft.binary("MAXIMUM", rounded, realValueOf(draft, params.storage.min, params, input));
    if (params.storage.max < int8.max)
      rounded =
          draft.binary("MINIMUM", rounded, realValueOf(draft, params.storage.max, params, input));
    params.storage = int8;
  }
  return draft.pair(
      rounded,
      cast<TensorType>(rounded.getType()).clone(ir::quantizedTypeOf(params, input.getContext())));
}

void requireSound(ArrayRef<Range> ranges) {
  if (ranges.empty() || !llvm::all_of(ranges, [](Range range) {
        return std::isfinite(range.max - range.min) && range.min <= range.max;
      }))
    fail("its bounds are not ranges");
}

std::vector<Range> rangesInOperands(Node node) {
  const std::optional<ir::FloatConstant> mins = ir::floatConstantOf(node.operand(1));
  const std::optional<ir::FloatConstant> maxes = ir::floatConstantOf(node.operand(2));
  if (!mins || !maxes || mins->shape != maxes->shape)
    fail("its bounds are not constants of one shape");
  std::vector<Range> ranges;
  for (const auto [min, max] : llvm::zip_equal(mins->tensor().values, maxes->tensor().values))
    ranges.push_back({min, max});
  return ranges;
}

int32_t axisOfChannels(Value input, int64_t axis) {
  return static_cast<int32_t>(resolveAxis(axis, shapeOf(input).size()));
}

/// Before: use(FakeQuantWithMinMax... %x)
/// After:  use(dequantize (quantize %x)), in int8 and not volatile
Values fakeQuant(Node node, Draft &draft) {
  const Value input = floatOperand(node);
  const std::vector<Range> ranges = node.kind().ends_with("Args")
                                        ? std::vector<Range>{{node.real("min"), node.real("max")}}
                                        : rangesInOperands(node);
  requireSound(ranges);
  const int64_t bits = node.integer("num_bits");
  const bool isNarrow = node.flag("narrow_range");
  if (bits > heldBits && ranges.size() == 1 && !isNarrow)
    return {draft.create("FAKE_QUANT", input.getType(), input,
                         {{"min", static_cast<float>(ranges[0].min)},
                          {"max", static_cast<float>(ranges[0].max)},
                          {"num_bits", bits}})};
  const auto axis = ranges.size() > 1 ? std::optional(axisOfChannels(input, -1)) : std::nullopt;
  return {roundToGrid(draft, input,
                      quant::paramsForRanges(ranges, gridOf(bits, false, isNarrow), axis))};
}

/// The same for QuantizeAndDequantize, whose zero point is 0 and whose scale is the smallest that
/// reaches both bounds.
Values quantizeAndDequantize(Node node, Draft &draft) {
  const Value input = floatOperand(node);
  const int64_t bits =
      node.kind().ends_with("V3") ? node.scalarOperand(3) : node.integer("num_bits");
  const bool isSigned = node.flag("signed_input");
  Params params{gridOf(bits, isSigned, isSigned && node.flag("narrow_range"))};
  if (const int64_t axis = node.integer("axis"); axis != -1)
    params.axis = axisOfChannels(input, axis);

  std::vector<Range> ranges;
  if (node.flag("range_given"))
    ranges = rangesInOperands(node);
  else if (const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(input))
    ranges = quant::rangesOf(constant->tensor(), params.axis);
  else
    fail("it takes its range from each sample");
  requireSound(ranges);
  for (const Range range : ranges) {
    const double below = isSigned ? range.min / static_cast<double>(params.storage.min) : 0;
    const double scale = std::max(below, range.max / static_cast<double>(params.storage.max));
    params.scales.push_back(scale > 0 ? scale : quant::collapsedWidth);
    params.zeroPoints.push_back(0);
  }
  return {roundToGrid(draft, input, params)};
}

} // namespace

std::vector<Rule> fakeQuantRules() {
  return {
      {"FakeQuantToTrainedPair",
       "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel",
       fakeQuant},
      {"FakeQuantToTrainedPair",
       "QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4",
       quantizeAndDequantize},
  };
}

} // namespace quantlens::passes::lowering
