#include "core/exec/SampleInputs.h"

#include "core/exec/Lowering.h"
#include "core/exec/Run.h"
#include "core/formats/samples/Metadata.h"
#include "core/ir/BuiltinOp.h"
#include "core/ir/Constants.h"
#include "core/ir/SignatureLookup.h"
#include "core/ir/TensorInfo.h"

#include <cmath>

namespace quantlens::exec {
using namespace mlir;
using ir::signaturesFor;

namespace {

/// Of its first signature; empty if it has none.
std::string keyOf(func::FuncOp function) {
  const std::vector<ir::Signature> own = signaturesFor(function);
  return own.empty() ? "" : own.front().key;
}

std::optional<quant::Range> ifSound(std::optional<quant::Range> range) {
  return range && range->min < range->max &&
                 std::isfinite(static_cast<float>(range->max - range->min))
             ? range
             : std::nullopt;
}

std::optional<quant::Range> quantizedRangeOf(Value value) {
  const std::optional<quant::Params> params = ir::paramsOf(value);
  if (!params || params->scales.size() != 1 || params->zeroPoints.size() != 1)
    return std::nullopt;
  return ifSound(params->range());
}

/// The size of the table in which `use` looks its values up.
std::optional<int64_t> tableSizeAt(OpOperand &use, std::string_view builtin) {
  Operation *op = use.getOwner();
  const unsigned port = use.getOperandNumber();
  if (op->getNumOperands() < 2)
    return std::nullopt;
  if (builtin == "ONE_HOT" && port == 0) {
    const std::optional<Bytes> depth = ir::denseBytesOf(op->getOperand(1));
    return depth && depth->size() == sizeof(int32_t)
               ? std::optional<int64_t>(Bytes::copyOf(depth->span()).as<int32_t>()[0])
               : std::nullopt;
  }
  const bool isGather = builtin == "GATHER" || builtin == "GATHER_ND";
  if (!(isGather && port == 1) && !(builtin == "EMBEDDING_LOOKUP" && port == 0))
    return std::nullopt;
  const std::vector<int64_t> table = ir::initialShapeOf(op->getOperand(1 - port));
  if (builtin == "GATHER_ND") {
    const std::vector<int64_t> indices = ir::initialShapeOf(use.get());
    const ShapeRef indexed = ShapeRef(table).take_front(indices.empty() ? 1 : indices.back());
    return indexed.empty() ? std::nullopt : std::optional(std::ranges::min(indexed));
  }
  const int64_t axis = optionsIn(cast<ir::tfl::BuiltinOp>(op).options()).integer("axis");
  const int64_t place = axis < 0 ? axis + std::ssize(table) : axis;
  return place >= 0 && place < std::ssize(table) ? std::optional(table[place]) : std::nullopt;
}

/// Follows the argument's values through the ops that only move or cast them.
void learnFromUsers(Value argument, samples::Input &input) {
  SetVector<Value> carriers;
  carriers.insert(argument);
  for (size_t next = 0; next < carriers.size(); ++next) {
    const Value carrier = carriers[next];
    if (!input.range && (input.isQuantized || isFloat(input.type)))
      input.range = quantizedRangeOf(carrier);
    for (OpOperand &use : carrier.getUses()) {
      Operation *op = use.getOwner();
      const ir::OpFacts *facts = ir::factsOf(op);
      const std::string_view builtin = facts ? facts->builtin : "";
      if (const std::optional<int64_t> size = tableSizeAt(use, builtin); size > 0)
        input.tableSize = std::min(*size, input.tableSize.value_or(*size));
      input.mustBePositive |= builtin == "LOG" || builtin == "SQRT" || builtin == "RSQRT";
      // A concatenation's range is also that of its other operands.
      const bool movesValues = facts && builtin != "CONCATENATION" &&
                               ir::contains(facts->sameScale.operands, use.getOperandNumber());
      if (op->getNumResults() > 0 &&
          (movesValues || builtin == "CAST" ||
           isa<ir::QuantizeLike, ir::DequantizeLike, ir::quantfork::StatsOp>(op)))
        carriers.insert(op->getResult(0));
    }
  }
  if (!input.range)
    input.range = ifSound(ir::recordedRangeOf(argument));
}

std::vector<std::optional<samples::Normalisation>> statedNormalisations(func::FuncOp function) {
  const auto module = function->getParentOfType<ModuleOp>();
  const auto entries = module->getAttrOfType<ArrayAttr>(ir::attr::metadata);
  if (!entries)
    return {};
  for (const Attribute each : entries) {
    const auto entry = dyn_cast<DictionaryAttr>(each);
    const auto name = entry ? entry.getAs<StringAttr>("name") : nullptr;
    const auto data = entry ? entry.getAs<ElementsAttr>("data") : nullptr;
    if (name && data && name == StringRef(samples::metadataEntryName) &&
        function == ir::entryFunction(module, ""))
      return samples::statedNormalisations(ir::bytesOf(data).value_or(Bytes()));
  }
  return {};
}

/// "; they do fit signature 'b'", if there is such a one.
std::string hintAtOtherSignature(func::FuncOp function, const samples::Source &source) {
  const std::vector<Entrance> entrances = entrancesOf(function);
  for (const Entrance &other : llvm::drop_begin(entrances)) {
    try {
      if (ownSamplesOf(other.function, source).empty() &&
          openSamples(other.function, source).size() > 0)
        return formatted(". These samples do fit signature '{0}' (--signature {0})",
                         printable(other.key));
    } catch (const Error &) {
      continue;
    }
  }
  return "";
}

} // namespace

std::vector<Entrance> entrancesOf(func::FuncOp first) {
  std::vector<Entrance> entrances = {{keyOf(first), first}};
  DenseSet<Operation *> listed = {first};
  for (const ir::Signature &signature : ir::signaturesOf(first->getParentOfType<ModuleOp>()))
    if (signature.function && listed.insert(signature.function).second)
      entrances.push_back({signature.key, signature.function});
  return entrances;
}

std::vector<samples::Input> sampleInputsOf(func::FuncOp function) {
  const auto stated = statedNormalisations(function);
  const std::vector<TensorInfo> infos = describeArguments(function);
  std::vector<samples::Input> inputs;
  for (const auto [position, argument, info] : llvm::enumerate(function.getArguments(), infos)) {
    samples::Input input{
        {info.name}, info.type, ir::shapeOf(argument.getType()), info.params.has_value()};
    input.initialShape = ir::initialShapeOf(argument);
    if (position < stated.size())
      input.normalisation = stated[position];
    learnFromUsers(argument, input);
    inputs.push_back(std::move(input));
  }
  for (const ir::Signature &signature : signaturesFor(function))
    for (const ir::Signature::Binding &binding : signature.inputs)
      if (binding.position >= 0 &&
          !llvm::is_contained(inputs[binding.position].names, binding.name))
        inputs[binding.position].names.push_back(binding.name);
  const auto archive =
      function->getParentOfType<ModuleOp>()->getAttrOfType<ElementsAttr>(ir::attr::appendedZip);
  if (archive && inputs.size() == 1)
    inputs[0].classList = samples::classListIn(ir::bytesOf(archive).value_or(Bytes()));
  return inputs;
}

std::filesystem::path ownSamplesOf(func::FuncOp function, const samples::Source &source) {
  for (const ir::Signature &signature : signaturesFor(function))
    if (const auto found = source.bySignature.find(signature.key);
        found != source.bySignature.end())
      return found->second;
  return {};
}

samples::SampleReader openSamples(func::FuncOp function, const samples::Source &source) {
  samples::Source own = source;
  if (const std::filesystem::path path = ownSamplesOf(function, source); !path.empty()) {
    own.path = path;
    own.randomCount = 0;
  }
  if (own.path.empty() && !own.isRandom()) {
    const std::string key = printable(keyOf(function));
    fail("there are no samples for {0}; give some (--data)",
         key.empty() ? "the model's first graph" : "signature '" + key + "'");
  }
  return {std::move(own), sampleInputsOf(function)};
}

samples::Contents checkSamples(func::FuncOp function, const samples::Source &samples) {
  for (const auto &[key, path] : samples.bySignature)
    openSamples(
        concerning(path.string(),
                   [&] { return ir::entryFunction(function->getParentOfType<ModuleOp>(), key); }),
        samples);
  const bool hasOwn = !ownSamplesOf(function, samples).empty();
  if (!hasOwn && samples.path.empty() && !samples.isRandom())
    return {};
  try {
    return openSamples(function, samples).contents();
  } catch (const Error &error) {
    fail("{0}{1}", error.what(), samples.isRandom() ? "" : hintAtOtherSignature(function, samples));
  }
}

} // namespace quantlens::exec
