#include "core/snapshot/Targets.h"
#include "core/analysis/KernelRules.h"
#include "core/checks/Families.h"
#include "core/ir/Casts.h"
#include "core/ir/DeferredData.h"
#include "core/ir/OpVersion.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Text.h"

namespace quantlens::checks {
using namespace mlir;
using llvm::VersionTuple;
using Kind = snapshot::Target::Kind;
using enum Severity;
using enum ElementType;

namespace {

/// The release that QuantLens is tested against.
constexpr VersionTuple testedRelease(2, 19, 1);

void checkCustomOp(const OpView &op, Report &report) {
  const std::string code = printable(ir::displayName(op.op));
  const bool isFlex = code.starts_with("Flex");
  // A graph that was compiled for an accelerator is one custom op.
  const bool isRegistered = report.isFor(Kind::IntegerAccelerator)
                                ? code == "edgetpu-custom-op" || code == "ethos-u"
                                : ir::isStockCustomOp(code, report.isFor(Kind::TfliteMicro));
  if (isRegistered)
    return;
  Draft &draft = report.add(
      "flex-or-custom-op", code, report.hasTarget() ? Error : Warning, op.op, op.result().value,
      isFlex ? formatted("{0} is a TensorFlow op. A runtime without the Flex delegate refuses the "
                         "model.",
                         code)
             : formatted("{0} is a custom op. The runtime refuses the model unless the program "
                         "registers a kernel for it.",
                         code));
  draft.together().advise(
      isFlex ? "Link the Select TF Ops library, or end the graph before this op."
             : "Register the kernel from the library that the model came with, or end the graph "
               "before this op.");
}

void checkVersion(const OpView &op, Report &report) {
  const bool isUnknown = op.op->hasAttr(ir::attr::builtinCode) && op.facts->builtin.empty();
  // TensorFlow Lite Micro looks a kernel up by its code alone.
  if ((op.facts->builtin.empty() && !isUnknown) || report.isFor(Kind::TfliteMicro))
    return;
  const int version = ir::versionOf(op.op);
  const std::optional<VersionTuple> needed = op.runtime->releaseFor(version);
  VersionTuple limit = testedRelease;
  const bool isChosen = report.isFor(Kind::Tflite);
  if (isChosen && limit.tryParse(report.circumstances().target.version))
    limit = VersionTuple(INT_MAX);
  // "2.13" stands for all its patch releases.
  if (!limit.getSubminor())
    limit = VersionTuple(limit.getMajor(), limit.getMinor().value_or(0), INT_MAX);
  if (needed && *needed <= limit)
    return;

  const std::string name = printable(ir::displayName(op.op));
  Draft &draft = report.add(
      "op-version-too-new", formatted("{0} {1}", name, version),
      !needed || isChosen ? Error : Warning, op.op, op.result().value,
      needed ? formatted("{0} version {1} needs TensorFlow Lite {2}. {3} refuses the model.", name,
                         version, needed->getAsString(),
                         isChosen ? snapshot::titleOf(report.circumstances().target)
                                  : "Release " + testedRelease.getAsString())
             : formatted("No TensorFlow Lite that QuantLens knows has {0} version {1}. The runtime "
                         "refuses the model.",
                         name, version));
  draft.together().advise("Use a newer runtime, or do without the feature that forces the version. "
                          "A lower number alone would make the kernel miscompute.");
  if (needed && op.input().is(Float32) && op.weights().isPerAxis()) {
    recipe::Rule rule = report.ruleFor(op.result().value);
    rule.perAxis = false;
    draft.offer("Give the weights one scale", {std::move(rule)});
  }
}

void checkKernelTypes(const OpView &op, Report &report) {
  const Value result = op.result().value;
  const std::string_view name = op.facts->builtin;
  const bool isHybrid =
      !op.facts->sameScale && op.result().is(Float32) &&
      llvm::any_of(llvm::enumerate(op.operands), [&](const auto &operand) {
        return ir::contains(op.facts->weights, operand.index()) && operand.value().params;
      });
  if (isHybrid) {
    const Unsupported severities{.onMicro = op.is("EMBEDDING_LOOKUP") ? std::nullopt
                                                                      : std::optional(Error),
                                 .onAccelerator = Error};
    if (Draft *draft = addUnsupported(report, "hybrid", severities, op.op, result, [&] {
          return formatted("{0} has float activations and integer weights. TensorFlow Lite Micro "
                           "and integer accelerators have no such kernel.",
                           name);
        }))
      draft->advise("Quantize the float model fully, with samples.");
  } else if (analysis::computesInUInt8(op)) {
    const bool lacksIt = op.runtime->microLacks.value_or(~0U) & ir::typeSetOf(UInt8);
    const Unsupported severities{.onMicro = lacksIt ? std::optional(Error) : std::nullopt};
    if (Draft *draft = addUnsupported(
            report, "uint8-kernels", severities, op.op, result,
            [&] {
              return formatted(
                  "{0} computes in uint8. TensorFlow Lite Micro has only signed kernels.", name);
            });
        // On all ops, lest those that may stay uint8 end up between requantizes.
        draft && draft->offer(fixes::shiftToInt8))
      draft->offers.back().id = 0;
  } else if (report.isFor(Kind::TfliteMicro) && !name.empty()) {
    const TensorView &data = op.operand(op.isProduct() ? op.facts->bias.input : 0);
    const bool lacksType =
        (data.params && (op.runtime->microLacks.value_or(0) & ir::typeSetOf(data.type))) ||
        (op.is("DEQUANTIZE") && data.is(Float16));
    if (op.runtime->microLacks && !lacksType)
      return;
    const std::string kernel =
        formatted("{0}{1}", lacksType ? std::string(nameOf(data.type)) + " " : "", name);
    Draft &draft = report.add("target-unsupported", "no-kernel " + kernel, Error, op.op, result,
                              formatted("TensorFlow Lite Micro has no kernel for {0}.", kernel));
    if (lacksType && !op.isCast())
      report.offerFloat(draft, op);
    draft.together().advise("Build the model from other ops, or register a kernel of your own.");
  }
}

} // namespace

Draft *addUnsupported(Report &report, const char *reason, Unsupported severities, Operation *op,
                      Value tensor, function_ref<std::string()> message) {
  const std::array<std::optional<Severity>, 4> byKind = {
      Note, severities.onTflite, severities.onMicro, severities.onAccelerator};
  const std::optional<Severity> severity =
      byKind[static_cast<size_t>(report.circumstances().target.kind)];
  if (!severity)
    return nullptr;
  return &report.add("target-unsupported", reason, *severity, op, tensor, message()).together();
}

void checkPortability(const OpView &op, Report &report) {
  if (op.is("CUSTOM"))
    return checkCustomOp(op, report);
  checkVersion(op, report);
  checkKernelTypes(op, report);
}

void checkBoundary(func::FuncOp function, Report &report) {
  if (!report.isFor(Kind::IntegerAccelerator) || !function.isPublic())
    return;
  auto add = [&](const char *role, Value tensor, Operation *cast) {
    Draft *draft = addUnsupported(report, "io-type", {.onAccelerator = Warning}, cast, tensor, [&] {
      return formatted("The {0} {1} is float, so the CPU has to convert it for the accelerator.",
                       role, report.quoted(tensor));
    });
    draft->offers.push_back({{.title = "Use integer inputs and outputs",
                              .pipeline = "tfl-post-quantize{emit-quant-adaptor-ops=false}",
                              .needsChoice = true,
                              .changesInterface = true,
                              .makesIoInteger = true}});
  };
  for (const Value input : function.getArguments())
    if (ir::isFloat32(input.getType()) && ir::soleQuantizerOf(input))
      add("input", input, *input.user_begin());
  for (const Value output : function.front().getTerminator()->getOperands())
    if (ir::dequantizedFrom(output))
      add("output", output, output.getDefiningOp());
}

void checkStorage(ModuleOp module, Report &report) {
  const bool isTooLarge = ir::constantBytesIn(module) > INT32_MAX;
  if (!(isTooLarge || module->hasAttr(ir::attr::buffersByOffset)) ||
      report.circumstances().isUnfinished)
    return;
  Draft *draft = addUnsupported(
      report, "external-buffers", {.onMicro = Error, .onAccelerator = Warning}, nullptr, nullptr,
      [] {
        return "The constants are stored after the model, by offset. TensorFlow Lite Micro "
               "and older tools find them empty.";
      });
  if (draft && isTooLarge)
    draft->advise("More than 2 GB can be stored in no other way. Quantize the weights.");
  else if (draft)
    draft->offer(fixes::inlineBuffers);
}

} // namespace quantlens::checks
