#include "core/passes/EditQuantized.h"

#include "core/ir/Casts.h"
#include "core/ir/FunctionType.h"
#include "core/ir/OpVersion.h"
#include "core/ir/Signatures.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Clamps.h"
#include "core/passes/Marks.h"
#include "core/passes/Quantizable.h"
#include "core/passes/Reencode.h"
#include "core/passes/SameScale.h"
#include "core/passes/fixes/Edits.h"
#include "core/quant/Ranges.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::passes {
using namespace mlir;
using quant::Params;
using quant::Storage;
using recipe::Precision;

namespace {

/// Of an op's activations; nothing for float.
using Width = std::optional<Storage>;

bool isCast(Operation *op) {
  return isa_and_present<ir::QuantizeLike, ir::DequantizeLike>(op);
}

/// We know all that its kernels demand.
bool isEditable(Operation *op) {
  const ir::OpFacts *facts = ir::factsOf(op);
  return facts && facts->int8 == ir::Support::Runs && op->getNumResults() > 0 &&
         llvm::any_of(op->getOperands(), holdsRealValues);
}

Width widthOf(Operation *op) {
  const auto ports = llvm::to_vector(
      llvm::concat<Value>(ValueRange(op->getResults()), ValueRange(op->getOperands())));
  // An int8 SOFTMAX may give 16 bits.
  const Encoding params = ir::paramsOf(
      ir::factsOf(op)->fixedInt8 ? op->getOperand(0) : *llvm::find_if(ports, holdsRealValues));
  return params ? Width(Storage::of(params->storage.bits, params->storage.isSigned)) : std::nullopt;
}

std::optional<Precision> precisionOf(Operation *op) {
  if (!isEditable(op))
    return std::nullopt;
  const Width width = widthOf(op);
  return width ? marks::precisionForBits(width->bits) : Precision::Float;
}

bool hasWidth(const Params &params, const Storage &width) {
  return !params.axis && params.storage.bits == width.bits &&
         params.storage.isSigned == width.isSigned;
}

/// The value, what it is a cast of by at most `depth` casts, and its own casts.
SmallVector<Value> relativesOf(Value value, size_t depth = 8) {
  SmallVector<Value> relatives = castSourcesOf(value);
  relatives.truncate(std::min(relatives.size(), depth + 1));
  for (Operation *user : value.getUsers())
    if (isCast(user))
      relatives.push_back(user->getResult(0));
  return relatives;
}

/// Converters drop a ReLU whose work the result's type does by saturating. With another type, the
/// op needs it back.
void spellOutClamp(OpResult result) {
  const Encoding params = ir::paramsOf(result);
  if (!ir::quantizedTypeOf(result.getType()) || params->range().min < 0)
    return;
  const bool endsAtSix = std::abs(params->range().max - 6) < 0.01;
  Operation *op = result.getOwner();
  if (const StringRef name = activationWithin(op, {0, endsAtSix ? 6 : INFINITY}); !name.empty())
    op->setAttr("fused_activation_function", StringAttr::get(op->getContext(), name));
}

/// Replaces a cast that has become needless. An output keeps its name.
void bypass(Operation *cast) {
  fixes::replaceValue(cast->getResult(0), cast->getOperand(0));
  cast->erase();
}

class Editor {
public:
  Editor(func::FuncOp function, const Choices &choices) : function_(function), choices_(choices) {}

  void run() {
    chooseRanges();
    choosePrecisions();
    // Only operators are listed: an edit may erase the casts and constants around it.
    const auto operators =
        llvm::filter_to_vector(llvm::make_pointer_range(function_.getOps()), isEditable);
    setRangesOfInputsAndCasts();
    for (Operation *op : operators)
      if (isTouched(op))
        edit(op);
  }

private:
  void chooseRanges() {
    auto isTied = [](Operation *op, Value input) {
      return isEditable(op) && ir::paramsOf(input) && ir::paramsOf(op->getResult(0)) &&
             ir::paramsOf(input)->scales == ir::paramsOf(op->getResult(0))->scales;
    };
    for (const Choices::OfTensor &choice : llvm::reverse(choices_.ranges)) {
      if (Value(choice.value).getParentRegion() != &function_.getBody())
        continue;
      SmallVector<Value> pending = {choice.value};
      while (!pending.empty()) {
        const Value start = pending.pop_back_val();
        if (ranges_.contains(start))
          continue;
        for (const Value member : sameScaleGroupOf(start, isTied)) {
          if (!ranges_.try_emplace(member, choice).second)
            continue;
          // A cast to another storage holds the same tensor; one to another scale is a border.
          for (const Value relative : relativesOf(member, /*depth=*/1))
            if (ir::elementTypeOf(relative.getType()) != ir::elementTypeOf(member.getType()) &&
                !opThatFixes(relative))
              pending.push_back(relative);
        }
      }
      warnIfInVain(choice.value);
    }
  }

