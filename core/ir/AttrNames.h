#pragma once

#include <llvm/ADT/StringRef.h>

/// The attributes that carry what a .tflite file holds beyond ops, options and types.
namespace quantlens::ir::attr {

// On ops.
/// One TensorInfoAttr for each result; on a function argument, a single one.
inline constexpr llvm::StringLiteral tensors = "tfl.tensors";
/// The operator version. Without it, export works one out.
inline constexpr llvm::StringLiteral version = "tfl.version";
/// The options table, where it is empty or not the op's usual one.
inline constexpr llvm::StringLiteral optionsTable = "tfl.options_table";
/// The operator's rarely used fields: intermediates, mutating_variable_inputs and the like.
inline constexpr llvm::StringLiteral operatorFields = "tfl.operator";
/// On a constant or tensor that is referred to by its index, so it must stay without users.
inline constexpr llvm::StringLiteral pinned = "tfl.pinned";
/// On a Q that a pass inserted, which a later pass may therefore drop.
inline constexpr llvm::StringLiteral isVolatile = "volatile";
/// "fully_quantizable" or "not_quantizable": overrides the op table.
inline constexpr llvm::StringLiteral quantTrait = "_tfl_quant_trait";

// Among an op's options.
inline constexpr llvm::StringLiteral customCode = "custom_code";
inline constexpr llvm::StringLiteral customOption = "custom_option";
/// On `tfl.unknown`.
inline constexpr llvm::StringLiteral builtinCode = "builtin_code";

// On functions and their results.
/// The subgraph's or output's name in the file.
inline constexpr llvm::StringLiteral name = "tfl.name";
inline constexpr llvm::StringLiteral debugMetadataIndex = "tfl.debug_metadata_index";

// On the module.
inline constexpr llvm::StringLiteral schemaVersion = "tfl.schema_version";
inline constexpr llvm::StringLiteral description = "tfl.description";
/// A list of {name, data}.
inline constexpr llvm::StringLiteral metadata = "tfl.metadata_entries";
/// The data of the format's older, nameless metadata list.
inline constexpr llvm::StringLiteral metadataBuffers = "tfl.metadata_buffers";
inline constexpr llvm::StringLiteral signatures = "tfl.signatures";
inline constexpr llvm::StringLiteral externalBuffers = "tfl.external_buffers";
inline constexpr llvm::StringLiteral externalBufferGroups = "tfl.external_buffer_groups";
/// Constants are stored after the FlatBuffer and found by offset.
inline constexpr llvm::StringLiteral buffersByOffset = "tfl.buffers_by_offset";
inline constexpr llvm::StringLiteral appendedZip = "tfl.appended_zip";
/// The zip's offsets count from the start of the model file.
inline constexpr llvm::StringLiteral zipIsAbsolute = "tfl.appended_zip_is_absolute";
/// Sentences that name what the file held and the IR cannot.
inline constexpr llvm::StringLiteral losses = "tfl.losses";

} // namespace quantlens::ir::attr
