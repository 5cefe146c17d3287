#pragma once

#include "core/ir/Dialects.h"
#include "core/ir/Types.h"

namespace quantlens::ir {

/// The keys of a TensorInfoAttr's extras. Each is there only where the type does not say it, and
/// is named and spelled as the file format's field unless described here.
namespace extra {
/// The number of an element type that is newer than our schema; the type then says i8.
inline constexpr llvm::StringLiteral type = "type";
inline constexpr llvm::StringLiteral shape = "shape";
inline constexpr llvm::StringLiteral shapeSignature = "shape_signature";
inline constexpr llvm::StringLiteral hasRank = "has_rank";
inline constexpr llvm::StringLiteral isVariable = "is_variable";
inline constexpr llvm::StringLiteral sparsity = "sparsity";
inline constexpr llvm::StringLiteral variantTensors = "variant_tensors";
inline constexpr llvm::StringLiteral externalBuffer = "external_buffer";
/// The fields that a `!quant` type cannot hold: min, max, details, and unsound or 64-bit scales.
inline constexpr llvm::StringLiteral quantization = "quantization";
/// The data that a variable, an input or an op's result starts with.
inline constexpr llvm::StringLiteral initialData = "initial_data";
/// A further value of a tensor that the graph writes more than once.
inline constexpr llvm::StringLiteral isRewritten = "is_rewritten";
} // namespace extra

/// Null for a value that a pass made.
tfl::TensorInfoAttr infoOf(mlir::Value value);
void setInfo(mlir::Value value, tfl::TensorInfoAttr info);

template <typename Attr = mlir::Attribute>
Attr extraOf(mlir::Value value, llvm::StringRef key) {
  const tfl::TensorInfoAttr info = infoOf(value);
  return info && info.getExtras() ? info.getExtras().getAs<Attr>(key) : Attr();
}

/// The one way to read a tensor's quantization, whether its type holds it or it is too odd for one.
std::optional<quant::Params> paramsOf(mlir::Value value);

/// The min and max that its file recorded.
std::optional<quant::Range> recordedRangeOf(mlir::Value value);

/// The shape that the runtime allocates before any resize: an unknown size is usually 1.
std::vector<int64_t> initialShapeOf(mlir::Value value);

/// Gives `value` the element type `type`, and forgets what the file said of its old encoding.
void retype(mlir::Value value, QuantizedType type);

/// The name of the nearest named tensor that `value` is, or is a cast of.
llvm::StringRef sourceNameOf(mlir::Value value);
/// "CONV_2D 'block1/conv'", for messages.
std::string describe(mlir::Operation *op);

} // namespace quantlens::ir
