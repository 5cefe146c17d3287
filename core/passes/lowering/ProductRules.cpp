#include "core/formats/tensorflow/Knowledge.h"
#include "core/passes/lowering/Rules.h"
#include "core/support/Error.h"

namespace quantlens::passes::lowering {
using namespace mlir;
using tensorflow::Size;

namespace {

/// `weights` has one row for each output.
Value fullyConnected(Draft &draft, Value input, Value weights) {
  const auto type = cast<TensorType>(input.getType());
  const int64_t outputs = shapeOf(weights).front();
  Type result = type;
  if (type.hasRank()) {
    Integers shape(type.getShape());
    shape[resolveAxis(-1, shape.size())] = outputs;
    result = type.clone(shape);
  }
  return draft.create(
      "FULLY_CONNECTED", result, {input, weights, draft.zeroBias(outputs)},
      {{fusedActivation, "NONE"}, {"keep_num_dims", !type.hasRank() || type.getRank() != 2}});
}

Value batchMatMul(Draft &draft, Type result, Value left, Value right, bool flipsLeft = false,
                  bool flipsRight = false) {
  constexpr int64_t highestRank = 5;
  if (const auto ranked = dyn_cast<RankedTensorType>(result);
      ranked && ranked.getRank() > highestRank)
    fail("BATCH_MATMUL takes at most {0} axes", highestRank);
  return draft.create("BATCH_MATMUL", result, {left, right},
                      {{"adj_x", flipsLeft}, {"adj_y", flipsRight}});
}

/// Before: MatMul(%x, %y), or BatchMatMul
/// After:  fully_connected(%x, transposed %y, zeros) for a constant matrix %y, else batch_matmul
Values matMul(Node node, Draft &draft) {
  const bool isPlain = node.kind() == "MatMul";
  const bool flipsLeft = node.flag(isPlain ? "transpose_a" : "adj_x");
  const bool flipsRight = node.flag(isPlain ? "transpose_b" : "adj_y");
  const Value left = floatOperand(node, 0);
  const Value right = floatOperand(node, 1);
  if (!weightsOf(right) || shapeOf(right).size() != 2 || (flipsLeft && !isPlain))
    return {batchMatMul(draft, node.resultType(), left, right, flipsLeft, flipsRight)};
  return {fullyConnected(draft, flipsLeft ? draft.transpose(left, {1, 0}) : left,
                         flipsRight ? right : draft.transpose(right, {1, 0}))};
}

/// A tensor with a letter for each axis.
struct Term {
  Value value;
  std::string labels;

  bool has(char label) const { return labels.find(label) != std::string::npos; }
  int64_t axisOf(char label) const { return static_cast<int64_t>(labels.find(label)); }
  /// Its labels that `isWanted`, in its order.
  std::string select(function_ref<bool(char)> isWanted) const {
    std::string selected;
    llvm::copy_if(labels, std::back_inserter(selected), isWanted);
    return selected;
  }
};

/// The axes of a term whose sizes multiply to the size of one new axis.
struct Extent {
  const Term *term;
  std::string labels;
};

class EinsumLowering {
public:
  explicit EinsumLowering(Draft &draft) : draft_(draft) {}

  Term summedExcept(const Term &term, const std::string &kept) {
    Term result{term.value,
                term.select([&](char label) { return StringRef(kept).contains(label); })};
    Integers axes;
    Integers shape;
    for (const auto [axis, label] : llvm::enumerate(term.labels)) {
      if (StringRef(term.labels).count(label) > 1)
        fail("its equation takes a diagonal");
      if (result.has(label))
        shape.push_back(shapeOf(term.value)[axis]);
      else
        axes.push_back(static_cast<int64_t>(axis));
    }
    if (!axes.empty())
      result.value = draft_.create("SUM", cast<TensorType>(term.value.getType()).clone(shape),
                                   {term.value, draft_.integers(axes)}, {{"keep_dims", false}});
    return result;
  }

  Value ordered(const Term &term, const std::string &labels) {
    if (!std::ranges::is_permutation(labels, term.labels))
      fail("its equation is not valid");
    return draft_.transpose(
        term.value, llvm::map_to_vector(labels, [&](char label) { return term.axisOf(label); }));
  }

