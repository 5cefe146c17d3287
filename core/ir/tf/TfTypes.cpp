#include "core/ir/tf/TfTypes.h"

#include "core/ir/Types.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/IR/TypeUtilities.h>

#include "core/ir/TfTypeDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "core/ir/TfAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "core/ir/TfTypes.cpp.inc"

namespace quantlens::ir {
using namespace mlir;

namespace {

struct DataType {
  int number;
  /// Its name in `tf_type`; that of its reference type ends in "ref".
  StringLiteral keyword;
  /// Nothing for a type that is opaque to us.
  std::optional<ElementType> element;
};

using enum ElementType;
constexpr DataType dataTypes[] = {
    {1, "f32", Float32},
    {2, "f64", Float64},
    {3, "int32", Int32},
    {4, "uint8", UInt8},
    {5, "int16", Int16},
    {6, "int8", Int8},
    {7, "string", String},
    {8, "complex64", Complex64},
    {9, "int64", Int64},
    {10, "bool", Bool},
    {11, "qint8"},
    {12, "quint8"},
    {13, "qint32"},
    {14, "bfloat16", BFloat16},
    {15, "qint16"},
    {16, "quint16"},
    {17, "uint16", UInt16},
    {18, "complex128", Complex128},
    {19, "half", Float16},
    {20, "resource", Resource},
    {21, "variant", Variant},
    {22, "uint32", UInt32},
    {23, "uint64", UInt64},
    {24, "float8e5m2", Float8E5M2},
    {25, "float8e4m3fn", Float8E4M3FN},
    {29, "int4", Int4},
    {30, "uint4", UInt4},
};
constexpr int refOffset = 100;

Type opaqueType(MLIRContext *context, const Twine &keyword) {
  return OpaqueType::get(StringAttr::get(context, "tf_type"), keyword.str());
}

} // namespace

Type tf::typeOfDataType(int dataType, MLIRContext *context) {
  const bool isRef = dataType > refOffset;
  const DataType *row =
      std::ranges::find(dataTypes, isRef ? dataType - refOffset : dataType, &DataType::number);
  if (row == std::end(dataTypes))
    return nullptr;
  if (row->element && !isRef)
    return mlirTypeOf(*row->element, context);
  return opaqueType(context, row->keyword + (isRef ? "ref" : ""));
}

int tf::dataTypeOf(Type type) {
  type = getElementTypeOrSelf(type);
  auto opaque = dyn_cast<OpaqueType>(type);
  StringRef keyword = opaque ? opaque.getTypeData() : "";
  const int offset = keyword.consume_back("ref") ? refOffset : 0;
  const std::optional<ElementType> element =
      quantizedTypeOf(type) ? std::nullopt : elementTypeOf(type);
  for (const DataType &row : dataTypes)
    if (row.keyword == keyword || (element && row.element == element))
      return row.number + offset;
  return 0;
}

Type tf::withoutRef(Type element) {
  const int dataType = isa<OpaqueType>(element) ? dataTypeOf(element) : 0;
  return dataType > refOffset ? typeOfDataType(dataType - refOffset, element.getContext())
                              : element;
}

namespace tf_type {

void TfTypeDialect::initialize() {
  addTypes<StringType, ResourceType, VariantType>();
  addAttributes<ShapeAttr, FuncAttr>();
}

Type TfTypeDialect::parseType(DialectAsmParser &parser) const {
  StringRef keyword;
  Type type;
  if (generatedTypeParser(parser, &keyword, type).has_value())
    return type;
  return opaqueType(getContext(), parser.getFullSymbolSpec());
}

void TfTypeDialect::printType(Type type, DialectAsmPrinter &printer) const {
  (void)generatedTypePrinter(type, printer);
}

Attribute TfTypeDialect::parseAttribute(DialectAsmParser &parser, Type type) const {
  StringRef keyword;
  Attribute value;
  if (generatedAttributeParser(parser, &keyword, type, value).has_value())
    return value;
  return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()), parser.getFullSymbolSpec(),
                         type ? type : NoneType::get(getContext()));
}

void TfTypeDialect::printAttribute(Attribute value, DialectAsmPrinter &printer) const {
  (void)generatedAttributePrinter(value, printer);
}

Attribute ShapeAttr::parse(AsmParser &parser, Type) {
  SmallVector<int64_t> shape;
  if (parser.parseLess())
    return {};
  const bool isUnranked = succeeded(parser.parseOptionalStar());
  if (failed(parser.parseOptionalGreater()) &&
      (parser.parseDimensionList(shape, /*allowDynamic=*/true, /*withTrailingX=*/false) ||
       parser.parseGreater()))
    return {};
  return get(parser.getContext(), shape, isUnranked);
}

void ShapeAttr::print(AsmPrinter &printer) const {
  printer << (getUnranked() ? "<*" : "<");
  printer.printDimensionList(getShape());
  printer << '>';
}

} // namespace tf_type
} // namespace quantlens::ir
