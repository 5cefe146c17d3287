#pragma once

#include "core/ir/Dialects.h"

namespace quantlens::ir::tfl {

template <typename Concrete>
class IsTableRow : public mlir::OpTrait::TraitBase<Concrete, IsTableRow> {};

/// Any op of the op table that is not declared in TableGen: one C++ class, registered under each
/// row's name. `tfl.unknown` holds an operator that has no row, or does not fit its declaration.
///
/// Its options are its properties, named as the file format names them. Integers are integer
/// attributes, enums are strings, lists are dense arrays, and subgraph indices are symbols.
class BuiltinOp
    : public mlir::Op<BuiltinOp, IsTableRow, mlir::OpTrait::ZeroRegions,
                      mlir::OpTrait::ZeroSuccessors, mlir::OpTrait::VariadicOperands,
                      mlir::OpTrait::VariadicResults, mlir::MemoryEffectOpInterface::Trait,
                      mlir::BytecodeOpInterface::Trait> {
public:
  using Op::Op;

  struct Properties {
    mlir::DictionaryAttr options;
    bool operator==(const Properties &) const = default;
  };

  static constexpr llvm::StringLiteral getOperationName() { return "tfl.unknown"; }
  static bool classof(mlir::Operation *op);
  static void registerAs(mlir::Dialect &dialect, llvm::StringRef name);

  /// Never null. An option that is left out has the format's default value.
  mlir::DictionaryAttr options();

  // The hooks that MLIR calls.
  void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects);
  static llvm::LogicalResult
  setPropertiesFromAttr(Properties &properties, mlir::Attribute attribute,
                        llvm::function_ref<mlir::InFlightDiagnostic()> emitError);
  static mlir::Attribute getPropertiesAsAttr(mlir::MLIRContext *, const Properties &properties);
  static llvm::LogicalResult readProperties(mlir::DialectBytecodeReader &reader,
                                            mlir::OperationState &state) {
    return reader.readAttribute(state.getOrAddProperties<Properties>().options);
  }
  void writeProperties(mlir::DialectBytecodeWriter &writer) { writer.writeAttribute(options()); }
  static llvm::hash_code computePropertiesHash(const Properties &properties);
  static std::optional<mlir::Attribute>
  getInherentAttr(mlir::MLIRContext *, const Properties &properties, llvm::StringRef name);
  static void setInherentAttr(Properties &properties, llvm::StringRef name, mlir::Attribute value);
  static void populateInherentAttrs(mlir::MLIRContext *, const Properties &properties,
                                    mlir::NamedAttrList &attributes);
  static llvm::LogicalResult verifyInherentAttrs(mlir::OperationName, mlir::NamedAttrList &,
                                                 llvm::function_ref<mlir::InFlightDiagnostic()>) {
    return llvm::success();
  }
};

} // namespace quantlens::ir::tfl
