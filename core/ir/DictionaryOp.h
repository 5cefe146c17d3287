#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/OpDefinition.h>

namespace quantlens::ir {

/// The base of an op class that is registered under many names, and whose properties are whichever
/// dictionary stands between `<{` and `}>`. `Concrete::getInherentAttr` says what belongs there.
template <typename Concrete, template <typename> class... Traits>
class DictionaryOp : public mlir::Op<Concrete, Traits..., mlir::BytecodeOpInterface::Trait> {
public:
  using mlir::Op<Concrete, Traits..., mlir::BytecodeOpInterface::Trait>::Op;

  struct Properties {
    mlir::DictionaryAttr options;
    bool operator==(const Properties &) const = default;
  };

  static void registerAs(mlir::Dialect &dialect, llvm::StringRef opName) {
    // MLIR needs a name and a TypeID for each registered op; the hooks are those of the one class.
    struct NamedModel : mlir::RegisteredOperationName::Model<Concrete> {
      NamedModel(mlir::Dialect &owner, llvm::StringRef ownName)
          : mlir::RegisteredOperationName::Model<Concrete>(&owner) {
        this->name = mlir::StringAttr::get(owner.getContext(), ownName);
        this->typeID = ownId;
      }

      mlir::SelfOwningTypeID ownId;
    };
    mlir::RegisteredOperationName::insert(std::make_unique<NamedModel>(dialect, opName), {});
  }

  /// Never null.
  mlir::DictionaryAttr options() {
    const mlir::DictionaryAttr stored = this->getProperties().options;
    return stored ? stored : mlir::DictionaryAttr::get(this->getContext());
  }

  // The hooks that MLIR calls.
  static llvm::LogicalResult
  setPropertiesFromAttr(Properties &properties, mlir::Attribute attribute,
                        llvm::function_ref<mlir::InFlightDiagnostic()> emitError) {
    properties.options = llvm::dyn_cast<mlir::DictionaryAttr>(attribute);
    return properties.options ? llvm::success() : emitError() << "options must be a dictionary";
  }
  static mlir::Attribute getPropertiesAsAttr(mlir::MLIRContext *, const Properties &properties) {
    return properties.options && !properties.options.empty() ? properties.options : nullptr;
  }
  static llvm::LogicalResult readProperties(mlir::DialectBytecodeReader &reader,
                                            mlir::OperationState &state) {
    return reader.readAttribute(state.getOrAddProperties<Properties>().options);
  }
  void writeProperties(mlir::DialectBytecodeWriter &writer) { writer.writeAttribute(options()); }
  static llvm::hash_code computePropertiesHash(const Properties &properties) {
    return hash_value(properties.options);
  }
  static void setInherentAttr(Properties &properties, llvm::StringRef name, mlir::Attribute value) {
    mlir::NamedAttrList list(properties.options);
    if (value)
      list.set(name, value);
    else if (!list.erase(name))
      return;
    properties.options = list.getDictionary((value ? value : properties.options).getContext());
  }
  static void populateInherentAttrs(mlir::MLIRContext *, const Properties &properties,
                                    mlir::NamedAttrList &attributes) {
    if (properties.options)
      attributes.append(properties.options.getValue());
  }
  static llvm::LogicalResult verifyInherentAttrs(mlir::OperationName, mlir::NamedAttrList &,
                                                 llvm::function_ref<mlir::InFlightDiagnostic()>) {
    return llvm::success();
  }
};

} // namespace quantlens::ir