  void warnIfInVain(Value value) const {
    Operation *op = value.getDefiningOp();
    std::string reason;
    if (op && !isCast(op) && !isEditable(op) && ir::paramsOf(value))
      reason = "QuantLens has no integer rules for " + printable(ir::displayName(op));
    else if (choices_.ops.empty() &&
             llvm::none_of(relativesOf(value), [](Value other) { return ir::paramsOf(other); }))
      reason = "it is float";
    if (!reason.empty())
      emitWarning(value.getLoc()) << "'" << printable(ir::sourceNameOf(value))
                                  << "' gets no new range: " << reason;
  }

  void choosePrecisions() {
    for (Operation &op : function_.getOps()) {
      const std::optional<Precision> chosen = choices_.ops.lookup(&op).precision;
      if (!chosen || llvm::none_of(op.getOperands(), holdsRealValues))
        continue;
      if (!isEditable(&op)) {
        emitWarning(op.getLoc()) << ir::describe(&op)
                                 << " stays as it is: QuantLens has no integer rules for it";
      } else if (chosen == Precision::Int16 && ir::factsOf(&op)->int16 != ir::Support::Runs) {
        emitWarning(op.getLoc()) << ir::describe(&op)
                                 << " becomes float: the runtime has no int16 kernel for it";
        precisions_[&op] = Precision::Float;
      } else {
        precisions_[&op] = *chosen;
      }
    }
    auto chosen = [&](Operation *op) {
      return precisions_.contains(op) ? std::optional(precisions_.at(op)) : std::nullopt;
    };
    for (const auto &[op, precision] : followersIn(function_, chosen, precisionOf))
      if (!marks::precisionOf(op))
        precisions_[op] = precision;
  }

  Width wantedWidthOf(Operation *op) const {
    const auto found = precisions_.find(op);
    if (found == precisions_.end())
      return widthOf(op);
    if (found->second == Precision::Float)
      return std::nullopt;
    return Storage::of(found->second == Precision::Int16 ? 16 : 8, /*isSigned=*/true);
  }

  const Choices::OfTensor *rangeChosenFor(Value value) const {
    const auto *found = ranges_.find(value);
    return found == ranges_.end() ? nullptr : &found->second;
  }

  bool isTouched(Operation *op) const {
    const bool isHybrid = !widthOf(op) && llvm::any_of(op->getOperands(), [](Value operand) {
      return ir::paramsOf(operand).has_value();
    });
    return wantedWidthOf(op) != widthOf(op) || (isHybrid && precisions_.contains(op)) ||
           choices_.ops.lookup(op).perAxis || readers_.contains(op) ||
           (widthOf(op) &&
            llvm::any_of(op->getResults(), [&](Value result) { return rangeChosenFor(result); }));
  }

  /// An activation of a float op for which neither the file nor a rule has a range; else null.
  Value portWithoutRange(Operation *op) const {
    SmallVector<Value> ports(op->getOperands());
    const SmallVector<Value> inputs = sameScaleInputsOf(op);
    if (!ir::factsOf(op)->fixedInt8 &&
        (inputs.size() != 1 || ir::constantAttrOf(originOf(inputs[0]))))
      llvm::append_range(ports, op->getResults());
    const auto *found = llvm::find_if(ports, [&](Value port) {
      return ir::isFloat32(port.getType()) && !ir::constantAttrOf(originOf(port)) &&
             !rangeChosenFor(port) && !ir::recordedRangeOf(port) &&
             llvm::none_of(relativesOf(port), [](Value other) { return ir::paramsOf(other); });
    });
    return found == ports.end() ? nullptr : *found;
  }

