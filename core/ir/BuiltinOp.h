#pragma once

#include "core/ir/Dialects.h"
#include "core/ir/DictionaryOp.h"

namespace quantlens::ir::tfl {

template <typename Concrete>
class IsTableRow : public mlir::OpTrait::TraitBase<Concrete, IsTableRow> {};

/// Any op of the op table that is not declared in TableGen: one C++ class, registered under each
/// row's name. `tfl.unknown` holds an operator that has no row, or does not fit its declaration.
///
/// Its options are its properties, named as the file format names them. Integers are integer
/// attributes, enums are strings, lists are dense arrays, and subgraph indices are symbols. An
/// option that is left out has the format's default value.
class BuiltinOp
    : public DictionaryOp<BuiltinOp, IsTableRow, mlir::OpTrait::ZeroRegions,
                          mlir::OpTrait::ZeroSuccessors, mlir::OpTrait::VariadicOperands,
                          mlir::OpTrait::VariadicResults, mlir::MemoryEffectOpInterface::Trait> {
public:
  using DictionaryOp::DictionaryOp;

  static constexpr llvm::StringLiteral getOperationName() { return "tfl.unknown"; }
  static bool classof(mlir::Operation *op);

  // The hooks that MLIR calls.
  void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects);
  static std::optional<mlir::Attribute>
  getInherentAttr(mlir::MLIRContext *, const Properties &properties, llvm::StringRef name);
};

} // namespace quantlens::ir::tfl
