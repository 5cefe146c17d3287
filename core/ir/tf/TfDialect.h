#pragma once

#include "core/ir/tf/OpRegistry.h"

#include <llvm/ADT/StringMap.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/Dialect.h>

namespace quantlens::ir::tf {

/// TensorFlow's ops, spelled as TensorFlow prints them. Each op of its registry is registered with
/// its memory effects; any other name parses too, and such an op is never dead. It loads on first
/// use, so a pass that makes its ops lists it among its dependent dialects.
class TfDialect : public mlir::Dialect {
public:
  explicit TfDialect(mlir::MLIRContext *context);
  static constexpr llvm::StringLiteral getDialectNamespace() { return "tf"; }

  const OpDef *defOf(mlir::OperationName name) const { return defs_.lookup(name); }
  /// Null if it has none.
  mlir::Attribute defaultOf(const AttrDef &attribute) const;

private:
  llvm::DenseMap<mlir::OperationName, const OpDef *> defs_;
  llvm::StringMap<mlir::Attribute> defaults_;
};

/// "Conv2D" for a `tf.Conv2D`; empty for null or an op of another dialect.
llvm::StringRef opNameOf(mlir::Operation *op);
/// Null for an op that is not in TensorFlow's registry.
const OpDef *defOf(mlir::Operation *op);

/// The attribute as the op stores it; else, for a registered one, as its ports imply it or its
/// default. Null if there is none. Integers are i64, floats f32, lists arrays, functions symbols.
mlir::Attribute attributeOf(mlir::Operation *op, llvm::StringRef name);
template <typename Attr>
Attr attributeOf(mlir::Operation *op, llvm::StringRef name) {
  return llvm::dyn_cast_if_present<Attr>(attributeOf(op, name));
}

/// Makes `tf.<name>`. Of `attributes`, the registered ones become its properties, except that
/// derived ones are dropped where the ports imply them; the rest stay ordinary attributes.
mlir::Operation *createOp(mlir::OpBuilder &builder, mlir::Location location, llvm::StringRef name,
                          mlir::TypeRange results, mlir::ValueRange operands,
                          llvm::ArrayRef<mlir::NamedAttribute> attributes = {});
/// Sorts the attributes of an existing op in the same way.
void normalizeAttributes(mlir::Operation *op);

} // namespace quantlens::ir::tf
