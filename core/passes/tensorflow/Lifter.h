#pragma once

#include <llvm/ADT/StringMap.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/SymbolTable.h>

#include <string>

namespace quantlens::passes {

/// An attribute that `attr_map` will number. Without an owner it is a placeholder, if it is named
/// "N/A", and only uses up its position.
struct MappedAttribute {
  mlir::Operation *owner = nullptr;
  llvm::StringRef name = "N/A";
};

struct LiftRequest {
  /// The function is named `baseName_n`, with the smallest free n from 1.
  std::string baseName;
  /// A value that is listed twice is two parameters, which its uses take in order.
  llvm::SmallVector<mlir::Value> arguments;
  llvm::SmallVector<mlir::Value> results;
  llvm::SmallVector<MappedAttribute> attributes;
  /// Further ops to take along, though no result depends on them.
  llvm::SmallVector<mlir::Operation *> alsoLift;
  bool isQuantizable = true;
};

/// Turns parts of a module's graphs into functions. It owns the module's names while it lives, so
/// only a module pass, which runs alone, may use one.
class Lifter {
public:
  explicit Lifter(mlir::ModuleOp module) : symbols_(module) {}

  /// Copies the ops between the arguments and the results into a private function, puts a
  /// `tf.PartitionedCall` in the results' place, and erases the ops that are left without users.
  /// Throws an Error, before any change, if no one call can do that. Records a step.
  mlir::Operation *lift(const LiftRequest &request);

  /// For an op that was there before the first lift.
  bool hasErased(mlir::Operation *op) const { return erased_.contains(op); }

private:
  std::string freeName(llvm::StringRef baseName);

  mlir::SymbolTable symbols_;
  llvm::StringMap<unsigned> lastNumbers_;
  llvm::DenseSet<mlir::Operation *> erased_;
};

} // namespace quantlens::passes
