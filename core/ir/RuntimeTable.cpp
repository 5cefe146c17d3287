#include "core/ir/RuntimeTable.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <vector>

namespace quantlens::ir {
namespace {

using enum RuntimeFacts::Scales;

constexpr TypeSet u8 = typeSetOf(ElementType::UInt8);
constexpr TypeSet i8 = typeSetOf(ElementType::Int8);
constexpr TypeSet i16 = typeSetOf(ElementType::Int16);
constexpr TypeSet anyInteger = u8 | i8 | i16;

// docs/findings.md names the source of each column. No release runs a builtin without a row.
// clang-format off
constexpr RuntimeFacts table[] = {
  {.builtin = "ADD", .releases = "1.5 1.14 2.4 2.6 2.13 2.23", .microLacks = u8},
  {.builtin = "AVERAGE_POOL_2D", .releases = "1.5 1.14 2.3", .microLacks = u8},
  {.builtin = "CONCATENATION", .releases = "1.5 1.14 2.3 2.14 2.21 2.23 2.23", .microLacks = u8,
      .scales = Compared},
  {.builtin = "CONV_2D", .releases = "1.5 1.14 1.14 2.3 2.4 2.9 2.11 2.15", .microLacks = u8},
  {.builtin = "DEPTHWISE_CONV_2D", .releases = "1.5 1.12 1.14 2.2 2.3 2.3 2.11", .microLacks = u8},
  {.builtin = "DEPTH_TO_SPACE", .releases = "2.1 2.5", .lacks = i16, .microLacks = u8 | i16},
  {.builtin = "DEQUANTIZE", .releases = "1.13.1 1.14 1.15 2.2 2.7 2.18 2.21 2.22 2.23",
      .microLacks = 0},
  {.builtin = "EMBEDDING_LOOKUP", .releases = "1.13 1.14 1.14 2.18 2.21", .microLacks = u8 | i16},
  {.builtin = "FLOOR", .releases = "1.9", .lacks = anyInteger, .microLacks = anyInteger},
  {.builtin = "FULLY_CONNECTED",
      .releases = "1.5 1.10 1.14 1.14 2.0 2.1 2.3 2.3 2.3 2.11 2.15 2.17 2.18 2.21",
      .microLacks = u8},
  {.builtin = "HASHTABLE_LOOKUP", .releases = "1.5"},
  {.builtin = "L2_NORMALIZATION", .releases = "1.5 1.14", .lacks = i16, .microLacks = u8 | i16},
  {.builtin = "L2_POOL_2D", .releases = "1.5", .lacks = anyInteger, .microLacks = anyInteger},
  {.builtin = "LOCAL_RESPONSE_NORMALIZATION", .releases = "1.5", .lacks = anyInteger},
  {.builtin = "LOGISTIC", .releases = "1.14 1.14 2.3", .microLacks = u8},
  {.builtin = "LSH_PROJECTION", .releases = "1.5"},
  {.builtin = "LSTM", .releases = "1.7 1.10 1.14 2.3"},
  {.builtin = "MAX_POOL_2D", .releases = "1.5 1.14 2.3", .microLacks = u8},
  {.builtin = "MUL", .releases = "1.5 1.14 1.15 2.3 2.6 2.11 2.13 2.23", .microLacks = u8},
  {.builtin = "RELU", .releases = "1.5 2.1 2.5", .microLacks = u8},
  {.builtin = "RELU_N1_TO_1", .releases = "1.5", .lacks = i16},
  {.builtin = "RELU6", .releases = "1.5 1.14 2.5", .microLacks = u8},
  {.builtin = "RESHAPE", .releases = "1.5", .microLacks = 0, .shapeOperands = port(1)},
  {.builtin = "RESIZE_BILINEAR", .releases = "1.7 1.14 2.2 2.5", .microLacks = u8 | i16,
      .shapeOperands = port(1)},
  {.builtin = "RNN", .releases = "1.5 1.14 2.3"},
  {.builtin = "SOFTMAX", .releases = "1.5 1.14 2.3 2.23", .microLacks = u8},
  {.builtin = "SPACE_TO_DEPTH", .releases = "1.5 1.14", .lacks = i16, .microLacks = u8 | i16},
  {.builtin = "SVDF", .releases = "1.5 1.14 2.2 2.3", .microLacks = u8},
  {.builtin = "TANH", .releases = "1.14 1.14 2.3", .microLacks = u8},
  {.builtin = "SKIP_GRAM", .releases = "1.5"},
  {.builtin = "EMBEDDING_LOOKUP_SPARSE", .releases = "1.5"},
  {.builtin = "PAD", .releases = "1.5 1.14 2.4 2.6 2.20 2.23", .microLacks = u8,
      .shapeOperands = port(1)},
  {.builtin = "UNIDIRECTIONAL_SEQUENCE_RNN", .releases = "1.14 1.14 2.3"},
  {.builtin = "GATHER", .releases = "1.6 1.14 1.15 2.4 2.5 2.13 2.15 2.23", .microLacks = u8 | i16},
  {.builtin = "BATCH_TO_SPACE_ND", .releases = "1.6 1.14 2.3 2.12", .microLacks = u8 | i16,
      .scales = Compared, .shapeOperands = portsFrom(1, 2)},
  {.builtin = "SPACE_TO_BATCH_ND", .releases = "1.6 1.14 2.3 2.12", .microLacks = u8 | i16,
      .scales = Compared, .shapeOperands = portsFrom(1, 2)},
  {.builtin = "TRANSPOSE", .releases = "1.6 1.14 1.15 2.3 2.4 2.12 2.20 2.22 2.23",
      .microLacks = u8, .shapeOperands = port(1)},
  {.builtin = "MEAN", .releases = "1.6 1.14 2.4", .microLacks = u8, .shapeOperands = port(1)},
  {.builtin = "SUB", .releases = "1.6 1.14 2.3 2.4 2.4", .microLacks = u8},
  {.builtin = "DIV", .releases = "1.6 2.3", .lacks = i8 | i16, .microLacks = u8 | i16},
  {.builtin = "SQUEEZE", .releases = "1.6 2.5", .microLacks = 0},
  {.builtin = "UNIDIRECTIONAL_SEQUENCE_LSTM", .releases = "1.13.1 1.14 2.3 2.12", .microLacks = u8},
  {.builtin = "STRIDED_SLICE", .releases = "1.6 1.14 2.1 2.2 2.5 2.6 2.14 2.14", .microLacks = u8,
      .shapeOperands = portsFrom(1, 3)},
  {.builtin = "BIDIRECTIONAL_SEQUENCE_RNN", .releases = "1.14 1.14 2.3"},
  {.builtin = "EXP", .releases = "1.7 2.12", .lacks = u8, .microLacks = anyInteger},
  {.builtin = "TOPK_V2", .releases = "1.7 1.14 2.13", .shapeOperands = port(1)},
  {.builtin = "SPLIT", .releases = "1.5 1.14 1.14 2.3 2.23", .microLacks = u8,
      .shapeOperands = port(0)},
  {.builtin = "LOG_SOFTMAX", .releases = "1.14 1.14", .lacks = i16, .microLacks = u8 | i16},
  {.builtin = "BIDIRECTIONAL_SEQUENCE_LSTM", .releases = "1.14 1.14 1.14"},
  {.builtin = "CAST", .releases = "1.5 2.7 2.8 2.9 2.12 2.15 2.17 2.21 2.23", .microLacks = u8,
      .scales = Ignored},
  {.builtin = "PRELU", .releases = "1.8", .lacks = i16, .microLacks = u8},
  {.builtin = "MAXIMUM", .releases = "1.14 1.14 2.3 2.3", .microLacks = u8},
  {.builtin = "ARG_MAX", .releases = "1.9 1.14 2.9", .lacks = i16, .microLacks = u8 | i16,
      .scales = Ignored, .shapeOperands = port(1)},
  {.builtin = "MINIMUM", .releases = "1.14 1.14 2.3 2.3", .microLacks = u8},
  {.builtin = "LESS", .releases = "1.14 1.14 2.13", .microLacks = u8},
  {.builtin = "NEG", .releases = "1.9", .lacks = anyInteger, .microLacks = anyInteger},
  {.builtin = "PADV2", .releases = "1.9 1.14 2.4 2.6 2.20 2.23", .microLacks = u8,
      .shapeOperands = port(1)},
  {.builtin = "GREATER", .releases = "1.14 1.14", .lacks = i16, .microLacks = u8},
  {.builtin = "GREATER_EQUAL", .releases = "1.14 1.14 2.13", .microLacks = u8},
  {.builtin = "LESS_EQUAL", .releases = "1.14 1.14", .lacks = i16, .microLacks = u8},
  {.builtin = "SELECT", .releases = "1.14 1.14 2.12 2.12"},
  {.builtin = "SLICE", .releases = "1.14 1.14 1.14 2.4 2.5 2.14 2.21 2.23", .microLacks = u8,
      .shapeOperands = portsFrom(1, 2)},
  {.builtin = "SIN", .releases = "1.9 2.23", .lacks = anyInteger, .microLacks = anyInteger},
  {.builtin = "TRANSPOSE_CONV", .releases = "1.9 2.2 2.3 2.13 2.15", .microLacks = u8,
      .shapeOperands = port(0)},
  {.builtin = "SPARSE_TO_DENSE", .releases = "1.9 1.14 1.15", .scales = Ignored,
      .shapeOperands = port(1)},
  {.builtin = "TILE", .releases = "1.10.1 2.2 2.8", .lacks = i16, .shapeOperands = port(1)},
  {.builtin = "EXPAND_DIMS", .releases = "1.10", .microLacks = u8, .scales = Compared,
      .shapeOperands = port(1)},
  {.builtin = "EQUAL", .releases = "1.14 1.14 2.3 2.13 2.21", .microLacks = u8},
  {.builtin = "NOT_EQUAL", .releases = "1.14 1.14 2.3 2.21", .lacks = i16, .microLacks = u8},
  {.builtin = "LOG", .releases = "1.14 2.15", .lacks = u8, .microLacks = anyInteger},
  {.builtin = "SUM", .releases = "1.10 1.15", .microLacks = u8, .shapeOperands = port(1)},
  {.builtin = "SQRT", .releases = "1.10 2.21", .lacks = anyInteger, .microLacks = anyInteger},
  {.builtin = "RSQRT", .releases = "1.10 2.5 2.15", .lacks = u8, .microLacks = u8},
  {.builtin = "SHAPE", .releases = "1.10", .microLacks = 0, .scales = Ignored},
  {.builtin = "POW", .releases = "1.10", .lacks = anyInteger},
  {.builtin = "ARG_MIN", .releases = "1.9 1.14 2.9", .lacks = i16, .microLacks = u8 | i16,
      .scales = Ignored, .shapeOperands = port(1)},
  {.builtin = "FAKE_QUANT", .releases = "1.5 1.10"},
  {.builtin = "REDUCE_PROD", .releases = "1.11 2.6", .lacks = u8, .shapeOperands = port(1)},
  {.builtin = "REDUCE_MAX", .releases = "1.11 1.14 2.5", .microLacks = u8, .scales = Compared,
      .shapeOperands = port(1)},
  {.builtin = "PACK", .releases = "1.11 1.14 2.3 2.13 2.23", .microLacks = u8, .scales = Compared},
  {.builtin = "LOGICAL_OR", .releases = "1.11", .microLacks = u8},
  {.builtin = "ONE_HOT", .releases = "1.11", .shapeOperands = port(1)},
  {.builtin = "LOGICAL_AND", .releases = "1.11", .microLacks = u8},
  {.builtin = "LOGICAL_NOT", .releases = "1.11", .microLacks = u8},
  {.builtin = "UNPACK", .releases = "1.11 1.14 2.2 2.3 2.22 2.23", .microLacks = u8,
      .scales = Compared},
  {.builtin = "REDUCE_MIN", .releases = "1.11 1.14 2.5", .microLacks = u8, .scales = Compared,
      .shapeOperands = port(1)},
  {.builtin = "FLOOR_DIV", .releases = "1.14 1.14 2.13", .lacks = u8, .microLacks = anyInteger},
  {.builtin = "REDUCE_ANY", .releases = "1.11", .shapeOperands = port(1)},
  {.builtin = "SQUARE", .releases = "1.12", .lacks = anyInteger, .microLacks = anyInteger},
  {.builtin = "ZEROS_LIKE", .releases = "1.12", .lacks = anyInteger, .microLacks = u8 | i16},
  {.builtin = "FILL", .releases = "1.13 2.3 2.5 2.12 2.23", .lacks = u8, .microLacks = u8,
      .scales = Compared, .shapeOperands = port(0)},
  {.builtin = "FLOOR_MOD", .releases = "1.13 2.13", .lacks = u8, .microLacks = anyInteger},
  {.builtin = "RANGE", .releases = "1.13 2.14", .shapeOperands = portsFrom(0, 2)},
  {.builtin = "RESIZE_NEAREST_NEIGHBOR", .releases = "1.13.1 1.14 2.3 2.4", .microLacks = u8,
      .shapeOperands = port(1)},
  {.builtin = "LEAKY_RELU", .releases = "1.13.1 2.3", .microLacks = u8},
  {.builtin = "SQUARED_DIFFERENCE", .releases = "1.13.1 2.5", .lacks = u8 | i16, .microLacks = u8},
  {.builtin = "MIRROR_PAD", .releases = "1.13.1 2.3 2.12", .microLacks = u8 | i16,
      .scales = Compared, .shapeOperands = port(1)},
  {.builtin = "ABS", .releases = "1.13 2.4 2.5 2.6 2.12", .lacks = u8, .microLacks = u8},
  {.builtin = "SPLIT_V", .releases = "1.13.1 2.3 2.23", .microLacks = u8,
      .shapeOperands = portsFrom(1, 2)},
  {.builtin = "UNIQUE", .releases = "1.14", .scales = Ignored},
  {.builtin = "CEIL", .releases = "1.14", .lacks = anyInteger, .microLacks = anyInteger},
  {.builtin = "REVERSE_V2", .releases = "1.14 2.2 2.5 2.23", .microLacks = 0},
  {.builtin = "ADD_N", .releases = "1.14", .lacks = anyInteger, .microLacks = u8 | i16},
  {.builtin = "GATHER_ND", .releases = "1.14 2.3 2.5 2.13 2.16 2.23", .microLacks = u8 | i16},
  {.builtin = "COS", .releases = "1.14 2.23", .lacks = anyInteger, .microLacks = anyInteger},
  {.builtin = "WHERE", .releases = "1.14 2.8", .lacks = i16, .scales = Ignored},
  {.builtin = "RANK", .releases = "1.14", .scales = Ignored},
  {.builtin = "ELU", .releases = "1.14", .lacks = u8 | i16, .microLacks = u8 | i16},
  {.builtin = "REVERSE_SEQUENCE", .releases = "1.14", .lacks = i8, .scales = Ignored},
  {.builtin = "MATRIX_DIAG", .releases = "1.14", .scales = Ignored},
  {.builtin = "QUANTIZE", .releases = "1.14 1.15 2.7 2.21 2.21 2.21", .microLacks = 0},
  {.builtin = "MATRIX_SET_DIAG", .releases = "1.14", .scales = Ignored},
  {.builtin = "ROUND", .releases = "1.14", .lacks = anyInteger, .microLacks = anyInteger},
  {.builtin = "HARD_SWISH", .releases = "1.15", .lacks = i16, .microLacks = u8 | i16},
  {.builtin = "IF", .releases = "1.15", .microLacks = 0},
  {.builtin = "WHILE", .releases = "1.15", .microLacks = 0},
  {.builtin = "NON_MAX_SUPPRESSION_V4", .releases = "2.1", .lacks = anyInteger},
  {.builtin = "NON_MAX_SUPPRESSION_V5", .releases = "2.1", .lacks = anyInteger},
  {.builtin = "SCATTER_ND", .releases = "2.1", .lacks = i16, .shapeOperands = port(2)},
  {.builtin = "SELECT_V2", .releases = "2.2 2.12", .microLacks = u8},
  {.builtin = "DENSIFY", .releases = "2.2", .scales = Ignored},
  {.builtin = "SEGMENT_SUM", .releases = "2.2", .lacks = anyInteger},
  {.builtin = "BATCH_MATMUL", .releases = "2.3 2.3 2.4 2.5", .lacks = u8, .microLacks = u8},
  {.builtin = "CUMSUM", .releases = "2.4", .lacks = anyInteger, .microLacks = u8 | i16},
  {.builtin = "CALL_ONCE", .releases = "2.5", .microLacks = 0},
  {.builtin = "BROADCAST_TO", .releases = "- 2.5 2.5 2.23", .microLacks = 0,
      .shapeOperands = port(1)},
  {.builtin = "RFFT2D", .releases = "2.5", .shapeOperands = port(1)},
  {.builtin = "CONV_3D", .releases = "2.5", .lacks = anyInteger},
  {.builtin = "IMAG", .releases = "2.5"},
  {.builtin = "REAL", .releases = "2.5"},
  {.builtin = "COMPLEX_ABS", .releases = "2.5"},
  {.builtin = "HASHTABLE", .releases = "2.5"},
  {.builtin = "HASHTABLE_FIND", .releases = "2.5"},
  {.builtin = "HASHTABLE_IMPORT", .releases = "2.5"},
  {.builtin = "HASHTABLE_SIZE", .releases = "2.5"},
  {.builtin = "REDUCE_ALL", .releases = "2.6", .microLacks = u8, .shapeOperands = port(1)},
  {.builtin = "CONV_3D_TRANSPOSE", .releases = "2.6", .lacks = anyInteger,
      .shapeOperands = port(0)},
  {.builtin = "VAR_HANDLE", .releases = "2.6", .microLacks = 0},
  {.builtin = "READ_VARIABLE", .releases = "2.6", .microLacks = 0},
  {.builtin = "ASSIGN_VARIABLE", .releases = "2.6", .microLacks = 0},
  {.builtin = "BROADCAST_ARGS", .releases = "2.6", .microLacks = 0},
  {.builtin = "RANDOM_STANDARD_NORMAL", .releases = "2.8", .shapeOperands = port(0)},
  {.builtin = "BUCKETIZE", .releases = "2.8", .lacks = anyInteger},
  {.builtin = "RANDOM_UNIFORM", .releases = "2.8", .shapeOperands = port(0)},
  {.builtin = "MULTINOMIAL", .releases = "2.8"},
  {.builtin = "GELU", .releases = "2.9 2.9 2.23", .lacks = i16},
  {.builtin = "DYNAMIC_UPDATE_SLICE", .releases = "2.9 2.17 2.19 2.20 2.21 2.22",
      .lacks = u8 | i16, .microLacks = u8},
  {.builtin = "RELU_0_TO_1", .releases = "2.10", .lacks = i16},
  {.builtin = "UNSORTED_SEGMENT_PROD", .releases = "2.10", .lacks = anyInteger},
  {.builtin = "UNSORTED_SEGMENT_MAX", .releases = "2.10", .lacks = anyInteger},
  {.builtin = "UNSORTED_SEGMENT_SUM", .releases = "2.10", .lacks = anyInteger},
  {.builtin = "ATAN2", .releases = "2.10", .lacks = anyInteger},
  {.builtin = "UNSORTED_SEGMENT_MIN", .releases = "2.11", .lacks = anyInteger},
  {.builtin = "SIGN", .releases = "2.11 2.12", .lacks = anyInteger},
  {.builtin = "BITCAST", .releases = "2.13", .scales = Ignored},
  {.builtin = "BITWISE_XOR", .releases = "2.13"},
  {.builtin = "RIGHT_SHIFT", .releases = "2.13"},
  {.builtin = "STABLEHLO_ADD", .releases = "2.16"},
  {.builtin = "STABLEHLO_MULTIPLY", .releases = "2.16"},
  {.builtin = "STABLEHLO_MAXIMUM", .releases = "2.16"},
  {.builtin = "STABLEHLO_AND", .releases = "2.17"},
  {.builtin = "STABLEHLO_MINIMUM", .releases = "2.16"},
  {.builtin = "STABLEHLO_SCATTER", .releases = "2.15"},
  {.builtin = "STABLEHLO_PAD", .releases = "2.16"},
  {.builtin = "STABLEHLO_REDUCE_WINDOW", .releases = "2.16"},
  {.builtin = "STABLEHLO_GATHER", .releases = "2.16"},
  {.builtin = "DILATE", .releases = "2.15"},
  {.builtin = "STABLEHLO_RNG_BIT_GENERATOR", .releases = "2.15"},
  {.builtin = "REDUCE_WINDOW", .releases = "2.15"},
  {.builtin = "STABLEHLO_COMPOSITE", .releases = "2.17"},
  {.builtin = "STABLEHLO_SHIFT_LEFT", .releases = "2.17"},
  {.builtin = "STABLEHLO_CASE", .releases = "2.17"},
};
// clang-format on

} // namespace

std::optional<llvm::VersionTuple> RuntimeFacts::releaseFor(int version) const {
  for (const llvm::StringRef text : llvm::split(releases, ' ')) {
    llvm::VersionTuple release;
    if (--version == 0 && !release.tryParse(text))
      return release;
  }
  return std::nullopt;
}

const RuntimeFacts &runtimeFactsOf(const OpFacts &facts) {
  static const std::vector<RuntimeFacts> byCode = [] {
    std::vector<RuntimeFacts> rows;
    for (const OpFacts &op : opTable()) {
      const auto *row = std::ranges::find(table, op.builtin, &RuntimeFacts::builtin);
      rows.push_back(row == std::end(table) ? RuntimeFacts{op.builtin} : *row);
    }
    return rows;
  }();
  return byCode[facts.code()];
}

bool isStockCustomOp(std::string_view code, bool isMicro) {
  using Names = std::initializer_list<std::string_view>;
  if (code == "TFLite_Detection_PostProcess")
    return true;
  if (!isMicro)
    return llvm::is_contained(Names{"AudioSpectrogram", "Mfcc", "NumericVerify"}, code);
  return llvm::is_contained(Names{"CIRCULAR_BUFFER", "TFLM_DECODE", "ethos-u", "SignalDelay",
                                  "SignalEnergy", "SignalFftAutoScale", "SignalFilterBank",
                                  "SignalFilterBankLog", "SignalFilterBankSpectralSubtraction",
                                  "SignalFilterBankSquareRoot", "SignalFramer", "SignalIrfft",
                                  "SignalOverlapAdd", "SignalPCAN", "SignalRfft", "SignalStacker",
                                  "SignalWindow"},
                            code);
}

} // namespace quantlens::ir
