#pragma once

#include "core/ir/ContextState.h"

#include <mlir/IR/BuiltinAttributes.h>

#include <optional>

/// Constants whose data is worked out only when it is needed. An export streams it, so a model can
/// be written in another form without holding both. `bytesOf` works it out for good.
namespace quantlens::ir {

mlir::ElementsAttr deferData(mlir::ShapedType type, Deferred data);

/// Null unless the data is deferred and has not been worked out.
const Deferred *deferredOf(mlir::ElementsAttr data);

/// The size of `bytesOf`, without working anything out.
std::optional<size_t> byteCountOf(mlir::ElementsAttr data);

/// That of all constants. Data that several share counts once.
uint64_t constantBytesIn(mlir::Operation *module);

} // namespace quantlens::ir
