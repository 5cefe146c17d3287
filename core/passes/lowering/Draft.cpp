#include "core/passes/lowering/Draft.h"

#include "core/exec/ConstantData.h"
#include "core/exec/Lowering.h"
#include "core/exec/Plan.h"
#include "core/formats/tensorflow/Knowledge.h"
#include "core/ir/BuiltinOp.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/tensorflow/FakeQuant.h"

#include <mlir/IR/TypeUtilities.h>

namespace quantlens::passes::lowering {
using namespace mlir;
using tensorflow::Knowledge;

namespace {

/// A tensor of more elements than this is not worth storing where an op makes it from little.
constexpr int64_t mostGeneratedElements = 1 << 20;

bool onlyRearranges(StringRef builtin) {
  return builtin == "TRANSPOSE" || builtin == "RESHAPE" || builtin == "EXPAND_DIMS" ||
         builtin == "SQUEEZE";
}

bool isWorthComputing(Operation *op) {
  int64_t most = mostGeneratedElements;
  for (const Value operand : op->getOperands()) {
    const ElementsAttr data = ir::constantAttrOf(operand);
    const auto dense = dyn_cast_if_present<DenseElementsAttr>(data);
    const auto count = data ? checkedElementCount(data.getShapedType().getShape()) : std::nullopt;
    if (!count || (dense && dense.isSplat() && *count > mostGeneratedElements))
      return false;
    most += *count;
  }
  return !ir::factsOf(op)->hasEffects && llvm::all_of(op->getResultTypes(), [&](Type type) {
    const auto shaped = cast<ShapedType>(type);
    return !shaped.hasStaticShape() || checkedElementCount(shaped.getShape(), most);
  });
}

/// The results of a builtin on constants. Throws an Error if the executor cannot give them.
SmallVector<ElementsAttr> compute(Operation *op) {
  exec::Program program;
  const auto addTensors = [&](ValueRange values) {
    std::vector<exec::TensorId> ids;
    for (const Value value : values) {
      const std::optional<ElementType> type = ir::elementTypeOf(value.getType());
      const ElementsAttr attribute = ir::constantAttrOf(value);
      const std::optional<Bytes> data = attribute ? ir::bytesOf(attribute) : Bytes();
      if (!type || !isConvertible(*type) || ir::quantizedTypeOf(value.getType()) || !data)
        fail("it has no plain numbers");
      ids.push_back(static_cast<exec::TensorId>(program.tensors.size()));
      exec::TensorInfo &tensor = program.tensors.emplace_back(exec::TensorInfo{.type = *type});
      if (attribute)
        tensor.value = exec::decodeConstant(*type, attribute.getShapedType().getShape(), *data);
    }
    return ids;
  };
  const exec::Op step{builtinOf(op).str(), addTensors(op->getOperands()),
                      addTensors(op->getResults()),
                      exec::optionsIn(cast<ir::tfl::BuiltinOp>(op).options())};
  program.functions.push_back({{}, step.outputs, {step}});
  const exec::Plan plan(std::move(program));

  SmallVector<ElementsAttr> results;
  for (const auto [id, type] : llvm::zip_equal(step.outputs, op->getResultTypes())) {
    const exec::Tensor &tensor = plan.program().tensors[id].value;
    // Copied, as it may share the memory of an operand that is released first.
    results.push_back(ir::makeConstantAttr(cast<TensorType>(type).clone(tensor.shape()),
                                           Bytes::copyOf(tensor.bytes().span())));
  }
  return results;
}

/// Where the elements along `axis` of `from` lie after a reshape to `to`, if still along one axis.
std::optional<int32_t> axisAfterReshape(ArrayRef<int64_t> from, size_t axis, ArrayRef<int64_t> to) {
  const int64_t stride = ShapedType::getNumElements(from.drop_front(axis + 1));
  for (size_t candidate = 0; candidate < to.size(); ++candidate)
    if (ShapedType::getNumElements(to.drop_front(candidate + 1)) == stride && from[axis] > 0 &&
        to[candidate] % from[axis] == 0)
      return static_cast<int32_t>(candidate);
  return std::nullopt;
}

} // namespace

Options optionsOf(Operation *builtin) {
  Options options;
  for (const NamedAttribute option : cast<ir::tfl::BuiltinOp>(builtin).options())
    options.emplace_back(option.getName().getValue(), option.getValue());
  return options;
}

Draft::Draft(Operation *original) : original_(original), builder_(original->getContext()) {
  builder_.setInsertionPointToEnd(&block_);
}

Values Draft::createAll(StringRef builtin, TypeRange results, ValueRange operands,
                        const Options &options) {
  OperationState state(original_->getLoc(), "tfl." + builtin.lower(), operands, results, {});
  for (const auto &[name, option] : options) {
    state.attributes.set(
        name,
        std::visit(llvm::makeVisitor(
                       [&](bool flag) -> Attribute { return builder_.getBoolAttr(flag); },
                       [&](int64_t number) -> Attribute {
                         return builder_.getIntegerAttr(
                             builder_.getIntegerType(std::in_range<int32_t>(number) ? 32 : 64),
                             number);
                       },
                       [&](float number) -> Attribute { return builder_.getF32FloatAttr(number); },
                       [&](StringRef text) -> Attribute { return builder_.getStringAttr(text); },
                       [&](Attribute attribute) { return attribute; }),
                   option));
  }
  Operation *op = builder_.create(state);
  if (!isWorthComputing(op))
    return op->getResults();
  Values constants;
  try {
    for (const ElementsAttr data : compute(op))
      constants.push_back(constant(data));
  } catch (const Error &) {
    // The runtime has kernels that the executor lacks, and reports a broken op by itself.
    return op->getResults();
  }
  const auto named = llvm::find_if(operands, ir::infoOf);
  if (named != operands.end() && constants.size() == 1)
    handOnName(*named, constants.front());
  return constants;
}

Value Draft::create(StringRef builtin, Type result, ValueRange operands, const Options &options) {
  if (onlyRearranges(builtin))
    if (const Value simpler = simplified(builtin, result, operands, options))
      return simpler;
  return createAll(builtin, result, operands, options).front();
}

Value Draft::simplified(StringRef builtin, Type result, ValueRange operands,
                        const Options &options) {
  if (builtin == "RESHAPE") {
    const auto ranked = dyn_cast<RankedTensorType>(result);
    if (ranked && ranked.getNumDynamicDims() <= 1 && operands[0].getType() == result)
      return operands[0];
    if (Operation *earlier = definedBy(operands[0], "RESHAPE"))
      return create(builtin, result, {earlier->getOperand(0), operands[1]});
  }
  return rearrangedWeights(builtin, result, operands, options);
}

Value Draft::rearrangedWeights(StringRef builtin, Type result, ValueRange operands,
                               const Options &options) {
  const std::optional<Weights> weights = weightsOf(operands[0]);
  if (!weights || !weights->quantized)
    return nullptr;
  Values bare(operands);
  bare[0] = weights->constant;
  const Value moved = createAll(builtin, result, bare, options).front();
  if (!ir::constantAttrOf(moved))
    return nullptr;

  std::optional<int32_t> axis = ir::paramsOf(ir::quantizedTypeOf(weights->quantized)).axis;
  if (axis && std::cmp_greater_equal(*axis, shapeOf(bare[0]).size()))
    return nullptr;
  if (axis && builtin == "TRANSPOSE") {
    const Integers order = constantIntegersOf(operands[1]).value_or(Integers());
    axis = static_cast<int32_t>(llvm::find(order, *axis) - order.begin());
  } else if (axis) {
    axis = axisAfterReshape(shapeOf(bare[0]), *axis, shapeOf(moved));
  }
  const Type quantized = moveQuantizedType(weights->quantized, moved.getType(), axis);
  return quantized ? pair(moved, quantized) : nullptr;
}

Value Draft::constant(ElementsAttr data) {
  return ir::createConstant(builder_, original_->getLoc(), data.getType(), data)->getResult(0);
}

Value Draft::integers(ArrayRef<int64_t> values, std::optional<ArrayRef<int64_t>> shape) {
  const int64_t count = std::ssize(values);
  const auto narrow = llvm::map_to_vector(values, [](int64_t value) {
    return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
  });
  return constant(DenseElementsAttr::get(
      RankedTensorType::get(shape.value_or(count), builder_.getI32Type()), ArrayRef(narrow)));
}

Value Draft::real(float value, ArrayRef<int64_t> shape) {
  if (!checkedElementCount(shape))
    fail("the number of its channels is not known");
  return constant(
      DenseElementsAttr::get(RankedTensorType::get(shape, builder_.getF32Type()), value));
}

Value Draft::pair(Value value, Type quantized) {
  const Location location = original_->getLoc();
  const Value stored = ir::tfl::QuantizeOp::create(builder_, location, quantized, value, quantized);
  return ir::tfl::DequantizeOp::create(builder_, location, value.getType(), stored);
}

Value Draft::unary(StringRef builtin, Value value) {
  return create(builtin, value.getType(), value);
}

Value Draft::binary(StringRef builtin, Value left, Value right, Type element) {
  const std::optional<tensorflow::Sizes> leftShape = Knowledge::of(left).shape;
  const std::optional<tensorflow::Sizes> rightShape = Knowledge::of(right).shape;
  Knowledge result;
  if (leftShape && rightShape)
    result.shape = tensorflow::broadcastSizes(*leftShape, *rightShape);
  Options options;
  if (builtin == "ADD" || builtin == "SUB" || builtin == "MUL" || builtin == "DIV")
    options.emplace_back(fusedActivation, "NONE");
  return create(
      builtin,
      result.appliedTo(UnrankedTensorType::get(element ? element : getElementTypeOrSelf(left))),
      {left, right}, options);
}

Value Draft::transpose(Value value, ArrayRef<int64_t> order) {
  if (llvm::is_sorted(order))
    return value;
  const auto type = cast<TensorType>(value.getType());
  if (type.hasRank() && type.getRank() != std::ssize(order))
    fail("a tensor that it reads has rank {0} instead of {1}", type.getRank(), order.size());
  const auto shape = llvm::map_to_vector(order, [&](int64_t axis) {
    return type.hasRank() ? type.getDimSize(axis) : ShapedType::kDynamic;
  });
  return create("TRANSPOSE", type.clone(shape), {value, integers(order)});
}

Value Draft::reshape(Value value, ArrayRef<int64_t> shape) {
  Integers stated(shape);
  std::ranges::replace(stated, ShapedType::kDynamic, -1);
  return create("RESHAPE", cast<TensorType>(value.getType()).clone(shape),
                {value, integers(stated)});
}

Value Draft::pad(Value value, ArrayRef<int64_t> margins, Value filling) {
  if (llvm::count(margins, 0) == std::ssize(margins))
    return value;
  const int64_t rank = std::ssize(margins) / 2;
  Knowledge padded{Knowledge::of(value).shape.value_or(tensorflow::Sizes(rank))};
  for (auto [axis, size] : llvm::zip(llvm::seq(rank), *padded.shape))
    size = size + margins[2 * axis] + margins[2 * axis + 1];
  Values operands = {value, integers(margins, ArrayRef<int64_t>({rank, 2}))};
  if (filling)
    operands.push_back(filling);
  return create(filling ? "PADV2" : "PAD", padded.appliedTo(value.getType()), operands);
}

Value Draft::toInt32(Value value) {
  const auto type = cast<TensorType>(value.getType());
  if (type.getElementType().isSignlessInteger(32))
    return value;
  if (const std::optional<Integers> values = constantIntegersOf(value))
    return integers(*values, type.getShape());
  return create("CAST", type.cloneWith(std::nullopt, builder_.getI32Type()), value);
}

void Draft::insert(RewriterBase &rewriter, ArrayRef<Value> needed, TensorNamer &namer) {
  const auto isNeeded = [&](Value value) { return llvm::is_contained(needed, value); };
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block_)))
    if (isOpTriviallyDead(&op) && llvm::none_of(op.getResults(), isNeeded))
      op.erase();

  const StringRef stem =
      original_->getNumResults() ? ir::sourceNameOf(original_->getResult(0)) : "";
  rewriter.setInsertionPoint(original_);
  for (Operation &op : llvm::make_early_inc_range(block_)) {
    op.setLoc(ir::derivedFrom(original_->getLoc()));
    const bool isConstant = !ir::isOperator(&op);
    if (const auto info = isConstant ? ir::infoOf(op.getResult(0)) : nullptr)
      namer.name(&op, info.getName());
    else if (!stem.empty() && !isa<ir::QuantizeLike, ir::DequantizeLike>(op))
      namer.name(&op, stem + "/" + (isConstant ? "constant" : op.getName().stripDialect()));
    op.remove();
    rewriter.insert(&op);
  }
}

void Draft::replace(RewriterBase &rewriter, ArrayRef<Value> results, TensorNamer &namer) {
  const auto isNew = llvm::map_to_vector(
      results, [&](Value value) { return value && value.getParentBlock() == &block_; });
  Operation *before = original_->getPrevNode();
  insert(rewriter, results, namer);

  Operation *heir = nullptr;
  for (Operation *op = original_->getPrevNode(); op != before; op = op->getPrevNode())
    if (!heir || (onlyRearranges(builtinOf(heir)) && ir::isOperator(op) &&
                  !isa<ir::QuantizeLike, ir::DequantizeLike>(op)))
      heir = op;
  if (heir)
    heir->setLoc(original_->getLoc());
  for (auto [old, value, wasMade] : llvm::zip(original_->getResults(), Values(results), isNew)) {
    if (!wasMade)
      continue;
    handOnName(old, value);
    if (!ir::constantAttrOf(value)) {
      Knowledge known = Knowledge::of(value);
      known.reconcileWith(old.getType());
      value.setType(known.appliedTo(value.getType()));
    }
  }
  replaceOp(rewriter, original_, results);
}

} // namespace quantlens::passes::lowering
