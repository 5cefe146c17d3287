#include "core/ir/TflSyntax.h"

#include "core/ir/Dialects.h"

#include <mlir/IR/OpImplementation.h>

namespace quantlens::ir::tfl {
using namespace mlir;

/// `tfl.add %a, %b {options} : type`, where all ports have that type, or
/// `tfl.add(%a, %b) <{options}> {attributes} : (types) -> type`.
static ParseResult parseShortForm(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  const SMLoc start = parser.getCurrentLocation();
  if (parser.parseOperandList(operands, OpAsmParser::Delimiter::OptionalParen) ||
      (operands.empty() && parser.parseOperandList(operands)))
    return failure();
  if (succeeded(parser.parseOptionalLess()) &&
      (parser.parseOptionalAttrDict(state.attributes) || parser.parseGreater()))
    return failure();
  Type type;
  if (parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type))
    return failure();
  if (const auto signature = dyn_cast<FunctionType>(type)) {
    state.addTypes(signature.getResults());
    return parser.resolveOperands(operands, signature.getInputs(), start, state.operands);
  }
  state.addTypes(type);
  return parser.resolveOperands(operands, type, state.operands);
}

std::optional<Dialect::ParseOpHook> TflDialect::getParseOperationHook(StringRef) const {
  return ParseOpHook(parseShortForm);
}

static Attribute parseFields(AsmParser &parser);

/// A word, an integer, a list of these, or a nested record.
static Attribute parseFieldValue(AsmParser &parser, bool isListItem = false) {
  Builder &builder = parser.getBuilder();
  StringRef word;
  if (succeeded(parser.parseOptionalKeyword(&word)))
    return builder.getStringAttr(word);
  if (succeeded(parser.parseOptionalLess()))
    return parseFields(parser);
  SmallVector<Attribute> items;
  if (isListItem || failed(parser.parseOptionalLSquare()))
    return parser.parseAttribute(items.emplace_back()) ? nullptr : items.front();
  auto parseItem = [&] {
    return success(items.emplace_back(parseFieldValue(parser, true)) != nullptr);
  };
  if (failed(parser.parseOptionalRSquare()) &&
      (parser.parseCommaSeparatedList(parseItem) || parser.parseRSquare()))
    return nullptr;
  return builder.getArrayAttr(items);
}

/// `name = value, ...>`. Several records after one name, `name = <...>, <...>`, are a list.
static Attribute parseFields(AsmParser &parser) {
  NamedAttrList fields;
  StringRef name;
  SmallVector<Attribute> values;
  auto parseField = [&]() -> ParseResult {
    const bool continuesList = !values.empty() && succeeded(parser.parseOptionalLess());
    if (!continuesList && (parser.parseKeyword(&name) || parser.parseEqual()))
      return failure();
    values.resize(continuesList ? values.size() : 0);
    if (!values.emplace_back(continuesList ? parseFields(parser) : parseFieldValue(parser)))
      return failure();
    fields.set(name, continuesList ? parser.getBuilder().getArrayAttr(values) : values.front());
    return success();
  };
  if (parser.parseCommaSeparatedList(parseField) || parser.parseGreater())
    return nullptr;
  return fields.getDictionary(parser.getContext());
}

Attribute parseTensorFlowAttribute(AsmParser &parser, StringRef keyword) {
  if (keyword.ends_with("_attr") || keyword == "sparsity_parameter" ||
      keyword == "dimension_metadata")
    return parseFieldValue(parser);
  parser.emitError(parser.getNameLoc(), "unknown attribute #tfl.") << keyword;
  return nullptr;
}

} // namespace quantlens::ir::tfl
