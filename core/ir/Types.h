#pragma once

#include "core/quant/Params.h"
#include "core/support/ElementType.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/BuiltinTypes.h>

#include <optional>

/// Between MLIR's types and our plain descriptions of them. Each function that takes a type
/// accepts a tensor type or its element type.
namespace quantlens::ir {

using mlir::quant::QuantizedType;

mlir::Type mlirTypeOf(ElementType type, mlir::MLIRContext *context);
/// For a quantized type, its storage. Nothing if a .tflite cannot hold it.
std::optional<ElementType> elementTypeOf(mlir::Type type);

bool isFloat32(mlir::Type type);
/// Null unless it is uniformly quantized, per tensor or per axis.
QuantizedType quantizedTypeOf(mlir::Type type);

/// `params` must be sound, with at most 32 bits.
QuantizedType quantizedTypeOf(const quant::Params &params, mlir::MLIRContext *context);
quant::Params paramsOf(QuantizedType type);

/// With -1 for an unknown size; nothing for an unknown rank.
std::optional<std::vector<int64_t>> shapeOf(mlir::Type type);

} // namespace quantlens::ir