  /// From the range that a rule gave the tensor, else from the nearest type that it has or had.
  Params paramsFor(Value value, const Storage &width) const {
    auto fit = [&](quant::Range range) {
      return quant::paramsForCalibratedRange(range, width.bits, width.isSigned);
    };
    if (const Choices::OfTensor *choice = rangeChosenFor(value))
      return fit(choice->range);
    SmallVector<Params> known;
    for (const Value relative : relativesOf(value))
      if (ir::quantizedTypeOf(relative.getType()) && !ir::paramsOf(relative)->axis)
        known.push_back(*ir::paramsOf(relative));
    for (const Params &params : known)
      if (params.storage.bits == width.bits)
        return quant::withSignedness(params, width.isSigned);
    std::optional<quant::Range> range =
        known.empty() ? ir::recordedRangeOf(value) : known.front().range();
    if (!range)
      fail("'{0}' has no sound parameters", printable(ir::sourceNameOf(value)));
    // A 16-bit type is symmetric, and so forgets that its tensor is never negative.
    if (Operation *op = originOf(value).getDefiningOp())
      if (const auto activation = op->getAttrOfType<StringAttr>("fused_activation_function");
          activation && (activation == "RELU" || activation == "RELU6"))
        range->min = 0;
    return fit(*range);
  }

  Params resultParamsFor(OpResult result, const Storage &width) const {
    Operation *op = result.getOwner();
    const ir::OpFacts &facts = *ir::factsOf(op);
    if (facts.fixedInt8 && widthOf(op) == width && ir::paramsOf(result))
      return *ir::paramsOf(result);
    if (const ir::OpFacts::FixedOutput fixed = width.bits > 8 ? facts.fixedInt16 : facts.fixedInt8)
      return quant::withSignedness(
          {Storage::of(width.bits, /*isSigned=*/true), {fixed.scale}, {fixed.zeroPoint}},
          width.isSigned);
    const SmallVector<Value> inputs = sameScaleInputsOf(op);
    if (inputs.size() == 1 && !rangeChosenFor(result) && !ir::constantAttrOf(originOf(inputs[0])))
      return paramsFor(inputs[0], width);
    return paramsFor(inputs.empty() ? result : op->getResult(0), width);
  }

  Params constantParamsFor(OpOperand &operand, const Storage &width) const {
    Operation *op = operand.getOwner();
    const ir::OpFacts &facts = *ir::factsOf(op);
    const Value source = castSourcesOf(operand.get()).back();
    const Encoding own = ir::paramsOf(source);
    const std::optional<ir::FloatConstant> real = realValuesOf(source);
    if (!real || quant::firstUnbounded(real->tensor().values))
      fail("its operand {0} is sparse, infinite or has unsound parameters",
           operand.getOperandNumber());
    const bool isWeights = ir::contains(facts.weights, operand.getOperandNumber());
    if (!isWeights || !facts.bias) {
      const Storage storage = Storage::of(width.bits, width.isSigned, isWeights || width.bits > 8);
      // The other signedness holds the same values, but weights need the zero point 0.
      if (own && !isWeights && !own->axis && own->storage.bits == 8 && width.bits == 8)
        return quant::withSignedness(*own, width.isSigned);
      return own && hasWidth(*own, width)
                 ? *own
                 : quant::paramsForConstant(real->tensor(), storage, std::nullopt);
    }
    const bool wasPerAxis = own && own->axis;
    const bool perAxis = choices_.ops.lookup(op).perAxis.value_or(
        width.isSigned && (wasPerAxis || !own || !own->storage.isSigned));
    if (perAxis && !width.isSigned)
      fail("uint8 kernels take one weight scale; make the op int8 as well");
    const int bits = own && own->storage.bits == 4 && takesInt4Weights(facts, width.bits) ? 4 : 8;
    const Storage storage = Storage::of(bits, width.isSigned, /*narrow=*/true);
    if (own && own->storage.isSigned == width.isSigned && perAxis == wasPerAxis &&
        (!width.isSigned || llvm::count(own->zeroPoints, 0) == std::ssize(own->zeroPoints)))
      return {own->storage.bits == bits ? own->storage : storage, own->scales, own->zeroPoints,
              own->axis};
    if (facts.weightAxis >= std::ssize(real->shape))
      fail("its weights have too few dimensions");
    return quant::paramsForConstant(real->tensor(), storage,
                                    perAxis ? std::optional(facts.weightAxis) : std::nullopt);
  }

