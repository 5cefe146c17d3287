#include "core/formats/tensorflow/NodeTypes.h"

#include "core/ir/tf/TfDialect.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <mlir/IR/TypeUtilities.h>

namespace quantlens::tensorflow {
using namespace mlir;

static constexpr int64_t mostResults = 1 << 16;

static size_t checkedCount(int64_t count) {
  if (count < 0 || count > mostResults)
    fail("it cannot have {0} results", count);
  return count;
}

NamedAttrList attributesOf(const wire::NodeDef &node, MLIRContext *context) {
  NamedAttrList attributes;
  for (const wire::AttrEntry &entry : node.attr()) {
    const StringRef name = entry.key();
    if (!name.empty() && !name.starts_with("_") && !name.contains('.'))
      attributes.set(name, attributeFrom(entry.value(), context));
  }
  return attributes;
}

ResultTypes resultTypesOf(const wire::NodeDef &node, const NamedAttrList &attributes,
                          size_t countIfUnknown, Type guess) {
  MLIRContext *context = guess.getContext();
  const auto tensorOf = [&](Attribute element) -> Type {
    const auto type = dyn_cast_if_present<TypeAttr>(element);
    return UnrankedTensorType::get(type ? type.getValue() : guess);
  };
  ResultTypes results;
  const ir::tf::OpDef *def = ir::tf::findOpDef(node.op());
  if (!def) {
    results.types.assign(checkedCount(static_cast<int64_t>(countIfUnknown)),
                         tensorOf(attributes.get(attributes.get("dtype") ? "dtype" : "T")));
    return results;
  }

  const auto valueOf = [&](StringRef name) {
    const Attribute stored = attributes.get(name);
    return stored
               ? stored
               : context->getOrLoadDialect<ir::tf::TfDialect>()->defaultOf(*def->attribute(name));
  };
  for (const ir::tf::PortDef &port : def->outputs) {
    results.ports.emplace_back(port.name, results.types.size());
    if (!port.typeListAttr.empty()) {
      if (const auto list = dyn_cast_if_present<ArrayAttr>(valueOf(port.typeListAttr)))
        llvm::append_range(results.types, llvm::map_range(list, tensorOf));
      continue;
    }
    const auto count = port.numberAttr.empty()
                           ? nullptr
                           : dyn_cast_if_present<IntegerAttr>(valueOf(port.numberAttr));
    results.types.append(
        count ? checkedCount(count.getValue().getSExtValue()) : 1,
        tensorOf(port.typeAttr.empty()
                     ? TypeAttr::get(typeFrom(static_cast<wire::DataType>(port.dataType), context))
                     : valueOf(port.typeAttr)));
  }
  return results;
}

void applyRecordedShapes(const wire::NodeDef &node, MutableArrayRef<Type> types) {
  const wire::AttrValue *shapes = findAttr(node, "_output_shapes");
  if (!shapes || shapes->list().shape_size() != std::ssize(types))
    return;
  for (auto [type, shape] : llvm::zip_equal(types, shapes->list().shape()))
    type = tensorTypeFrom(shape, getElementTypeOrSelf(type));
}

} // namespace quantlens::tensorflow
