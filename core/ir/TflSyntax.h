#pragma once

#include <mlir/IR/OpImplementation.h>

/// The forms in which TensorFlow prints `tfl` ops and attributes. We read them, and print our own.
namespace quantlens::ir::tfl {

/// Parses what follows `keyword`. An enum, `#tfl<mirror_pad_attr REFLECT>`, gives a string; a
/// record, `#tfl.dimension_metadata<format = DENSE, ...>`, gives a dictionary.
mlir::Attribute parseTensorFlowAttribute(mlir::AsmParser &parser, llvm::StringRef keyword);

} // namespace quantlens::ir::tfl
