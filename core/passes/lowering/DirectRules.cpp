#include "core/ir/TensorInfo.h"
#include "core/passes/lowering/Rules.h"
#include "core/support/Error.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::passes::lowering {
using namespace mlir;
using ir::port;

namespace {

/// An op whose operands and results are those of one builtin, in the same order.
struct Row {
  StringRef ops;
  StringRef builtin;
  /// Those that the kernel takes for the `data` operand, as `requireType` spells them.
  StringRef types;
  Options (*options)(Node) = nullptr;
  /// The operands that TensorFlow allows to be int64 and the kernel does not.
  ir::PortSet int32Operands = 0;
  /// 0 for no limit. Operands of one shape need no broadcasting, and so have none either.
  int64_t highestRank = 0;
  unsigned data = 0;
  /// Its last operand is a constant that `options` reads.
  bool endsInOption = false;
};

constexpr StringLiteral numbers = "fil";
constexpr StringLiteral movable = "filbous";
constexpr StringLiteral movableOrText = "filboust";

std::string fileTypeOf(Node node, size_t result = 0) {
  const std::optional<ElementType> type = ir::elementTypeOf(node.resultType(result));
  if (type != ElementType::Int32 && type != ElementType::Int64)
    fail("its builtin gives only int32 or int64");
  return StringRef(nameOf(*type)).upper();
}

Attribute indexType(Node node, size_t result = 0) {
  return StringAttr::get(node.op()->getContext(), fileTypeOf(node, result));
}

int64_t lastOperand(Node node) {
  return node.scalarOperand(node.op()->getNumOperands() - 1);
}

int64_t operandCount(Node node) {
  return node.op()->getNumOperands();
}

int64_t resultCount(Node node) {
  return node.op()->getNumResults();
}

Options noActivation(Node) {
  return {{fusedActivation, "NONE"}};
}

Options reducer(Node node) {
  return {{"keep_dims", node.flag("keep_dims")}};
}

Options argIndex(Node node) {
  return {{"output_type", indexType(node)}};
}

Options splits(Node node) {
  return {{"num_splits", resultCount(node)}};
}

Options resize(Node node) {
  return {{"align_corners", node.flag("align_corners")},
          {"half_pixel_centers", node.flag("half_pixel_centers")}};
}

Options seeds(Node node) {
  return {{"seed", node.integer("seed")}, {"seed2", node.integer("seed2")}};
}

Options randomFloats(Node node) {
  requireType(node.op()->getResults().front(), "f");
  return seeds(node);
}

Options stridedSlice(Node node) {
  Options options;
  for (const StringRef mask :
       {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"})
    options.emplace_back(mask, node.integer(mask));
  return options;
}

Options squeeze(Node node) {
  return {{"squeeze_dims",
           DenseI32ArrayAttr::get(node.op()->getContext(),
                                  llvm::to_vector_of<int32_t>(node.integers("squeeze_dims")))}};
}

Options localResponse(Node node) {
  return {{"radius", node.integer("depth_radius")},
          {"bias", node.real("bias")},
          {"alpha", node.real("alpha")},
          {"beta", node.real("beta")}};
}

Options buckets(Node node) {
  SmallVector<float> boundaries;
  if (const auto list = ir::tf::attributeOf<ArrayAttr>(node.op(), "boundaries"))
    for (const Attribute boundary : list)
      if (const auto number = dyn_cast<FloatAttr>(boundary))
        boundaries.push_back(static_cast<float>(number.getValueAsDouble()));
  return {{"boundaries", DenseF32ArrayAttr::get(node.op()->getContext(), boundaries)}};
}

Options castTarget(Node node) {
  node.resultType();
  requireType(node.op()->getResult(0), "filbouswhdc");
  return {};
}

// clang-format off
const Row rows[] = {
  {"Abs", "ABS", "fi"},
  {"Ceil", "CEIL", "f"},
  {"Cos", "COS", "f"},
  {"Elu", "ELU", "f"},
  {"Exp", "EXP", "f"},
  {"Floor", "FLOOR", "f"},
  {"Log", "LOG", "f"},
  {"LogSoftmax", "LOG_SOFTMAX", "f"},
  {"LogicalNot", "LOGICAL_NOT", "b"},
  {"Neg", "NEG", numbers},
  {"Relu6", "RELU6", "f"},
  {"Rint Round", "ROUND", "f"},
  {"Rsqrt", "RSQRT", "f"},
  {"Sigmoid", "LOGISTIC", "f"},
  {"Sign", "SIGN", "fdi"},
  {"Sin", "SIN", "f"},
  {"Sqrt", "SQRT", "f"},
  {"Tanh", "TANH", "f"},
  {"ZerosLike", "ZEROS_LIKE", numbers},
  {"Real", "REAL", "c"},
  {"Imag", "IMAG", "c"},
  {"ComplexAbs", "COMPLEX_ABS", "c"},
  {"Bitcast", "BITCAST", "filousw"},
  {"Cast", "CAST", "filbouswhdc", castTarget},
  {"Bucketize", "BUCKETIZE", "fdil", buckets},
  {"LRN", "LOCAL_RESPONSE_NORMALIZATION", "f", localResponse},
  {"LeakyRelu", "LEAKY_RELU", "f", [](Node node) { return Options{{"alpha", node.real("alpha")}}; }},
  {"Softmax", "SOFTMAX", "f", [](Node) { return Options{{"beta", 1.0F}}; }},

  {"Add AddV2", "ADD", numbers, noActivation, 0, 6},
  {"Sub", "SUB", numbers, noActivation, 0, 6},
  {"Mul", "MUL", "filc", noActivation, 0, 6},
  {"Div RealDiv", "DIV", "fi", noActivation, 0, 5},
  {"TruncateDiv", "DIV", "i", noActivation, 0, 5},
  {"FloorDiv", "FLOOR_DIV", "fi", nullptr, 0, 4},
  {"FloorMod", "FLOOR_MOD", numbers, nullptr, 0, 4},
  {"Pow", "POW", "fi", nullptr, 0, 4},
  {"Maximum", "MAXIMUM", "filous", nullptr, 0, 5},
  {"Minimum", "MINIMUM", "filous", nullptr, 0, 5},
  {"Equal", "EQUAL", "filbt", nullptr, 0, 4},
  {"NotEqual", "NOT_EQUAL", "filbt", nullptr, 0, 4},
  {"Greater", "GREATER", numbers, nullptr, 0, 4},
  {"GreaterEqual", "GREATER_EQUAL", numbers, nullptr, 0, 4},
  {"Less", "LESS", numbers, nullptr, 0, 4},
  {"LessEqual", "LESS_EQUAL", numbers, nullptr, 0, 4},
  {"LogicalAnd", "LOGICAL_AND", "b", nullptr, 0, 4},
  {"LogicalOr", "LOGICAL_OR", "b", nullptr, 0, 4},
  {"BitwiseXor", "BITWISE_XOR", "iousw", nullptr, 0, 4},
  {"RightShift", "RIGHT_SHIFT", "iousw", nullptr, 0, 4},
  {"Select", "SELECT", movable, nullptr, 0, 5, 1},
  {"SelectV2", "SELECT_V2", movable, nullptr, 0, 5, 1},

  {"All", "REDUCE_ALL", "b", reducer, port(1)},
  {"Any", "REDUCE_ANY", "b", reducer, port(1)},
  {"Max", "REDUCE_MAX", numbers, reducer, port(1)},
  {"Mean", "MEAN", numbers, reducer, port(1)},
  {"Min", "REDUCE_MIN", numbers, reducer, port(1)},
  {"Prod", "REDUCE_PROD", numbers, reducer, port(1)},
  {"Sum", "SUM", numbers, reducer, port(1)},
  {"ArgMax", "ARG_MAX", "fibou", argIndex},
  {"ArgMin", "ARG_MIN", "fibou", argIndex},
  {"Cumsum", "CUMSUM", numbers, [](Node node) {
     return Options{{"exclusive", node.flag("exclusive")}, {"reverse", node.flag("reverse")}};
   }, port(1)},
  {"SegmentSum", "SEGMENT_SUM", "fi", nullptr, port(1)},
  {"UnsortedSegmentMax", "UNSORTED_SEGMENT_MAX", "fi", nullptr, port(1) | port(2)},
  {"UnsortedSegmentMin", "UNSORTED_SEGMENT_MIN", "fi", nullptr, port(1) | port(2)},
  {"UnsortedSegmentProd", "UNSORTED_SEGMENT_PROD", "fi", nullptr, port(1) | port(2)},
  {"UnsortedSegmentSum", "UNSORTED_SEGMENT_SUM", "fi", nullptr, port(1) | port(2)},
  {"TopKV2", "TOPK_V2", "filous", nullptr, port(1)},
  {"Unique", "UNIQUE", "filous", [](Node node) { return Options{{"idx_out_type", indexType(node, 1)}}; }},
  {"Where", "WHERE", "filbou"},
  {"RFFT2D", "RFFT2D", "f", [](Node node) {
     if (!llvm::all_of(node.constantOperand(1), llvm::isPowerOf2_64))
       fail("its builtin takes only lengths that are powers of two");
     return Options();
   }},

  {"Rank", "RANK", movableOrText},
  {"Shape", "SHAPE", movableOrText, [](Node node) { return Options{{"out_type", indexType(node)}}; }},
  {"BroadcastArgs", "BROADCAST_ARGS", "il"},
  {"ExpandDims", "EXPAND_DIMS", "filboustc", nullptr, port(1)},
  {"Squeeze", "SQUEEZE", "filboustc", squeeze},
  {"Transpose", "TRANSPOSE", movable, nullptr, port(1), 6},
  {.ops = "ConcatV2", .builtin = "CONCATENATION", .types = movable, .options = [](Node node) {
     return Options{{"axis", lastOperand(node)}, {fusedActivation, "NONE"}};
   }, .endsInOption = true},
  {"Pack", "PACK", "filous", [](Node node) {
     return Options{{"values_count", operandCount(node)}, {"axis", node.integer("axis")}};
   }},
  {"Unpack", "UNPACK", "fibous", [](Node node) {
     return Options{{"num", resultCount(node)}, {"axis", node.integer("axis")}};
   }},
  {"Split", "SPLIT", "fious", splits, 0, 0, 1},
  {"SplitV", "SPLIT_V", "filous", splits},
  {"Slice", "SLICE", movableOrText, nullptr, 0, 5},
  {"StridedSlice", "STRIDED_SLICE", movableOrText, stridedSlice, ir::portsFrom(1, 3), 5},
  {"XlaDynamicUpdateSlice", "DYNAMIC_UPDATE_SLICE", "filbo", nullptr, port(2)},
  {"Gather", "GATHER", movableOrText, [](Node) { return Options{{"axis", 0}}; }},
  {.ops = "GatherV2", .builtin = "GATHER", .types = movableOrText, .options = [](Node node) {
     return Options{{"axis", lastOperand(node)}, {"batch_dims", node.integer("batch_dims")}};
   }, .endsInOption = true},
  {"GatherNd", "GATHER_ND", movableOrText},
  {"ScatterNd", "SCATTER_ND", "filbou", nullptr, port(0) | port(2), 0, 1},
  {"SparseToDense", "SPARSE_TO_DENSE", "filou", [](Node) {
     return Options{{"validate_indices", false}};
   }, 0, 0, 2},
  {"Pad", "PAD", "filous", nullptr, port(1), 5},
  {"PadV2", "PADV2", "filous", nullptr, port(1), 5},
  {"MirrorPad", "MIRROR_PAD", "filous", [](Node node) { return Options{{"mode", node.text("mode")}}; }},
  {"Tile", "TILE", "filbout"},
  {"ReverseSequence", "REVERSE_SEQUENCE", "filus", [](Node node) {
     return Options{{"seq_dim", node.integer("seq_dim")}, {"batch_dim", node.integer("batch_dim")}};
   }},
  {"SpaceToBatchND", "SPACE_TO_BATCH_ND", "filou", nullptr, port(1) | port(2), 4},
  {"BatchToSpaceND", "BATCH_TO_SPACE_ND", "filou", nullptr, port(1) | port(2), 4},
  {"ResizeBilinear", "RESIZE_BILINEAR", "f", resize},
  {"ResizeNearestNeighbor", "RESIZE_NEAREST_NEIGHBOR", "fous", resize},
  {"MatrixDiag", "MATRIX_DIAG", "filous"},
  {"MatrixSetDiag", "MATRIX_SET_DIAG", "filous"},

  {"Fill", "FILL", "filbost", nullptr, 0, 0, 1},
  {"Range", "RANGE", numbers},
  {"OneHot", "ONE_HOT", "filbou", [](Node node) { return Options{{"axis", node.integer("axis")}}; },
   port(0), 0, 2},
  {"RandomUniform", "RANDOM_UNIFORM", "il", randomFloats, port(0)},
  {"RandomStandardNormal", "RANDOM_STANDARD_NORMAL", "il", randomFloats, port(0)},
  {"Multinomial", "MULTINOMIAL", "f", seeds},
};
// clang-format on

void requireRankWithin(const Row &row, Operation *op) {
  const auto first = dyn_cast<RankedTensorType>(op->getOperandTypes().front());
  if (row.highestRank == 0 ||
      (first && first.hasStaticShape() && llvm::all_equal(op->getOperandTypes())))
    return;
  for (const Type type : llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (const auto ranked = dyn_cast<RankedTensorType>(type);
        ranked && ranked.getRank() > row.highestRank)
      fail("{0} takes at most {1} axes", row.builtin, row.highestRank);
}

/// Before: %y = tf.Op(%a, %b) {attributes}
/// After:  %y = tfl.builtin(%a, %b) {options}
Values lowerDirectly(const Row &row, Node node, Draft &draft) {
  requireType(node.operand(row.data), row.types);
  node.resultType();
  requireRankWithin(row, node.op());
  const Options options = row.options ? row.options(node) : Options();
  Values operands;
  for (unsigned index = 0; index + row.endsInOption < node.op()->getNumOperands(); ++index)
    operands.push_back(ir::contains(row.int32Operands, index) ? draft.toInt32(node.operand(index))
                                                              : node.operand(index));
  if (node.op()->getNumResults() == 1)
    return {draft.create(row.builtin, node.resultType(), operands, options)};
  return draft.createAll(row.builtin, node.op()->getResultTypes(), operands, options);
}

} // namespace

std::vector<Rule> directRules() {
  std::vector<Rule> rules;
  for (const Row &row : rows)
    rules.push_back({"LowerToBuiltin", row.ops,
                     [&row](Node node, Draft &draft) { return lowerDirectly(row, node, draft); }});
  return rules;
}

} // namespace quantlens::passes::lowering
