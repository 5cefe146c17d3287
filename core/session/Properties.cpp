#include "core/session/Properties.h"

#include "core/analysis/CauseText.h"
#include "core/ir/BuiltinOp.h"
#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/tf/TfDialect.h"
#include "core/passes/Marks.h"
#include "core/passes/tensorflow/Calls.h"
#include "core/session/PackedOptions.h"
#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::session {
using namespace mlir;
using snapshot::Property;
namespace attr = ir::attr;

namespace {

std::string textOf(Attribute value) {
  if (const auto text = dyn_cast<StringAttr>(value))
    return printable(text.getValue());
  if (const auto flag = dyn_cast<BoolAttr>(value))
    return flag.getValue() ? "true" : "false";
  if (const auto integer = dyn_cast<IntegerAttr>(value))
    return llvm::toString(integer.getValue(), 10, /*Signed=*/true);
  if (const auto real = dyn_cast<FloatAttr>(value))
    return formatNumber(real.getValueAsDouble());
  if (const auto bytes = dyn_cast<ir::tfl::ConstBytesAttr>(value))
    return formatByteCount(bytes.getValue().size());
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  value.print(stream, /*elideType=*/true);
  if (isa<DenseArrayAttr>(value))
    printed = "[" + StringRef(printed).drop_back().split(": ").second.str() + "]";
  constexpr size_t longest = 400;
  return printable(printed.size() > longest ? printed.substr(0, longest) + "…" : printed);
}

/// Short text such as a version number is shown; anything else by its size.
std::string summaryOf(Attribute data) {
  const auto elements = dyn_cast_if_present<ElementsAttr>(data);
  const Bytes bytes = (elements ? ir::bytesOf(elements) : std::nullopt).value_or(Bytes());
  const StringRef text = StringRef(bytes.as<char>().data(), bytes.size()).rtrim('\0');
  constexpr size_t longest = 60;
  const bool isText = !text.empty() && text.size() <= longest && llvm::all_of(text, llvm::isPrint);
  return isText ? text.str() : formatByteCount(bytes.size());
}

/// Shapes, axes and scalars say more as values than as a size.
std::optional<std::string> fewValuesOf(Value tensor) {
  constexpr int64_t mostValues = 8;
  const auto data = dyn_cast_if_present<DenseIntOrFPElementsAttr>(ir::constantAttrOf(tensor));
  if (!data || data.size() > mostValues)
    return std::nullopt;
  if (!isa<FloatType>(data.getElementType()))
    return llvm::join(llvm::map_range(data.getValues<Attribute>(), textOf), ", ");
  // An attribute for each of a model's many floats would stay in the context for good.
  std::string text;
  llvm::ListSeparator comma;
  for (const APFloat &value : data.getValues<APFloat>())
    text.append(StringRef(comma)).append(formatNumber(FloatAttr::getValueAsDouble(value)));
  return text;
}

} // namespace

std::vector<Property> optionsOf(Operation *op, SymbolTableCollection &symbols) {
  std::vector<Property> options;
  auto add = [&](ArrayRef<NamedAttribute> attributes) {
    for (const NamedAttribute option : attributes)
      options.push_back({printable(option.getName().getValue()), textOf(option.getValue())});
  };
  if (const StringAttr callee = passes::calleeOf(op)) {
    try {
      if (const auto function = symbols.lookupNearestSymbolFrom<func::FuncOp>(op, callee))
        add(passes::mappedAttributesOf(function));
    } catch (const Error &error) {
      options.push_back({passes::attrMap.str(), error.what()});
    }
  }
  if (isa<ir::tfl::BuiltinOp>(op) || !ir::tf::opNameOf(op).empty())
    add(NamedAttrList(dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute())));
  for (const StringRef name : {StringRef(attr::customOption), StringRef("composite_attributes")})
    if (const auto packed = op->getAttrOfType<ir::tfl::ConstBytesAttr>(name))
      add(unpackOptions(packed.getValue(), op->getContext()));
  if (auto region = dyn_cast<ir::quantfork::RegionOp>(op))
    for (const auto &[side, specs] :
         {std::pair("input", region.getInputSpecs()), std::pair("output", region.getOutputSpecs())})
      for (const auto [index, spec] : llvm::enumerate(specs.template getAsValueRange<TypeAttr>()))
        options.push_back({formatted("{0} spec {1}", side, index),
                           ir::quantizedTypeOf(spec)
                               ? snapshot::describe(ir::paramsOf(ir::quantizedTypeOf(spec)))
                               : "undecided"});
  if (const Attribute version = op->getDiscardableAttr(attr::version))
    options.push_back({"operator version", textOf(version)});
  if (const Attribute trait = op->getDiscardableAttr(attr::quantTrait))
    options.push_back({"trait", textOf(trait)});
  if (const Attribute rule = op->getDiscardableAttr(passes::marks::rule))
    options.push_back({analysis::ruleOption, textOf(rule)});
  if (isa<ir::QuantizeLike>(op) && ir::isVolatile(op))
    options.push_back({"volatile", "a pass inserted it and may remove it"});
  return options;
}

std::vector<Property> propertiesOf(Value tensor) {
  namespace extra = ir::extra;
  std::vector<Property> properties;
  if (std::optional<std::string> values = fewValuesOf(tensor))
    properties.push_back({"values", std::move(*values)});
  if (const StringRef rule = passes::marks::rangeRuleOf(tensor); !rule.empty())
    properties.push_back({analysis::rangeRuleProperty, printable(rule)});
  if (ir::extraOf(tensor, extra::isVariable))
    properties.push_back({"variable", "keeps its value between runs"});
  if (ir::extraOf(tensor, extra::sparsity))
    properties.push_back({"storage", "sparse"});
  if (const Attribute buffer = ir::extraOf(tensor, extra::externalBuffer))
    properties.push_back({"external buffer", textOf(buffer)});
  if (const Attribute type = ir::extraOf(tensor, extra::type))
    properties.push_back({"unknown element type", textOf(type)});
  const NamedAttrList quantization(ir::extraOf<DictionaryAttr>(tensor, extra::quantization));
  if (const Attribute kind = quantization.get("details_type"))
    properties.push_back({"quantization", textOf(kind)});
  for (const NamedAttribute detail :
       NamedAttrList(dyn_cast_if_present<DictionaryAttr>(quantization.get("details"))))
    properties.push_back({printable(detail.getName().getValue()), textOf(detail.getValue())});
  return properties;
}

std::vector<Property> propertiesOf(ModuleOp model) {
  std::vector<Property> properties;
  if (const Attribute description = model->getAttr(attr::description))
    properties.push_back({"description", textOf(description)});
  if (const auto entries = model->getAttrOfType<ArrayAttr>(attr::metadata))
    for (const Attribute entry : entries)
      if (const NamedAttrList fields(dyn_cast<DictionaryAttr>(entry)); fields.get("name"))
        properties.push_back({textOf(fields.get("name")), summaryOf(fields.get("data"))});
  if (const Attribute zip = model->getAttr(attr::appendedZip))
    properties.push_back({"appended zip", summaryOf(zip)});
  if (model->hasAttr(attr::buffersByOffset))
    properties.push_back({"constants", "stored after the model, by offset"});
  return properties;
}

} // namespace quantlens::session
