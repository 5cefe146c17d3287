#ifndef QUANTLENS_DIALECTS_TD
#define QUANTLENS_DIALECTS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Tfl_Dialect : Dialect {
  let name = "tfl";
  let summary = "TensorFlow Lite operators";
  let description = [{
    Declared here are the ops that passes build or match closely. Every other builtin is a row of
    the op table and an instance of `BuiltinOp`.
  }];
  let cppNamespace = "::quantlens::ir::tfl";
  let extraClassDeclaration = [{
    /// Null for an op that is no builtin.
    const OpFacts *factsOf(mlir::OperationName name) const { return facts_.lookup(name); }

    std::optional<ParseOpHook> getParseOperationHook(llvm::StringRef opName) const override;
    mlir::Attribute parseAttribute(mlir::DialectAsmParser &parser, mlir::Type type) const override;
    void printAttribute(mlir::Attribute value, mlir::DialectAsmPrinter &printer) const override;

  private:
    llvm::DenseMap<mlir::OperationName, const OpFacts *> facts_;
  }];
}

def Quantfork_Dialect : Dialect {
  let name = "quantfork";
  let summary = "Casts and calibrated ranges, independent of any runtime";
  let cppNamespace = "::quantlens::ir::quantfork";
}

def Tfl_ConstBytesAttr : AttrDef<Tfl_Dialect, "ConstBytes"> {
  let mnemonic = "const_bytes";
  let summary = "Opaque bytes, printed in hexadecimal";
  let parameters = (ins StringRefParameter<>:$value);
  let hasCustomAssemblyFormat = 1;
}

def Tfl_TensorInfoAttr : AttrDef<Tfl_Dialect, "TensorInfo"> {
  let mnemonic = "tensor";
  let summary = "What a file says of a tensor beyond its type";
  let description = [{
    `index` is its position in the file. `extras` holds the rare facts listed in `TensorInfo.h`.
  }];
  let parameters = (ins "uint32_t":$index, StringRefParameter<>:$name,
                        OptionalParameter<"mlir::DictionaryAttr">:$extras);
  let hasCustomAssemblyFormat = 1;
}

#endif
