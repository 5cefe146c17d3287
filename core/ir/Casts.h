#pragma once

#include "core/ir/Dialects.h"
#include "core/ir/Types.h"

namespace quantlens::ir {

/// Which dialect's Q and DQ a pass creates.
enum class CastSpelling { Tfl, Quantfork };

/// A volatile Q of `input`, with a new id that derives from `origin`.
mlir::Value createQuantize(mlir::OpBuilder &builder, CastSpelling spelling, mlir::Location origin,
                           mlir::Value input, QuantizedType type);
/// A DQ of `input`, with a new id that derives from `origin`.
mlir::Value createDequantize(mlir::OpBuilder &builder, CastSpelling spelling, mlir::Location origin,
                             mlir::Value input);

inline bool isVolatile(mlir::Operation *quantize) {
  return quantize->hasAttr(attr::isVolatile);
}

/// The quantized value that `value` is the DQ of; null if it is not. Widening float16 is no such
/// DQ.
mlir::Value dequantizedFrom(mlir::Value value);
/// The Q that is the only user of `value`; null if there is none.
QuantizeLike soleQuantizerOf(mlir::Value value);

} // namespace quantlens::ir
