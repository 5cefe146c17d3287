#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/Tables.h"

namespace quantlens::exec {
namespace {

void slice(Call &call) {
  const Tensor &input = call.input();
  const Shape first = call.input(1).integers(input.rank(), "its start");
  Shape sizes = call.input(2).integers(input.rank(), "its size");
  for (size_t axis = 0; axis < input.rank(); ++axis)
    if (sizes[axis] == -1)
      sizes[axis] = input.dim(axis) - first[axis];
  call.setOutput(materialize(call, input, View::dense(input.shape()).boxed(first, sizes)));
}

/// Python's `view[begin:end:step]` along one axis.
View pythonSlice(const View &view, size_t axis, std::optional<int64_t> begin,
                 std::optional<int64_t> end, int64_t step) {
  if (step == 0)
    fail("its stride along axis {0} is 0", axis);
  step = std::clamp(step, -maxElementCount, maxElementCount);
  const int64_t size = view.shape[axis];
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + size;
  const auto resolve = [&](int64_t index) {
    return std::clamp(index < 0 ? index + size : index, lowest, highest);
  };
  const int64_t first = begin ? resolve(*begin) : (step > 0 ? lowest : highest);
  const int64_t stop = end ? resolve(*end) : (step > 0 ? highest : lowest);
  const int64_t distance = std::max<int64_t>(0, step > 0 ? stop - first : first - stop);
  return view.sliced(axis, first, (distance + std::abs(step) - 1) / std::abs(step), step);
}

void stridedSlice(Call &call) {
  const Tensor &input = call.input();
  const Shape begins = call.input(1).integers();
  const Shape ends = call.input(2).integers(begins.size(), "its end");
  const Shape steps = call.input(3).integers(begins.size(), "its stride");
  const auto has = [&](std::string_view mask, size_t entry) {
    return entry < 32 && (call.options().integer(mask) >> entry & 1) != 0;
  };
  size_t indexedAxes = 0;
  for (size_t entry = 0; entry < begins.size(); ++entry)
    indexedAxes += !has("ellipsis_mask", entry) && !has("new_axis_mask", entry);
  if (indexedAxes > input.rank())
    fail("it slices {0} axes of a tensor of rank {1}", indexedAxes, input.rank());

  View view = View::dense(input.shape());
  Shape shape;
  size_t axis = 0;
  size_t unindexedAxes = input.rank() - indexedAxes;
  const auto keepUnindexedAxes = [&] {
    for (; unindexedAxes > 0; --unindexedAxes)
      shape.push_back(input.dim(axis++));
  };
  for (size_t entry = 0; entry < begins.size(); ++entry) {
    const std::optional begin =
        has("begin_mask", entry) ? std::nullopt : std::optional(begins[entry]);
    if (has("ellipsis_mask", entry)) {
      keepUnindexedAxes();
    } else if (has("new_axis_mask", entry)) {
      shape.push_back(1);
    } else if (has("shrink_axis_mask", entry)) {
      const int64_t index = begin.value_or(0);
      view = view.sliced(axis, index < 0 ? index + input.dim(axis) : index, 1);
      ++axis;
    } else {
      const int64_t end = ends[entry] + (call.options().flag("offset") ? begins[entry] : 0);
      view = pythonSlice(view, axis, begin,
                         has("end_mask", entry) ? std::nullopt : std::optional(end), steps[entry]);
      shape.push_back(view.shape[axis++]);
    }
  }
  keepUnindexedAxes();
  call.setOutput(materialize(call, input, view).reshaped(shape));
}

void dynamicUpdateSlice(Call &call) {
  const Tensor &input = call.input(0);
  const Tensor &update = call.input(1);
  requireRank(update.shape(), input.rank(), "its update");
  Shape first = call.input(2).integers(input.rank(), "its start");
  for (size_t axis = 0; axis < input.rank(); ++axis)
    first[axis] = std::max<int64_t>(0, std::min(first[axis], input.dim(axis) - update.dim(axis)));
  Tensor &output = startFromCopy(call, input);
  const View whole = View::dense(input.shape());
  copyView(update, View::dense(update.shape()), output, whole.boxed(first, update.shape()));
}

/// One piece for each result, of these sizes along `axis`.
void splitInto(Call &call, const Tensor &input, size_t axis, ShapeRef sizes, bool dropsAxis) {
  int64_t first = 0;
  for (const auto [index, size] : llvm::enumerate(sizes)) {
    const View piece = View::dense(input.shape()).sliced(axis, first, size);
    Shape shape = piece.shape;
    if (dropsAxis)
      shape.erase(shape.begin() + axis);
    call.setOutput(materialize(call, input, piece).reshaped(shape), index);
    first += size;
  }
  if (first != input.dim(axis))
    fail("its {0} results cover {1} of the {2} positions along axis {3}", sizes.size(), first,
         input.dim(axis), axis);
}

void split(Call &call) {
  const Tensor &input = call.input(1);
  const size_t axis = resolveAxis(call.input(0).integer("its axis"), input.rank());
  const int64_t size = input.dim(axis) / static_cast<int64_t>(call.outputCount());
  splitInto(call, input, axis, Shape(call.outputCount(), size), /*dropsAxis=*/false);
}

void splitV(Call &call) {
  const Tensor &input = call.input(0);
  const size_t axis = resolveAxis(call.input(2).integer("its axis"), input.rank());
  Shape sizes = call.input(1).integers(call.outputCount(), "its list of sizes");
  if (auto *rest = llvm::find(sizes, -1); rest != sizes.end()) {
    *rest = 0;
    *rest = input.dim(axis) - llvm::sum_of(sizes);
  }
  splitInto(call, input, axis, sizes, /*dropsAxis=*/false);
}

void unpack(Call &call) {
  const size_t axis = resolveAxis(call.options().integer("axis"), call.input().rank());
  splitInto(call, call.input(), axis, Shape(call.outputCount(), 1), /*dropsAxis=*/true);
}

void pack(Call &call) {
  Shape shape(call.input().shape());
  const size_t axis = resolveAxis(call.options().integer("axis"), shape.size() + 1);
  shape.insert(shape.begin() + axis, 1);
  std::vector<Tensor> pieces = call.inputs();
  for (Tensor &piece : pieces) {
    requireShape(piece.shape(), call.input().shape(), "an operand");
    piece = piece.reshaped(shape);
  }
  join(call, pieces, axis);
}

/// From one uint8 scale to another, as only a concatenation rounds it. Nothing if they are equal.
std::optional<StoredTable> tableBetween(Affine from, Affine to) {
  if (from == to)
    return std::nullopt;
  const float ratio = from.scale * (1 / to.scale);
  const float offset = static_cast<float>(-from.zeroPoint) * ratio;
  return StoredTable(ElementType::UInt8, [&](int32_t x) {
    return Bounds().clampReal(double{std::round(std::fma(static_cast<float>(x), ratio, offset))} +
                              to.zeroPoint);
  });
}

/// The runtime brings uint8 operands to the result's scale, and copies all others as they are.
std::vector<Tensor> piecesOf(Call &call) {
  std::vector<Tensor> pieces = call.inputs();
  if (call.input().type() != ElementType::UInt8)
    return pieces;
  const auto &tables = call.prepared([&] {
    std::vector<std::optional<StoredTable>> all(pieces.size());
    for (const auto [index, table] : llvm::enumerate(all))
      table = tableBetween(affineOf(call.inputInfo(index)), affineOf(call.outputInfo()));
    return all;
  });
  for (const auto [index, piece, table] : llvm::enumerate(pieces, tables)) {
    if (table) {
      piece = call.scratch(piece.type(), piece.shape());
      table->apply(call.input(index), piece);
    }
  }
  return pieces;
}

void concatenate(Call &call) {
  // The runtime joins scalars into a list.
  if (call.input().rank() == 0)
    return pack(call);
  Tensor &output =
      join(call, piecesOf(call), resolveAxis(call.options().integer("axis"), call.input().rank()));
  if (const Clamp bounds = activationOf(call.options());
      bounds != Clamp() && output.type() == ElementType::Float32)
    simd::clamp(bounds, output.data(), output.writable(), output.count());
}

} // namespace

std::span<const Kernel> sliceKernels() {
  static constexpr Kernel kernels[] = {
      {"CONCATENATION", "Q Q* -> Q", concatenate},
      {"DYNAMIC_UPDATE_SLICE", "Q Q i -> Q", dynamicUpdateSlice},
      {"PACK", "Q Q* -> Q", pack},
      {"SLICE", "Q i i -> Q", slice},
      {"SPLIT", "i Q -> Q Q*", split},
      {"SPLIT_V", "Q i i -> Q Q*", splitV},
      {"STRIDED_SLICE", "Q i i i -> Q", stridedSlice},
      {"UNPACK", "Q -> Q Q*", unpack},
  };
  return kernels;
}

} // namespace quantlens::exec