  static void editConstant(OpOperand &operand, const Params &params) {
    const Encoding own = ir::paramsOf(castSourcesOf(operand.get()).back());
    const bool isWeights =
        ir::contains(ir::factsOf(operand.getOwner())->weights, operand.getOperandNumber());
    const bool isCentred =
        !own || llvm::all_of(own->zeroPoints, [](int64_t zero) { return zero == 0; });
    if (isWeights && params.storage.isSigned && params.storage.bits <= 8 && own && *own != params &&
        (!own->storage.isSigned || !isCentred || (params.axis && !own->axis)))
      makeWeightsSymmetric(operand, params.storage.bits, params.axis.has_value());
    else
      reencodeConstant(operand, params);
  }

  void editOperand(OpOperand &operand, const Width &width, const Encoding &shared) {
    Operation *op = operand.getOwner();
    const ir::OpFacts &facts = *ir::factsOf(op);
    const unsigned index = operand.getOperandNumber();
    const bool isShared = ir::contains(facts.sameScale.operands, index);
    const bool isFilter = facts.bias && facts.bias.weights == index;
    if (ir::constantAttrOf(castSourcesOf(operand.get()).back())) {
      const bool staysHybrid = !width && !precisions_.contains(op);
      if (width && isShared)
        reencodeConstant(operand, shared);
      else if (width)
        editConstant(operand, constantParamsFor(operand, *width));
      else if (ir::paramsOf(operand.get()))
        reencodeConstant(operand, staysHybrid ? Encoding(constantParamsFor(operand, Storage()))
                                              : std::nullopt);
    } else if (!width || isShared) {
      convertOperand(operand, shared);
    } else if (isFilter && width->isSigned) {
      const Params own = paramsFor(operand.get(), Storage());
      const quant::Range range = quant::symmetric(own.range());
      convertOperand(operand,
                     own.zeroPoints.front() == 0
                         ? own
                         : quant::paramsForRanges({&range, 1}, Storage::of(8, true, true)));
    } else {
      convertOperand(operand, paramsFor(operand.get(), *width));
    }
  }

  /// Readers that can take the value's new type are fitted to it in their turn; the others get a
  /// cast to the `old` one.
  void serveReader(OpOperand &use, const Encoding &old) {
    const Encoding now = ir::paramsOf(use.get());
    const bool keepsStorage = old && now && hasWidth(*now, old->storage);
    Operation *reader = use.getOwner();
    if (keepsStorage && isEditable(reader))
      readers_.insert(reader);
    else if (!(keepsStorage && isa<func::ReturnOp>(reader) && function_.isPublic()))
      convertOperand(use, old);
  }

  void changeEncoding(OpResult value, const Encoding &encoding) {
    const Encoding old = ir::paramsOf(value);
    if (old == encoding)
      return;
    spellOutClamp(value);
    setEncoding(value, encoding);
    for (OpOperand *use : llvm::to_vector(llvm::make_pointer_range(value.getUses()))) {
      if (isCast(use->getOwner()))
        refitCast(use->getOwner(), old);
      else
        serveReader(*use, old);
    }
    ir::updateFunctionType(function_);
  }

  static void refitCast(Operation *cast, const Encoding &old) {
    const Encoding from = ir::paramsOf(cast->getOperand(0));
    const Encoding to = ir::paramsOf(cast->getResult(0));
    // Two outputs cannot be one tensor, nor can an input be an output.
    if (from == to && (!to || llvm::none_of(cast->getUsers(), llvm::IsaPred<func::ReturnOp>) ||
                       (cast->getOperand(0).hasOneUse() && cast->getOperand(0).getDefiningOp())))
      return bypass(cast);
    // Only a requantize from 16 bits gives 32.
    const bool gives32Bits = to && to->storage.bits > 16;
    if (gives32Bits && !(from && from->storage.bits == 16))
      convertOperand(cast->getOpOperand(0), old);
    else if (!gives32Bits && from && to && !canRequantize(*from, *to))
      convertOperand(cast->getOpOperand(0), std::nullopt);
    ir::updateVersion(cast);
  }

