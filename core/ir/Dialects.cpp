#include "core/ir/Dialects.h"

#include "core/ir/BuiltinOp.h"
#include "core/ir/ContextState.h"
#include "core/ir/TflSyntax.h"
#include "core/ir/Types.h"
#include "core/ir/tf/TfDialect.h"
#include "core/ir/tf/TfTypes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Quant/IR/Quant.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/IR/TypeUtilities.h>

#include <mutex>

#include "core/ir/Interfaces.cpp.inc"
#include "core/ir/QuantforkDialect.cpp.inc"
#include "core/ir/TflDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "core/ir/Attrs.cpp.inc"
#define GET_OP_CLASSES
#include "core/ir/Ops.cpp.inc"

namespace quantlens::ir {
using namespace mlir;

void tfl::TflDialect::initialize() {
  addAttributes<ConstBytesAttr, TensorInfoAttr>();
  addOperations<QuantizeOp, DequantizeOp, ConstOp, QConstOp, TensorOp, NoValueOp>();
  BuiltinOp::registerAs(*this, BuiltinOp::getOperationName());
  for (const OpFacts &facts : opTable()) {
    const std::string name = facts.opName();
    if (!getContext()->isOperationRegistered(name))
      BuiltinOp::registerAs(*this, name);
    facts_[OperationName(name, getContext())] = &facts;
  }
}

void quantfork::QuantforkDialect::initialize() {
  addOperations<QCastOp, DCastOp, StorageCastOp, StatsOp, RegionOp, ReturnOp>();
}

Attribute tfl::TflDialect::parseAttribute(DialectAsmParser &parser, Type type) const {
  StringRef keyword;
  Attribute value;
  if (generatedAttributeParser(parser, &keyword, type, value).has_value())
    return value;
  return parseTensorFlowAttribute(parser, keyword);
}

void tfl::TflDialect::printAttribute(Attribute value, DialectAsmPrinter &printer) const {
  (void)generatedAttributePrinter(value, printer);
}

Attribute tfl::ConstBytesAttr::parse(AsmParser &parser, Type) {
  std::string text;
  std::string bytes;
  if (parser.parseColon() || parser.parseString(&text))
    return {};
  StringRef digits = text;
  if (!digits.consume_front("0x") || !llvm::tryGetFromHex(digits, bytes)) {
    parser.emitError(parser.getCurrentLocation(), "expected hexadecimal bytes after \"0x\"");
    return {};
  }
  return get(parser.getContext(), bytes);
}

void tfl::ConstBytesAttr::print(AsmPrinter &printer) const {
  printer << " : \"0x" << llvm::toHex(getValue()) << '"';
}

Attribute tfl::TensorInfoAttr::parse(AsmParser &parser, Type) {
  uint32_t index = 0;
  std::string name;
  DictionaryAttr extras;
  if (parser.parseLess() || parser.parseInteger(index) || parser.parseComma() ||
      parser.parseString(&name) ||
      (succeeded(parser.parseOptionalComma()) && parser.parseAttribute(extras)) ||
      parser.parseGreater())
    return {};
  return get(parser.getContext(), index, name, extras);
}

void tfl::TensorInfoAttr::print(AsmPrinter &printer) const {
  printer << '<' << getIndex() << ", ";
  printer.printString(getName());
  if (getExtras())
    printer << ", " << getExtras();
  printer << '>';
}

static DenseElementsAttr boundsAttr(MLIRContext *context, quant::Range range) {
  const std::array bounds = {static_cast<float>(range.min), static_cast<float>(range.max)};
  return DenseElementsAttr::get(RankedTensorType::get({2}, Float32Type::get(context)),
                                ArrayRef(bounds));
}

void quantfork::StatsOp::build(OpBuilder &builder, OperationState &state, Value input,
                               quant::Range range) {
  build(builder, state, input.getType(), input, boundsAttr(builder.getContext(), range), nullptr,
        nullptr);
}

void quantfork::StatsOp::setRange(quant::Range range) {
  setLayerStatsAttr(boundsAttr(getContext(), range));
}

LogicalResult quantfork::StatsOp::verify() {
  if (getInput().getType() != getType())
    return emitOpError("must give its operand's type");
  const auto bounds = dyn_cast<DenseFPElementsAttr>(getLayerStats());
  if (!bounds || bounds.size() != 2)
    return emitOpError("needs two floats, min and max, in layerStats");
  const auto [min, max] = range();
  if (!std::isfinite(min) || !std::isfinite(max) || min > max)
    return emitOpError("needs a finite range with min <= max");
  return success();
}

quant::Range quantfork::StatsOp::range() {
  const auto bounds = getLayerStats().getValues<APFloat>();
  return {FloatAttr::getValueAsDouble(bounds[0]), FloatAttr::getValueAsDouble(bounds[1])};
}

static LogicalResult verifySpecs(quantfork::RegionOp region, StringRef name, ArrayAttr specs,
                                 TypeRange ports) {
  if (specs.size() != ports.size())
    return region.emitOpError() << "has " << specs.size() << " " << name << " for " << ports.size()
                                << " ports";
  for (const auto [index, spec, port] : llvm::enumerate(specs.getAsValueRange<TypeAttr>(), ports)) {
    const QuantizedType quantized = isa<ShapedType>(spec) ? nullptr : quantizedTypeOf(spec);
    if ((quantized ? quantized.getExpressedType() : spec) != getElementTypeOrSelf(port))
      return region.emitOpError() << "needs entry " << index << " of " << name << " to be "
                                  << getElementTypeOrSelf(port) << " or quantized in it, not "
                                  << spec;
  }
  return success();
}

LogicalResult quantfork::RegionOp::verify() {
  if (failed(verifySpecs(*this, "input_specs", getInputSpecs(), getOperandTypes())) ||
      failed(verifySpecs(*this, "output_specs", getOutputSpecs(), getResultTypes())))
    return failure();
  if (getBody()->empty() || !isa<ReturnOp>(getBody()->back()) ||
      getBody()->getArgumentTypes() != getOperandTypes() ||
      getBody()->back().getOperandTypes() != getResultTypes())
    return emitOpError(
        "needs a body that takes its operands and ends in a quantfork.return of its results");
  return success();
}

void registerDialects(DialectRegistry &registry) {
  registry
      .insert<tfl::TflDialect, quantfork::QuantforkDialect, tf_type::TfTypeDialect, ContextState,
              tf::TfDialect, func::FuncDialect, arith::ArithDialect, mlir::quant::QuantDialect>();
  // Passes create ops and types of all of these, whichever the input happened to use.
  registry.addExtension(+[](MLIRContext *context, func::FuncDialect *) {
    context->loadDialect<tfl::TflDialect, quantfork::QuantforkDialect, tf_type::TfTypeDialect,
                         ContextState, mlir::quant::QuantDialect>();
  });
}

std::unique_ptr<MLIRContext> makeContext() {
  // LLVM's containers would end the program where the standard ones throw.
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::install_bad_alloc_error_handler(
        [](void *, const char *, bool) { throw std::bad_alloc(); });
  });
  DialectRegistry registry;
  registerDialects(registry);
  auto context = std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->loadDialect<func::FuncDialect>();
  context->printOpOnDiagnostic(false);
  return context;
}

const OpFacts *factsOf(Operation *op) {
  const auto *dialect = dyn_cast_if_present<tfl::TflDialect>(op->getDialect());
  return dialect ? dialect->factsOf(op->getName()) : nullptr;
}

std::string displayName(Operation *op) {
  if (const auto code = op->getAttrOfType<StringAttr>(attr::customCode); code && !code.empty())
    return code.str();
  if (auto region = dyn_cast<quantfork::RegionOp>(op))
    return region.getLogicalKernel().str();
  if (const OpFacts *facts = factsOf(op))
    return std::string(facts->builtin);
  if (const auto code = op->getAttrOfType<IntegerAttr>(attr::builtinCode))
    return "BUILTIN_" + std::to_string(code.getValue().getSExtValue());
  return op->getName().getStringRef().str();
}

} // namespace quantlens::ir
