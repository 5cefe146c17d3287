#include "core/analysis/KernelRules.h"
#include "core/checks/Families.h"
#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Text.h"

namespace quantlens::checks {
using namespace mlir;
using namespace analysis;
using enum Severity;

namespace {

Operation *firstOperatorAt(Value value) {
  const SmallVector<Operation *> ops = operatorsAt(value);
  return ops.empty() ? nullptr : ops.front();
}

bool isBiasOnly(Value value) {
  return !value.use_empty() && llvm::all_of(value.getUses(), [](OpOperand &use) {
    const ir::OpFacts *facts = ir::factsOf(use.getOwner());
    return facts && facts->bias && facts->bias.operand == use.getOperandNumber();
  });
}

/// An op for which the tensor's parameters decide the result.
Operation *opThatReliesOn(const TensorView &tensor) {
  for (Operation *neighbour : operatorsAt(tensor.value)) {
    const OpView op(neighbour);
    const SmallVector<const TensorView *> ports = op.dataPorts();
    const bool isData =
        llvm::any_of(ports, [&](auto *port) { return port->value == tensor.value; });
    const bool isWeights = llvm::any_of(llvm::enumerate(op.operands), [&](const auto &operand) {
      return operand.value().value == tensor.value &&
             ir::contains(op.facts->weights, operand.index());
    });
    const bool othersHaveScales = llvm::any_of(ports, [](auto *port) { return port->isSound; });
    if (op.facts->sameScale) {
      if (isData && othersHaveScales)
        return neighbour;
    } else if (op.readsScales() && (isData || isWeights) && typeFaultOf(op).empty()) {
      // Without any scale, 16 bits are plain integers, and a table may hold plain bytes.
      const bool mayBePlain =
          op.is("EMBEDDING_LOOKUP") || (tensor.is(ElementType::Int16) && !op.input());
      if (tensor.params || othersHaveScales || !mayBePlain)
        return neighbour;
    }
  }
  return nullptr;
}

bool isBlockwise(const TensorView &tensor) {
  const auto fields = ir::extraOf<DictionaryAttr>(tensor.value, ir::extra::quantization);
  return fields && fields.contains("details");
}

/// Every invalid scale is 0 and belongs to a channel that holds nothing else.
bool onlyZerosLackScale(const TensorView &tensor) {
  return llvm::all_of(llvm::zip(tensor.params->scales, emptyChannelsOf(tensor)),
                      [](const auto &channel) {
                        const auto [scale, isEmpty] = channel;
                        return (std::isfinite(scale) && scale > 0) || (scale == 0 && isEmpty);
                      });
}

void checkScale(const TensorView &tensor, Report &report) {
  constexpr const char *id = "invalid-scale";
  const std::optional<size_t> channel = firstInvalidScale(tensor);
  const bool isMissing =
      !tensor.params && (tensor.isNarrowInteger() || tensor.is(ElementType::Int4));
  const bool isSubnormal =
      tensor.params && std::ranges::min(tensor.params->scales) < std::numeric_limits<float>::min();
  if ((!channel && !isMissing && !isSubnormal) || isBlockwise(tensor) || isBiasOnly(tensor.value))
    return;
  Operation *op = opThatReliesOn(tensor);
  if (!op)
    return;
  const std::string name = report.quoted(tensor.value);
  Draft *draft = nullptr;
  if (isMissing)
    draft = &report.add(id, "missing", Error, op, tensor.value,
                        formatted("{0} reads {1} as quantized, but it has no scale. The runtime "
                                  "refuses, aborts or silently miscomputes the op.",
                                  ir::displayName(op), name));
  else if (!channel)
    draft = &report.add(id, "subnormal", Warning, op, tensor.value,
                        formatted("{0} has the subnormal scale {1}, which XNNPACK refuses.", name,
                                  number(std::ranges::min(tensor.params->scales))));
  else if (onlyZerosLackScale(tensor))
    draft = &report.add(id, "zero-channel", Warning, op, tensor.value,
                        formatted("{0} has the scale 0{1}, where all its values are 0. Built-in "
                                  "kernels cope, but XNNPACK refuses it.",
                                  name, inChannel(tensor, *channel)));
  else
    draft = &report.add(
        id, "invalid", Error, op, tensor.value,
        formatted("{0} has the scale {1}{2}; it must be positive and finite. The runtime refuses, "
                  "aborts or silently miscomputes nearly every op with such a scale.",
                  name, number(tensor.params->scales[*channel]), inChannel(tensor, *channel)));
  if (!draft->offer(fixes::recoverScale))
    draft->advise("Nothing in the file implies the right scale. Quantize the float model again.");
}

void checkZeroPoint(const TensorView &tensor, Report &report) {
  constexpr const char *id = "invalid-zero-point";
  if (const std::optional<size_t> channel = firstStrayZeroPoint(tensor)) {
    if (Operation *op = isBiasOnly(tensor.value) ? nullptr : opThatReliesOn(tensor))
      report
          .add(id, "outside-storage", Error, op, tensor.value,
               formatted("{0} has the zero point {1}{2}, which {3} cannot hold. XNNPACK "
                         "declines it, and a kernel that subtracts or pads refuses or silently "
                         "miscomputes it.",
                         report.quoted(tensor.value), tensor.params->zeroPoints[*channel],
                         inChannel(tensor, *channel), nameOf(tensor.type)))
          .offer(fixes::correctZeroPoint);
  } else if (Operation *op = opThatNeedsZero(tensor)) {
    report
        .add(id, "int16", Error, op, tensor.value,
             formatted("The int16 tensor {0} has the zero point {1}, but {2} needs 0. The runtime "
                       "refuses or silently miscomputes the op.",
                       report.quoted(tensor.value),
                       tensor.params->zeroPoints[*firstNonZeroPoint(tensor)], ir::displayName(op)))
        .offer(fixes::correctZeroPoint);
  }
}

void checkCollapse(const TensorView &tensor, Report &report) {
  auto isCollapsed = [](const TensorView &view) {
    return view.isPerTensor() && view.isNarrowInteger() &&
           view.width() <= 4 * quant::collapsedWidth;
  };
  Operation *producer = tensor.value.getDefiningOp();
  if (!isCollapsed(tensor) || (producer && !ir::isOperator(producer)) ||
      ir::constantAttrOf(originOf(tensor.value)))
    return;
  // Only where it starts.
  if (producer) {
    const OpView op(producer);
    if ((op.facts->sameScale || op.isCast()) && llvm::any_of(op.operands, isCollapsed))
      return;
  }
  Draft &draft = report.add(
      "collapsed-range", "collapsed", Warning, producer, tensor.value,
      formatted("{0} can only hold values within {1} of each other: it never varied during "
                "calibration, and any other input is clipped.",
                report.quoted(tensor.value), number(tensor.width())));
  if (const snapshot::LayerError *layer = report.layerOf(tensor.value);
      layer && layer->range.max - layer->range.min > tensor.width())
    report.offerRange(draft, "Use the samples' range", tensor.value, layer->range);
  draft.advise("Calibrate with samples that exercise this branch.");
}

} // namespace

void checkTensor(const TensorView &tensor, Report &report) {
  if (const std::string fault = axisFaultOf(tensor); !fault.empty()) {
    // TensorFlow Lite Micro's loader tests nothing, and its kernels ignore a bias's axis.
    const bool isTolerated =
        report.isFor(snapshot::Target::Kind::TfliteMicro) && isBiasOnly(tensor.value);
    Draft &draft =
        report.add("invalid-quant-axis", "unloadable", isTolerated ? Warning : Error,
                   firstOperatorAt(tensor.value), tensor.value,
                   formatted("{0} has {1}. TensorFlow Lite refuses to load the model{2}.",
                             report.quoted(tensor.value), fault,
                             isTolerated ? ", although Micro runs it" : ""));
    if (!draft.offer(fixes::correctAxis))
      draft.advise("No single axis fits the scales. Quantize the float model again.");
    return;
  }
  checkScale(tensor, report);
  checkZeroPoint(tensor, report);
  checkCollapse(tensor, report);
}

} // namespace quantlens::checks
