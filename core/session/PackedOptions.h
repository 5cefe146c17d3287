#pragma once

#include <mlir/IR/BuiltinAttributes.h>

#include <vector>

namespace quantlens::session {

/// The options that a custom op or a composite packs into bytes: the entries of a FlexBuffer map,
/// or the attributes of a Flex op's TensorFlow node. Empty if the bytes are neither.
std::vector<mlir::NamedAttribute> unpackOptions(llvm::StringRef bytes, mlir::MLIRContext *context);

} // namespace quantlens::session