  Term product(const Term &left, const Term &right, const Term &wanted) {
    const std::string batch = wanted.select([&](char c) { return left.has(c) && right.has(c); });
    const std::string summed = left.select([&](char c) { return !wanted.has(c); });
    const std::string rows = left.select([&](char c) { return !right.has(c); });
    const std::string columns = right.select([&](char c) { return !left.has(c); });
    if (batch.empty() && weightsOf(right.value)) {
      const Value weights = grouped(right, "", {columns, summed});
      const Value result = fullyConnected(draft_, grouped(left, rows, {summed}), weights);
      return {reshaped(result, each({{&left, rows}, {&right, columns}})), rows + columns};
    }
    const Value first = grouped(left, batch, {rows, summed});
    const Value second = grouped(right, batch, {summed, columns});
    tensorflow::Sizes sizes =
        tensorflow::broadcastSizes(tensorflow::Sizes(shapeOf(first).drop_back(2)),
                                   tensorflow::Sizes(shapeOf(second).drop_back(2)));
    sizes.append({shapeOf(first)[batch.size()], shapeOf(second).back()});
    const Type type = tensorflow::Knowledge{sizes}.appliedTo(first.getType());
    const Term result{batchMatMul(draft_, type, first, second), batch};
    return {reshaped(result.value, each({{&result, batch}, {&left, rows}, {&right, columns}})),
            batch + rows + columns};
  }

private:
  /// One extent for each of the labels.
  static SmallVector<Extent> each(ArrayRef<Extent> groups) {
    SmallVector<Extent> extents;
    for (const Extent &group : groups)
      for (const char label : group.labels)
        extents.push_back({group.term, {label}});
    return extents;
  }

  /// The term with the axes `leading` first, followed by one axis for each group.
  Value grouped(const Term &term, std::string leading, ArrayRef<std::string> groups) {
    SmallVector<Extent> extents = each(Extent{&term, leading});
    for (const std::string &group : groups) {
      extents.push_back({&term, group});
      leading += group;
    }
    const Value value = ordered(term, leading);
    const auto isSingle = [](const std::string &group) { return group.size() == 1; };
    return llvm::all_of(groups, isSingle) ? value : reshaped(value, extents);
  }

  static Size sizeOf(const Extent &extent) {
    Size size = 1;
    for (const char label : extent.labels)
      size = size * shapeOf(extent.term->value)[extent.term->axisOf(label)];
    return size;
  }

  Value sizeAtRunTime(const Extent &extent) {
    if (const Size size = sizeOf(extent); size.isKnown())
      return draft_.integer(size.value());
    const Value one = draft_.integer(1);
    const auto scalar = cast<TensorType>(one.getType());
    const Value source = extent.term->value;
    const Value sizes = draft_.create("SHAPE", scalar.clone(std::ssize(shapeOf(source))), source,
                                      {{"out_type", "INT32"}});
    Value size;
    for (const char label : extent.labels) {
      const Value factor = draft_.create(
          "GATHER", scalar, {sizes, draft_.integer(extent.term->axisOf(label))}, {{"axis", 0}});
      size = size ? draft_.binary("MUL", size, factor) : factor;
    }
    return size;
  }

  Value reshaped(Value value, ArrayRef<Extent> extents) {
    const auto shape =
        llvm::map_to_vector(extents, [](const Extent &extent) { return sizeOf(extent).value(); });
    if (llvm::count(shape, ShapedType::kDynamic) <= 1)
      return draft_.reshape(value, shape);
    const auto sizes =
        llvm::map_to_vector(extents, [&](const Extent &extent) { return sizeAtRunTime(extent); });
    const Value packed =
        draft_.create("PACK", cast<TensorType>(sizes[0].getType()).clone(std::ssize(sizes)), sizes,
                      {{"values_count", std::ssize(sizes)}, {"axis", 0}});
    return draft_.create("RESHAPE", cast<TensorType>(value.getType()).clone(shape),
                         {value, packed});
  }

  Draft &draft_;
};

/// Before: Einsum(%a, %b)
/// After:  one matrix product, between the transposes and reshapes that make it one
Values einsum(Node node, Draft &draft) {
  const unsigned count = node.op()->getNumOperands();
  if (count != 1 && count != 2)
    fail("it does not have one or two operands");
  SmallVector<size_t> ranks;
  for (unsigned index = 0; index < count; ++index)
    ranks.push_back(shapeOf(floatOperand(node, index)).size());
  const tensorflow::EinsumLabels labels = node.einsumLabels(ranks);
  EinsumLowering lowering(draft);
  const auto operand = [&](unsigned index) {
    return lowering.summedExcept({node.operand(index), labels.operands[index]},
                                 count == 1 ? labels.result
                                            : labels.result + labels.operands[1 - index]);
  };
  Term result = operand(0);
  if (count == 2)
    result = lowering.product(result, operand(1), {nullptr, labels.result});
  return {lowering.ordered(result, labels.result)};
}

} // namespace

std::vector<Rule> productRules() {
  return {
      {"LowerMatrixProduct", "MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3", matMul},
      {"LowerEinsum", "Einsum", einsum},
  };
}

} // namespace quantlens::passes::lowering
