#include "core/formats/tensorflow/Node.h"

#include "core/ir/Constants.h"
#include "core/ir/Types.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::tensorflow {
using namespace mlir;

template <typename Attr>
Attr Node::attribute(StringRef name) const {
  const auto value = ir::tf::attributeOf<Attr>(op_, name);
  if (!value)
    fail("its attribute '{0}' is missing or of the wrong kind", name);
  return value;
}

Value Node::operand(size_t index) const {
  if (index >= op_->getNumOperands() || !isa<TensorType>(op_->getOperand(index).getType()))
    fail("its operand {0} is missing", index);
  return op_->getOperand(index);
}

TensorType Node::resultType(size_t index) const {
  if (index >= op_->getNumResults() || !isa<TensorType>(op_->getResult(index).getType()))
    fail("its result {0} is missing", index);
  return cast<TensorType>(op_->getResult(index).getType());
}

Integers Node::constantOperand(size_t index) const {
  const std::optional<Integers> values = constantIntegersOf(operand(index));
  if (!values)
    fail("its operand {0} is not a constant", index);
  return *values;
}

int64_t Node::scalarOperand(size_t index) const {
  const Integers values = constantOperand(index);
  if (values.size() != 1)
    fail("its operand {0} is not one number", index);
  return values.front();
}

int64_t Node::integer(StringRef name) const {
  return attribute<IntegerAttr>(name).getValue().sextOrTrunc(64).getSExtValue();
}

float Node::real(StringRef name) const {
  return static_cast<float>(attribute<FloatAttr>(name).getValueAsDouble());
}

bool Node::flag(StringRef name) const {
  return attribute<BoolAttr>(name).getValue();
}

StringRef Node::text(StringRef name) const {
  return attribute<StringAttr>(name);
}

Integers Node::integers(StringRef name) const {
  Integers values;
  for (const Attribute item : attribute<ArrayAttr>(name)) {
    if (!isa<IntegerAttr>(item))
      fail("its attribute '{0}' is not a list of integers", name);
    values.push_back(cast<IntegerAttr>(item).getValue().sextOrTrunc(64).getSExtValue());
  }
  return values;
}

FlatSymbolRefAttr Node::callee(StringRef name) const {
  return attribute<FlatSymbolRefAttr>(name);
}

bool Node::isChannelsFirst() const {
  const auto format = ir::tf::attributeOf<StringAttr>(op_, "data_format");
  if (!format || format == "NHWC" || format == "NDHWC")
    return false;
  if (format != "NCHW" && format != "NCDHW")
    fail("its data format {0} is not supported", printable(format.getValue()));
  return true;
}

Window Node::window(size_t spatialRank) const {
  const size_t firstSpatial = isChannelsFirst() ? 2 : 1;
  // TensorFlow lists these for all axes; the batch and the channels must have the neutral value.
  const auto spatial = [&](StringRef name, int64_t neutral, size_t perAxis = 1) {
    Integers all = ir::tf::attributeOf(op_, name) ? integers(name) : Integers();
    if (kind() == "MaxPoolV2" && (name == "ksize" || name == "strides"))
      all = constantOperand(name == "ksize" ? 1 : 2);
    if (all.empty())
      return Integers(spatialRank * perAxis, neutral);
    const auto isValid = [&](int64_t value) { return value >= neutral && value <= INT32_MAX; };
    if (all.size() != (spatialRank + 2) * perAxis || !llvm::all_of(all, isValid))
      fail("its attribute '{0}' is not valid", name);
    auto *first = all.begin() + firstSpatial * perAxis;
    Integers kept(first, first + spatialRank * perAxis);
    all.erase(first, first + kept.size());
    if (llvm::count(all, neutral) != std::ssize(all))
      fail("its attribute '{0}' reaches across the batch or the channels", name);
    return kept;
  };
  return {spatial("ksize", 1), spatial("strides", 1), spatial("dilations", 1),
          text("padding") == "SAME" ? "SAME" : "VALID", spatial("explicit_paddings", 0, 2)};
}

EinsumLabels Node::einsumLabels(ArrayRef<size_t> operandRanks) const {
  constexpr StringLiteral ellipsis = "...";
  constexpr StringLiteral digits = "0123456789";
  const auto [left, right] = text("equation").split("->");
  const auto terms = llvm::to_vector(llvm::split(left, ','));
  if (terms.size() != operandRanks.size())
    fail("its equation does not fit its operands");
  const auto spelledOut = [&](StringRef term, size_t count) {
    const auto [before, after] = term.split(ellipsis);
    return term.contains(ellipsis) ? (before + digits.take_back(count) + after).str() : term.str();
  };

  EinsumLabels labels;
  size_t longest = 0;
  for (const auto [term, rank] : llvm::zip_equal(terms, operandRanks)) {
    const size_t count = rank - llvm::count_if(term, llvm::isAlpha);
    if (labels.operands.emplace_back(spelledOut(term, count)).size() != rank)
      fail("its equation does not fit its operands");
    longest = std::max(longest, count);
  }
  labels.result = spelledOut(right, longest);
  return labels;
}

bool isIdentity(StringRef kind) {
  return llvm::is_contained<StringRef>({"Identity", "Snapshot", "StopGradient", "PreventGradient",
                                        "CheckNumerics", "CheckNumericsV2", "EnsureShape",
                                        "PlaceholderWithDefault", "GuaranteeConst", "DeepCopy"},
                                       kind);
}

std::optional<Integers> constantIntegersOf(Value value, int64_t limit) {
  const auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || !(type.getElementType().isInteger(32) || type.getElementType().isInteger(64)) ||
      !checkedElementCount(type.getShape(), limit))
    return std::nullopt;
  const std::optional<Bytes> data = ir::denseBytesOf(value);
  const std::optional<ElementType> element = ir::elementTypeOf(type);
  if (!data || !element)
    return std::nullopt;
  Integers values(type.getNumElements());
  convertElements(*element, data->data(), ElementType::Int64, values.data(), values.size());
  return values;
}

} // namespace quantlens::tensorflow