  void setRangesOfInputsAndCasts() {
    SmallVector<std::pair<OpOperand *, Encoding>> uses;
    SmallVector<Location> touched;
    for (const auto &[value, choice] : ranges_) {
      if (!ir::quantizedTypeOf(value.getType()) ||
          (value.getDefiningOp() && !isCast(value.getDefiningOp())))
        continue;
      if (!value.getDefiningOp() && !function_.isPublic())
        fail("the range of '{0}' cannot be changed: the graph's caller gives it",
             printable(ir::sourceNameOf(value)));
      const Encoding old = ir::paramsOf(value);
      marks::setRangeRule(value, choice.rule);
      setEncoding(value, paramsFor(value, old->storage));
      touched.push_back(value.getLoc());
      for (OpOperand &use : value.getUses())
        if (!isCast(use.getOwner()))
          uses.emplace_back(&use, old);
    }
    // From here on, casts come and go.
    ranges_.remove_if([](const auto &entry) { return isCast(entry.first.getDefiningOp()); });
    for (const auto &[use, old] : uses)
      serveReader(*use, old);
    ir::updateFunctionType(function_);
    if (!touched.empty())
      ir::recordStep(function_.getContext(), "set range", touched);
  }

  /// Gives all ports but the bias their types, and says why the kernel would refuse them, if so.
  std::string retype(Operation *op, const Width &width) {
    const ir::OpFacts &facts = *ir::factsOf(op);
    if (std::string reason = width && !widthOf(op) ? whyOptionsNeedFloat(op) : ""; !reason.empty())
      return reason;
    SmallVector<std::pair<OpResult, Encoding>> results;
    for (const OpResult result : op->getResults())
      if (holdsRealValues(result))
        results.emplace_back(result,
                             width ? Encoding(resultParamsFor(result, *width)) : Encoding());
    const Encoding shared = facts.sameScale && !results.empty() ? results[0].second : Encoding();
    for (OpOperand &operand : op->getOpOperands())
      if (holdsRealValues(operand.get()) &&
          !(facts.bias && facts.bias.operand == operand.getOperandNumber()))
        editOperand(operand, width, shared);
    for (const auto &[result, encoding] : results) {
      if (const Choices::OfTensor *choice = rangeChosenFor(result))
        marks::setRangeRule(result, choice->rule);
      changeEncoding(result, encoding);
    }
    return whyKernelRefuses(facts, withoutBias(op, facts),
                            facts.fixedInt8 ? TypeRange() : TypeRange(op->getResults()));
  }

  void edit(Operation *op) {
    if (const Value port = wantedWidthOf(op) ? portWithoutRange(op) : nullptr) {
      emitWarning(op->getLoc()) << ir::describe(op) << " stays float: the file has no range for '"
                                << printable(ir::sourceNameOf(port))
                                << "'; give it one by a rule, or quantize the float model";
      return;
    }
    concerning(ir::describe(op) + " cannot be changed", [&] {
      const std::string reason = retype(op, wantedWidthOf(op));
      if (reason.empty())
        return;
      if (precisions_.lookup(op) != Precision::Int16)
        throw Error(reason);
      emitWarning(op->getLoc()) << ir::describe(op) << " becomes float: " << reason;
      retype(op, std::nullopt);
    });
    refitBias(op);
    fitOptionsToTypes(op);
    ir::recordStep(op->getContext(), "edit op", op->getLoc());
  }

  static TypeRange withoutBias(Operation *op, const ir::OpFacts &facts) {
    return ValueRange(op->getOperands().take_front(facts.bias ? facts.bias.operand : SIZE_MAX));
  }

  func::FuncOp function_;
  const Choices &choices_;
  DenseMap<Operation *, Precision> precisions_;
  llvm::MapVector<Value, Choices::OfTensor> ranges_;
  /// The ops that read a tensor whose scale has changed.
  DenseSet<Operation *> readers_;
};

} // namespace

void editQuantized(ModuleOp module, const Choices &choices) {
  for (const func::FuncOp function : ir::subgraphsOf(module))
    Editor(function, choices).run();
}

} // namespace quantlens::passes
