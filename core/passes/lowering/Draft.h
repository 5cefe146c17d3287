#pragma once

#include "core/passes/lowering/Values.h"

#include <variant>

namespace quantlens::passes::lowering {

using Values = llvm::SmallVector<mlir::Value, 2>;
/// A builtin's options, named as the file format names them. Of two with one name, the later wins.
using Options =
    llvm::SmallVector<std::pair<llvm::StringRef, std::variant<bool, int64_t, float, llvm::StringRef,
                                                              mlir::Attribute>>,
                      4>;

Options optionsOf(mlir::Operation *builtin);

/// The builtins that are to stand in for one op. They are built aside, so that a rewrite may give
/// up halfway, by an Error, and leave the graph as it was.
///
/// An op on constants is computed at once by the executor's kernel, and a constant that is only
/// rearranged takes its trained Q-DQ pair along.
class Draft {
public:
  explicit Draft(mlir::Operation *original);
  Draft(const Draft &) = delete;

  Values createAll(llvm::StringRef builtin, mlir::TypeRange results, mlir::ValueRange operands,
                   const Options &options = {});
  mlir::Value create(llvm::StringRef builtin, mlir::Type result, mlir::ValueRange operands,
                     const Options &options = {});

  mlir::Value constant(mlir::ElementsAttr data);
  /// A vector of int32, or a tensor of another `shape`.
  mlir::Value integers(llvm::ArrayRef<int64_t> values,
                       std::optional<llvm::ArrayRef<int64_t>> shape = std::nullopt);
  mlir::Value integer(int64_t value) { return integers(value, llvm::ArrayRef<int64_t>()); }
  /// A float32 constant with that value everywhere.
  mlir::Value real(float value, llvm::ArrayRef<int64_t> shape = {});
  /// The kernels need a bias, and a later BiasAdd something to fold into.
  mlir::Value zeroBias(int64_t channels) { return real(0, channels); }
  /// A trained Q-DQ pair through the tensor type `quantized`.
  mlir::Value pair(mlir::Value value, mlir::Type quantized);

  mlir::Value unary(llvm::StringRef builtin, mlir::Value value);
  /// Broadcasts. The result has the type of `left`'s elements, or `element`.
  mlir::Value binary(llvm::StringRef builtin, mlir::Value left, mlir::Value right,
                     mlir::Type element = nullptr);
  mlir::Value transpose(mlir::Value value, llvm::ArrayRef<int64_t> order);
  /// One size may be dynamic.
  mlir::Value reshape(mlir::Value value, llvm::ArrayRef<int64_t> shape);
  /// `margins` has two entries for each axis. Without `filling`, it pads with zeros.
  mlir::Value pad(mlir::Value value, llvm::ArrayRef<int64_t> margins,
                  mlir::Value filling = nullptr);
  /// A constant that does not fit saturates: the largest int64 is how a slice says "to the end".
  mlir::Value toInt32(mlir::Value value);

  /// Puts the ops that `needed` depend on in front of the original, under names that derive from
  /// its name.
  void insert(mlir::RewriterBase &rewriter, llvm::ArrayRef<mlir::Value> needed, TensorNamer &namer);
  /// Inserts, and replaces the original's results. The new ones take over their names and types,
  /// and the op that does the work takes over its id.
  void replace(mlir::RewriterBase &rewriter, llvm::ArrayRef<mlir::Value> results,
               TensorNamer &namer);

private:
  /// Null unless the rearrangement has a simpler form.
  mlir::Value simplified(llvm::StringRef builtin, mlir::Type result, mlir::ValueRange operands,
                         const Options &options);
  mlir::Value rearrangedWeights(llvm::StringRef builtin, mlir::Type result,
                                mlir::ValueRange operands, const Options &options);

  mlir::Operation *original_;
  mlir::Block block_;
  mlir::OpBuilder builder_;
};

} // namespace quantlens::passes::lowering
