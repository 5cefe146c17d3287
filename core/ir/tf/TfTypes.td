include "mlir/IR/AttrTypeBase.td"

def TfType_Dialect : Dialect {
  let name = "tf_type";
  let summary = "The element types and attributes that TensorFlow adds to MLIR's";
  let description = [{
    Those that no pass looks into, such as `!tf_type.qint8`, `!tf_type.f32ref` and
    `#tf_type.version<...>`, are held as MLIR's opaque types and attributes.
  }];
  let cppNamespace = "::quantlens::ir::tf_type";
  let extraClassDeclaration = [{
    mlir::Type parseType(mlir::DialectAsmParser &parser) const override;
    void printType(mlir::Type type, mlir::DialectAsmPrinter &printer) const override;
    mlir::Attribute parseAttribute(mlir::DialectAsmParser &parser, mlir::Type type) const override;
    void printAttribute(mlir::Attribute value, mlir::DialectAsmPrinter &printer) const override;
  }];
}

def TfType_String : TypeDef<TfType_Dialect, "String"> {
  let mnemonic = "string";
}

// A handle, which may say what tensors it leads to.
class TfType_Handle<string name, string keyword> : TypeDef<TfType_Dialect, name> {
  let mnemonic = keyword;
  let parameters = (ins OptionalArrayRefParameter<"mlir::Type">:$subtypes);
  let assemblyFormat = "(`<` $subtypes^ `>`)?";
  let builders = [TypeBuilder<(ins), [{ return $_get($_ctxt, llvm::ArrayRef<mlir::Type>()); }]>];
}
def TfType_Resource : TfType_Handle<"Resource", "resource">;
def TfType_Variant : TfType_Handle<"Variant", "variant">;

def TfType_ShapeAttr : AttrDef<TfType_Dialect, "Shape"> {
  let mnemonic = "shape";
  let summary = "A shape; an unknown size is `ShapedType::kDynamic`";
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, "bool":$unranked);
  let hasCustomAssemblyFormat = 1;
}

def TfType_FuncAttr : AttrDef<TfType_Dialect, "Func"> {
  let mnemonic = "func";
  let summary = "A function with attributes of its own";
  let parameters = (ins "mlir::SymbolRefAttr":$name, "mlir::DictionaryAttr":$attrs);
  let assemblyFormat = "`<` $name `,` $attrs `>`";
}
