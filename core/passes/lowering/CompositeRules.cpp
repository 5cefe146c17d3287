#include "core/ir/Constants.h"
#include "core/ir/Types.h"
#include "core/ir/tf/TfTypes.h"
#include "core/passes/lowering/Rules.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"

#include <llvm/Support/EndianStream.h>
#include <mlir/IR/TypeUtilities.h>

namespace quantlens::passes::lowering {
using namespace mlir;

namespace {

/// A .tflite holds strings as their count, the offset of each and of the end, and then the text.
ElementsAttr packedStrings(DenseStringElementsAttr strings) {
  constexpr int64_t mostStrings = 1 << 24;
  if (!checkedElementCount(strings.getType().getShape(), mostStrings))
    fail("it holds too many strings");
  std::string packed;
  llvm::raw_string_ostream stream(packed);
  llvm::support::endian::Writer writer(stream, llvm::endianness::little);
  writer.write<uint32_t>(strings.size());
  size_t offset = (strings.size() + 2) * sizeof(uint32_t);
  for (const StringRef text : strings.getValues<StringRef>())
    writer.write<uint32_t>(std::exchange(offset, offset + text.size()));
  writer.write<uint32_t>(offset);
  for (const StringRef text : strings.getValues<StringRef>())
    stream << text;
  return ir::makeBlob(strings.getType(),
                      Bytes::copyOf({StringRef(packed).bytes_begin(), packed.size()}));
}

Values constant(Node node, Draft &draft) {
  const auto data = node.op()->getAttrOfType<ElementsAttr>("value");
  if (!data || !ir::elementTypeOf(data.getType()))
    fail("a .tflite cannot hold its type");
  const auto strings = dyn_cast<DenseStringElementsAttr>(data);
  return {draft.constant(strings ? packedStrings(strings) : data)};
}

/// Before: Reshape(%x, a shape that is computed from the batch size)
/// After:  reshape(%x, [-1, the other sizes])
Values reshape(Node node, Draft &draft) {
  const Value input = node.operand();
  requireType(input, "filbouswhdct");
  const auto type = dyn_cast<RankedTensorType>(node.resultType());
  if (!ir::constantAttrOf(node.operand(1)) && type && type.getNumDynamicDims() <= 1 &&
      !llvm::is_contained(type.getShape(), 0))
    return {draft.reshape(input, type.getShape())};
  Value shape = draft.toInt32(node.operand(1));
  // TensorFlow accepts a scalar for a vector of one size; the kernel would ignore it.
  if (const auto stated = dyn_cast<RankedTensorType>(shape.getType());
      stated && stated.getRank() == 0)
    shape = draft.reshape(shape, 1);
  return {draft.create("RESHAPE", node.resultType(), {input, shape})};
}

Value broadcastTo(Draft &draft, Value value, Value shape, TensorType result) {
  if (result.hasStaticShape() && value.getType() == result)
    return value;
  return draft.create("BROADCAST_TO", result, {value, shape});
}

Values broadcast(Node node, Draft &draft) {
  requireType(node.operand(), "filbousc");
  return {broadcastTo(draft, node.operand(), node.operand(1), node.resultType())};
}

Value shapeAtRunTime(Draft &draft, Value value, Type element) {
  const auto ranked = dyn_cast<RankedTensorType>(value.getType());
  return draft.create(
      "SHAPE", RankedTensorType::get(ranked ? ranked.getRank() : ShapedType::kDynamic, element),
      value, {{"out_type", StringRef(element.isInteger(64) ? "INT64" : "INT32")}});
}

Values shapes(Node node, Draft &draft) {
  Values results;
  for (unsigned index = 0; index < node.op()->getNumOperands(); ++index)
    results.push_back(
        shapeAtRunTime(draft, node.operand(index), node.resultType(index).getElementType()));
  return results;
}

Values size(Node node, Draft &draft) {
  const Value shape = shapeAtRunTime(draft, node.operand(), node.resultType().getElementType());
  return {draft.create("REDUCE_PROD", node.resultType(), {shape, draft.integers(0)},
                       {{"keep_dims", false}})};
}

Values onesLike(Node node, Draft &draft) {
  requireType(node.operand(), "fil");
  const TensorType type = node.resultType();
  const Value one = draft.create("CAST", type.clone(ArrayRef<int64_t>()), draft.integer(1));
  const Value shape =
      shapeAtRunTime(draft, node.operand(), IntegerType::get(type.getContext(), 32));
  return {draft.create("FILL", type, {shape, one})};
}

Values concatWithAxisFirst(Node node, Draft &draft) {
  requireType(node.operand(1), "filbous");
  return {draft.create("CONCATENATION", node.resultType(), node.op()->getOperands().drop_front(),
                       {{"axis", node.scalarOperand(0)}, {fusedActivation, "NONE"}})};
}

/// ADD_N has no integer kernel, so it would stay float.
Values addAll(Node node, Draft &draft) {
  Value sum = node.operand();
  requireType(sum, "fil");
  for (unsigned index = 1; index < node.op()->getNumOperands(); ++index)
    sum = draft.binary("ADD", sum, node.operand(index));
  return {sum};
}

/// The kernel takes one axis at a time.
Values reverse(Node node, Draft &draft) {
  Value value = node.operand();
  requireType(value, "filbous");
  for (const int64_t axis : node.constantOperand(1)) {
    const auto counted = static_cast<int64_t>(resolveAxis(axis, shapeOf(value).size()));
    value = draft.create("REVERSE_V2", value.getType(), {value, draft.integers(counted)});
  }
  return {value};
}

Values squaredDifference(Node node, Draft &draft) {
  requireType(node.operand(), "fi");
  const TensorType type = node.resultType();
  // Its own kernel broadcasts over four axes at most.
  if (!type.hasRank() || type.getRank() <= 4)
    return {draft.binary("SQUARED_DIFFERENCE", node.operand(0), node.operand(1))};
  const Value difference = draft.binary("SUB", node.operand(0), node.operand(1));
  return {draft.binary("MUL", difference, difference)};
}

/// Their own kernels take only floats.
Values reluOrSquare(Node node, Draft &draft) {
  const Value x = node.operand();
  const bool isRelu = node.kind() == "Relu";
  if (ir::isFloat32(x.getType()))
    return {draft.unary(isRelu ? "RELU" : "SQUARE", x)};
  requireType(x, "i");
  return {isRelu ? draft.binary("MAXIMUM", x, draft.integer(0)) : draft.binary("MUL", x, x)};
}

Values arcTangent(Node node, Draft &draft) {
  if (floatOperand(node, 0).getType() != floatOperand(node, 1).getType())
    fail("ATAN2 does not broadcast");
  return {draft.binary("ATAN2", node.operand(0), node.operand(1))};
}

Values clip(Node node, Draft &draft) {
  requireType(node.operand(), "fil");
  return {draft.binary("MAXIMUM", draft.binary("MINIMUM", node.operand(), node.operand(2)),
                       node.operand(1))};
}

Values divideUnlessByZero(Node node, Draft &draft) {
  const Value zero = draft.real(0);
  const Value isZero =
      draft.binary("EQUAL", floatOperand(node, 1), zero, IntegerType::get(zero.getContext(), 1));
  return {draft.create("SELECT_V2", node.resultType(),
                       {isZero, zero, draft.binary("DIV", node.operand(0), node.operand(1))})};
}

Value logOfOnePlus(Draft &draft, Value x) {
  return draft.unary("LOG", draft.binary("ADD", x, draft.real(1)));
}

/// max(x, 0) + log(1 + exp(-|x|)), which cannot overflow.
Value softplus(Draft &draft, Value x) {
  const Value negative = draft.binary("MUL", draft.unary("ABS", x), draft.real(-1));
  return draft.binary("ADD", draft.unary("RELU", x),
                      logOfOnePlus(draft, draft.unary("EXP", negative)));
}

Value softsign(Draft &draft, Value x) {
  return draft.binary("DIV", x, draft.binary("ADD", draft.unary("ABS", x), draft.real(1)));
}

/// ELU is x for a positive x, so the two sides can be scaled apart after it.
Value selu(Draft &draft, Value x) {
  constexpr float scale = 1.0507009873554805F;
  constexpr float alpha = 1.6732632423543772F;
  const Value unscaled =
      draft.create("LEAKY_RELU", x.getType(), draft.unary("ELU", x), {{"alpha", alpha}});
  return draft.binary("MUL", unscaled, draft.real(scale));
}

Value expMinusOne(Draft &draft, Value x) {
  return draft.binary("SUB", draft.unary("EXP", x), draft.real(1));
}

Value reciprocal(Draft &draft, Value x) {
  return draft.binary("DIV", draft.real(1), x);
}

Value tangent(Draft &draft, Value x) {
  return draft.binary("DIV", draft.unary("SIN", x), draft.unary("COS", x));
}

template <Value (*Formula)(Draft &, Value)>
Values byFormula(Node node, Draft &draft) {
  return {Formula(draft, floatOperand(node))};
}

/// Before: RFFT(%x, [n])
/// After:  rfft2d(%x with one row, [1, n])
Values realFourier(Node node, Draft &draft) {
  const int64_t length = node.scalarOperand(1);
  if (!llvm::isPowerOf2_64(length))
    fail("its builtin takes only lengths that are powers of two");
  const Value input = floatOperand(node);
  Integers shape(shapeOf(input));
  const auto row = static_cast<int64_t>(resolveAxis(-1, shape.size()));
  shape.insert(shape.begin() + row, 1);
  const Value matrix = draft.create("EXPAND_DIMS", cast<TensorType>(input.getType()).clone(shape),
                                    {input, draft.integer(row)});
  shape.back() = length / 2 + 1;
  const Value spectrum =
      draft.create("RFFT2D", node.resultType().clone(shape), {matrix, draft.integers({1, length})});
  return {draft.create(
      "SQUEEZE", node.resultType(), spectrum,
      {{"squeeze_dims", DenseI32ArrayAttr::get(input.getContext(), static_cast<int32_t>(row))}})};
}

/// The later versions of MatrixDiag and MatrixSetDiag, where they ask for the main diagonal.
Values mainDiagonal(Node node, Draft &draft) {
  requireType(node.operand(), "filous");
  const bool isSet = node.kind().contains("Set");
  const bool isPlain = node.scalarOperand(isSet ? 2 : 1) == 0 &&
                       (isSet || (node.scalarOperand(2) == -1 && node.scalarOperand(3) == -1 &&
                                  scalarOf(node.operand(4)) == 0.0F));
  if (!isPlain)
    fail("its builtin knows only the main diagonal, with zeros around it");
  return {draft.create(isSet ? "MATRIX_SET_DIAG" : "MATRIX_DIAG", node.resultType(),
                       node.op()->getOperands().take_front(isSet ? 2 : 1))};
}

/// The builtins always pad their results, and count the entries that are not padding.
Values suppressNonMaxima(Node node, Draft &draft) {
  const bool isSoft = node.kind().ends_with("V5");
  Values operands;
  for (size_t index = 0; index < (isSoft ? 6 : 5); ++index)
    operands.push_back(index == 2 ? node.operand(index) : floatOperand(node, index));
  const auto count = cast<TensorType>(draft.integer(0).getType());
  SmallVector<Type> types = {count.clone(ShapedType::kDynamic)};
  if (isSoft)
    types.push_back(withUnknownSizes(operands[1]));
  types.push_back(count);
  Values results = draft.createAll(isSoft ? "NON_MAX_SUPPRESSION_V5" : "NON_MAX_SUPPRESSION_V4",
                                   types, operands);
  if (node.kind().ends_with("V3") || !node.flag("pad_to_max_output_size"))
    for (Value &list : llvm::drop_end(results))
      list = draft.create("SLICE", list.getType(),
                          {list, draft.integers(0), draft.reshape(results.back(), 1)});
  return results;
}

Values loop(Node node, Draft &draft) {
  return draft.createAll(
      "WHILE", node.op()->getResultTypes(), node.op()->getOperands(),
      {{"cond_subgraph_index", node.callee("cond")}, {"body_subgraph_index", node.callee("body")}});
}

Values branch(Node node, Draft &draft) {
  Values operands(node.op()->getOperands());
  const auto type = cast<TensorType>(node.operand().getType());
  requireType(operands[0], "bfil");
  if (!type.getElementType().isInteger(1))
    operands[0] = draft.create(
        "CAST", type.cloneWith(std::nullopt, IntegerType::get(type.getContext(), 1)), operands[0]);
  return draft.createAll("IF", node.op()->getResultTypes(), operands,
                         {{"then_subgraph_index", node.callee("then_branch")},
                          {"else_subgraph_index", node.callee("else_branch")}});
}

Values variableHandle(Node node, Draft &draft) {
  if (!node.op()->hasAttr(tensorflow::initialValueAttr))
    fail("the variable has no value");
  return {draft.create(
      "VAR_HANDLE", node.resultType(), {},
      {{"container", node.text("container")}, {"shared_name", node.text("shared_name")}})};
}

Values readVariable(Node node, Draft &draft) {
  return {draft.create("READ_VARIABLE", node.resultType(), node.operand())};
}

/// Before: AssignAddVariableOp(%handle, %step)
/// After:  assign_variable(%handle, read_variable(%handle) + %step)
Values assignVariable(Node node, Draft &draft) {
  Value value = node.operand(1);
  if (node.kind() != "AssignVariableOp") {
    requireType(value, "fil");
    value = draft.binary(node.kind().contains("Add") ? "ADD" : "SUB",
                         draft.create("READ_VARIABLE", value.getType(), node.operand()), value);
  }
  return draft.createAll("ASSIGN_VARIABLE", {}, {node.operand(), value});
}

} // namespace

std::vector<Rule> compositeRules() {
  const StringRef spelledOut = "SpellOutInBuiltins";
  return {
      {"LowerConstant", "Const", constant},
      {"LowerToBuiltin", "Reshape", reshape},
      {"LowerToBuiltin", "BroadcastTo", broadcast},
      {"LowerToBuiltin", "Concat", concatWithAxisFirst},
      {"LowerToBuiltin", "ReverseV2", reverse},
      {"LowerToBuiltin", "SquaredDifference", squaredDifference},
      {"LowerToBuiltin", "Relu Square", reluOrSquare},
      {"LowerToBuiltin", "Atan2", arcTangent},
      {"LowerToBuiltin", "MatrixDiagV2 MatrixDiagV3 MatrixSetDiagV2 MatrixSetDiagV3", mainDiagonal},
      {"LowerToBuiltin", "NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5",
       suppressNonMaxima},
      {spelledOut, "ShapeN", shapes},
      {spelledOut, "Size", size},
      {spelledOut, "OnesLike", onesLike},
      {spelledOut, "AddN", addAll},
      {spelledOut, "ClipByValue", clip},
      {spelledOut, "DivNoNan", divideUnlessByZero},
      {spelledOut, "Expm1", byFormula<expMinusOne>},
      {spelledOut, "Log1p", byFormula<logOfOnePlus>},
      {spelledOut, "Inv Reciprocal", byFormula<reciprocal>},
      {spelledOut, "Selu", byFormula<selu>},
      {spelledOut, "Softplus", byFormula<softplus>},
      {spelledOut, "Softsign", byFormula<softsign>},
      {spelledOut, "Tan", byFormula<tangent>},
      {spelledOut, "RFFT", realFourier},
      {"LowerControlFlow", "While StatelessWhile", loop},
      {"LowerControlFlow", "If StatelessIf", branch},
      {"LowerVariable", "VarHandleOp", variableHandle},
      {"LowerVariable", "ReadVariableOp", readVariable},
      {"LowerVariable", "AssignVariableOp AssignAddVariableOp AssignSubVariableOp", assignVariable},
  };
}

} // namespace quantlens::passes::lowering
