#include "core/formats/tensorflow/ShapeRules.h"
#include "core/ir/tf/TfTypes.h"
#include "core/support/Error.h"

namespace quantlens::tensorflow {
using llvm::ArrayRef;

namespace {

Results withSameValues(const ShapeQuery &op, Sizes shape) {
  return {Knowledge{std::move(shape), op.known().values}};
}

/// The operands' values one after the other, which is how their first axes join.
std::optional<Sizes> joinedValues(ArrayRef<Knowledge> operands) {
  Sizes values;
  for (const Knowledge &operand : operands) {
    if (!operand.values)
      return std::nullopt;
    llvm::append_range(values, *operand.values);
  }
  return values;
}

/// What any of the operands says of the shape that they all have.
Sizes sharedShape(ArrayRef<Knowledge> operands) {
  std::optional<Sizes> shape;
  for (const Knowledge &operand : operands) {
    if (!shape)
      shape = operand.shape;
    else if (operand.shape)
      for (auto [size, other] : llvm::zip(*shape, *operand.shape))
        size = size.orElse(other);
  }
  if (!shape)
    fail("no operand has a known rank");
  return *shape;
}

Results shapes(const ShapeQuery &op) {
  Results results;
  for (const Knowledge &operand : op.operands())
    results.push_back({Sizes{operand.shape ? std::ssize(*operand.shape) : Size()}, operand.shape});
  return results;
}

Results scalar(Size value) {
  return {Knowledge{Sizes(), Sizes{value}}};
}

Results merge(const ShapeQuery &op) {
  Knowledge merged = op.known();
  for (const Knowledge &operand : op.operands())
    merged = merged.joinedWith(operand);
  return {merged, Knowledge{Sizes()}};
}

Results ensureShape(const ShapeQuery &op) {
  Knowledge known = op.known();
  const auto stated = ir::tf::attributeOf<ir::tf_type::ShapeAttr>(op.op(), "shape");
  if (stated && !stated.getUnranked())
    known.reconcileWith(op.resultType().clone(stated.getShape()));
  return {known};
}

Results reshape(const ShapeQuery &op) {
  Sizes shape = op.values(1);
  std::ranges::replace(shape, Size(-1), Size());
  if (llvm::count(shape, Size()) == 1 && op.known().shape) {
    Size &rest = *llvm::find(shape, Size());
    rest = 1;
    rest = productOf(op.shape()) / productOf(shape);
  }
  return withSameValues(op, shape);
}

Results expandDims(const ShapeQuery &op) {
  Sizes shape = op.shape();
  shape.insert(shape.begin() + op.axis(1, shape.size() + 1), 1);
  return withSameValues(op, shape);
}

Results squeeze(const ShapeQuery &op) {
  Sizes shape = op.shape();
  const Integers axes = op.integers("squeeze_dims");
  const Size dropped = axes.empty() ? 1 : -1;
  if (axes.empty() && llvm::is_contained(shape, Size()))
    return {};
  for (const int64_t axis : axes)
    shape[resolveAxis(axis, shape.size())] = dropped;
  llvm::erase(shape, dropped);
  return withSameValues(op, shape);
}

Results transpose(const ShapeQuery &op) {
  const Sizes input = op.shape(0, op.values(1).size());
  return shaped(
      llvm::map_to_vector<4>(op.axes(1, input.size()), [&](size_t axis) { return input[axis]; }));
}

Results concat(const ShapeQuery &op) {
  const bool isAxisFirst = op.kind() == "Concat";
  const size_t axisOperand = isAxisFirst ? 0 : op.operands().size() - 1;
  op.known(axisOperand);
  const ArrayRef<Knowledge> parts = op.operands().slice(isAxisFirst, op.operands().size() - 1);
  Sizes shape = sharedShape(parts);
  const size_t axis = op.axis(axisOperand, shape.size());
  shape[axis] = 0;
  for (const Knowledge &part : parts)
    shape[axis] =
        shape[axis] + (part.shape && axis < part.shape->size() ? (*part.shape)[axis] : Size());
  return {Knowledge{shape, axis == 0 ? joinedValues(parts) : std::nullopt}};
}

Results pack(const ShapeQuery &op) {
  Sizes shape = sharedShape(op.operands());
  const size_t axis = resolveAxis(op.integer("axis"), shape.size() + 1);
  shape.insert(shape.begin() + axis, std::ssize(op.operands()));
  return {Knowledge{shape, axis == 0 ? joinedValues(op.operands()) : std::nullopt}};
}

Results unpack(const ShapeQuery &op) {
  Sizes shape = op.shape();
  shape.erase(shape.begin() + resolveAxis(op.integer("axis"), shape.size()));
  Results results(op.op()->getNumResults(), Knowledge{shape});
  if (shape.empty() && op.known().values)
    for (auto [result, value] : llvm::zip(results, *op.known().values))
      result.values = Sizes{value};
  return results;
}

Results split(const ShapeQuery &op) {
  Sizes shape = op.shape(1);
  const unsigned count = op.op()->getNumResults();
  Size &size = shape[op.axis(0, shape.size())];
  size = size / count;
  return Results(count, Knowledge{shape});
}

Results splitBySizes(const ShapeQuery &op) {
  Sizes shape = op.shape();
  const size_t axis = op.axis(2, shape.size());
  const Sizes sizes = op.values(1);
  // The -1 among the sizes takes one off their sum.
  const Size rest = shape[axis] - std::accumulate(sizes.begin(), sizes.end(), Size(1));
  Results results;
  for (const Size size : sizes) {
    shape[axis] = size == -1 ? rest : size;
    results.push_back({shape});
  }
  return results;
}

/// The positions that a slice takes along one axis.
struct Run {
  Size first;
  Size count;
  Size step = 1;
};

Results slicedFrom(const ShapeQuery &op, Sizes shape, ArrayRef<Run> runs) {
  Knowledge result{std::move(shape)};
  if (!op.known().values || runs.size() != 1)
    return {result};
  const Sizes input = op.values(0);
  Sizes &values = result.values.emplace();
  for (int64_t index = 0; index < std::min(runs[0].count.value(), std::ssize(input)); ++index)
    values.push_back(
        input[resolveAxis((runs[0].first + runs[0].step * index).value(), input.size())]);
  return {result};
}

Results slice(const ShapeQuery &op) {
  Sizes shape = op.values(2);
  llvm::SmallVector<Run> runs;
  for (auto [size, first, whole] :
       llvm::zip_equal(shape, op.values(1, shape.size()), op.shape(0, shape.size()))) {
    size = size == -1 ? whole - first : size;
    runs.push_back({first, first.isKnown() ? size : Size()});
  }
  return slicedFrom(op, shape, runs);
}

/// An absent bound is the axis's end in that direction.
Run runAlong(Size whole, std::optional<Size> begin, std::optional<Size> end, Size step) {
  if (!whole.isKnown() || !step.isKnown() || begin == Size() || end == Size())
    return {};
  const bool isForwards = step.value() > 0;
  const int64_t lowest = isForwards ? 0 : -1;
  const int64_t highest = whole.value() + lowest;
  const auto clamped = [&](Size bound) {
    return std::clamp((bound.value() < 0 ? bound + whole : bound).value(), lowest, highest);
  };
  const Size first = begin ? clamped(*begin) : (isForwards ? lowest : highest);
  const Size last = end ? clamped(*end) : (isForwards ? highest : lowest);
  const Size count = 0 - (first - last) / step;
  return {first, count.isKnown() ? std::max<int64_t>(count.value(), 0) : count, step};
}

Results stridedSlice(const ShapeQuery &op) {
  const Sizes input = op.shape();
  const Sizes begins = op.values(1);
  const Sizes ends = op.values(2, begins.size());
  const Sizes steps = op.values(3, begins.size());
  const auto has = [&](llvm::StringRef mask, size_t entry) {
    return (op.integer(mask) >> entry & 1) != 0;
  };
  Sizes shape;
  llvm::SmallVector<Run> runs;
  const auto keepAxesUpTo = [&](int64_t end) {
    while (std::ssize(runs) < end) {
      shape.push_back(input[runs.size()]);
      runs.push_back({0, shape.back()});
    }
  };
  for (size_t entry = 0; entry < begins.size(); ++entry) {
    if (has("ellipsis_mask", entry)) {
      const auto later = llvm::seq(entry + 1, begins.size());
      keepAxesUpTo(std::ssize(input) -
                   llvm::count_if(later, [&](size_t next) { return !has("new_axis_mask", next); }));
    } else if (has("new_axis_mask", entry)) {
      shape.push_back(1);
    } else if (has("shrink_axis_mask", entry)) {
      runs.push_back({begins[entry], begins[entry].isKnown() ? 1 : Size()});
    } else {
      const auto bound = [&](llvm::StringRef mask, const Sizes &bounds) {
        return has(mask, entry) ? std::nullopt : std::optional(bounds[entry]);
      };
      runs.push_back(runAlong(input[resolveAxis(std::ssize(runs), input.size())],
                              bound("begin_mask", begins), bound("end_mask", ends), steps[entry]));
      shape.push_back(runs.back().count);
    }
  }
  keepAxesUpTo(std::ssize(input));
  return slicedFrom(op, shape, runs);
}

Results gather(const ShapeQuery &op) {
  const Sizes table = op.shape(0);
  const Sizes indices = op.shape(1);
  const bool hasAxis = op.kind() == "GatherV2";
  const size_t axis = hasAxis ? op.axis(2, table.size()) : resolveAxis(0, table.size());
  const int64_t stated = hasAxis ? op.integer("batch_dims") : 0;
  const size_t batchRank = resolveAxis(stated < 0 ? stated - 1 : stated, indices.size() + 1);
  Results results = shaped(
      concatenated({ArrayRef(table).take_front(axis), ArrayRef(indices).drop_front(batchRank),
                    ArrayRef(table).drop_front(axis + 1)}));
  if (table.size() == 1 && op.known(0).values && op.known(1).values) {
    const Sizes values = op.values(0);
    results[0].values = llvm::map_to_vector<4>(op.values(1), [&](Size index) {
      return index.isKnown() ? values[resolveAxis(index.value(), values.size())] : Size();
    });
  }
  return results;
}

Results gatherNd(const ShapeQuery &op) {
  const Sizes table = op.shape(0);
  const Sizes indices = op.shape(1);
  const size_t depth =
      resolveAxis(indices[resolveAxis(-1, indices.size())].value(), table.size() + 1);
  return shaped(concatenated({ArrayRef(indices).drop_back(), ArrayRef(table).drop_front(depth)}));
}

Results pad(const ShapeQuery &op) {
  Sizes shape = op.shape();
  const Sizes padding = op.values(1, 2 * shape.size());
  for (auto [axis, size] : llvm::enumerate(shape))
    size = size + padding[2 * axis] + padding[2 * axis + 1];
  return shaped(shape);
}

Results tile(const ShapeQuery &op) {
  Sizes shape = op.shape();
  for (auto [size, times] : llvm::zip_equal(shape, op.values(1, shape.size())))
    size = size * times;
  return shaped(shape);
}

Results range(const ShapeQuery &op) {
  const Size first = op.values(0, 1)[0];
  const Size step = op.values(2, 1)[0];
  const Size count = 0 - (first - op.values(1, 1)[0]) / step;
  Sizes values;
  for (int64_t index = 0; index < std::min(count.value(), Knowledge::mostValues); ++index)
    values.push_back(first + step * index);
  return {Knowledge{Sizes{count}, values}};
}

Results oneHot(const ShapeQuery &op) {
  Sizes shape = op.shape();
  shape.insert(shape.begin() + resolveAxis(op.integer("axis"), shape.size() + 1),
               op.values(1, 1)[0]);
  return shaped(shape);
}

Results depthAndSpace(const ShapeQuery &op) {
  Sizes shape = op.shape(0, 4);
  const Size block = op.integer("block_size");
  const size_t channels = op.isChannelsFirst() ? 1 : 3;
  const bool isToSpace = op.kind() == "DepthToSpace";
  for (size_t axis = 1; axis < 4; ++axis) {
    const Size factor = axis == channels ? block * block : block;
    shape[axis] = (axis == channels) == isToSpace ? shape[axis] / factor : shape[axis] * factor;
  }
  return shaped(shape);
}

Results batchAndSpace(const ShapeQuery &op) {
  Sizes shape = op.shape();
  const Sizes blocks = op.values(1);
  const Sizes margins = op.values(2, 2 * blocks.size());
  const bool isToSpace = op.kind() == "BatchToSpaceND";
  for (const auto [axis, block] : llvm::enumerate(blocks)) {
    Size &size = shape[resolveAxis(static_cast<int64_t>(axis) + 1, shape.size())];
    const Size margin = margins[2 * axis] + margins[2 * axis + 1];
    size = isToSpace ? size * block - margin : (size + margin) / block;
    shape[0] = isToSpace ? shape[0] / block : shape[0] * block;
  }
  return shaped(shape);
}

Results zerosLike(const ShapeQuery &op) {
  Knowledge known = op.known();
  if (known.values)
    llvm::fill(*known.values, 0);
  return {known};
}

template <size_t Operand>
Results shapeFromOperand(const ShapeQuery &op) {
  return shaped(op.values(Operand));
}

const ShapeRule rules[] = {
    {"Cast Enter Exit IdentityN", [](const ShapeQuery &op) { return Results(op.operands()); }},
    {"EnsureShape", ensureShape},
    {"Switch", [](const ShapeQuery &op) { return Results(2, op.known()); }},
    {"Merge", merge},
    {"Shape ShapeN", shapes},
    {"Size", [](const ShapeQuery &op) { return scalar(productOf(op.shape())); }},
    {"Rank", [](const ShapeQuery &op) { return scalar(std::ssize(op.shape())); }},
    {"Reshape", reshape},
    {"ExpandDims", expandDims},
    {"Squeeze", squeeze},
    {"Transpose", transpose},
    {"Concat ConcatV2", concat},
    {"Pack", pack},
    {"Unpack", unpack},
    {"Split", split},
    {"SplitV", splitBySizes},
    {"Slice", slice},
    {"StridedSlice", stridedSlice},
    {"Gather GatherV2", gather},
    {"GatherNd", gatherNd},
    {"MirrorPad Pad PadV2", pad},
    {"Tile", tile},
    {"Range", range},
    {"ZerosLike", zerosLike},
    {"OneHot", oneHot},
    {"DepthToSpace SpaceToDepth", depthAndSpace},
    {"BatchToSpaceND SpaceToBatchND", batchAndSpace},
    {"Where", [](const ShapeQuery &op) { return shaped({Size(), std::ssize(op.shape())}); }},
    {"Fill RandomStandardNormal RandomUniform TruncatedNormal", shapeFromOperand<0>},
    {"BroadcastTo SparseToDense", shapeFromOperand<1>},
    {"ScatterNd", shapeFromOperand<2>},
};

} // namespace

ArrayRef<ShapeRule> movementShapeRules() {
  return rules;
}

} // namespace quantlens::tensorflow
