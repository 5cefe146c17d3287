#include "core/exec/Lowering.h"

#include "core/exec/ConstantData.h"
#include "core/exec/Quantization.h"
#include "core/ir/AttrNames.h"
#include "core/ir/BuiltinOp.h"
#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/TensorNames.h"
#include "core/support/CancelPoint.h"
#include "core/support/Limits.h"

namespace quantlens::exec {
using namespace mlir;
using ir::TensorNames;

namespace {

/// Empty for anything but a list of integers.
Shape integersIn(Attribute attribute) {
  if (const auto list = dyn_cast_if_present<DenseI32ArrayAttr>(attribute))
    return Shape(list.asArrayRef());
  if (const auto bytes = dyn_cast_if_present<ir::tfl::ConstBytesAttr>(attribute))
    return Shape(bytes.getValue().bytes());
  return {};
}

std::optional<Sparsity> sparsityOf(Value constant) {
  const auto fields = ir::extraOf<DictionaryAttr>(constant, ir::extra::sparsity);
  const auto levels = fields ? fields.getAs<ArrayAttr>("dim_metadata") : nullptr;
  if (!levels)
    return std::nullopt;
  Sparsity sparsity{integersIn(fields.get("traversal_order")), integersIn(fields.get("block_map"))};
  for (const Attribute entry : levels) {
    const auto level = dyn_cast<DictionaryAttr>(entry);
    if (!level)
      continue;
    const auto listIn = [&](StringRef field) {
      const auto list = level.getAs<DictionaryAttr>(field);
      return list ? integersIn(list.get("values")) : Shape();
    };
    const Options options = optionsIn(level);
    sparsity.levels.push_back({options.text("format") != "SPARSE_CSR",
                               options.integer("dense_size"), listIn("array_segments"),
                               listIn("array_indices")});
  }
  return sparsity;
}

TensorInfo describeTensor(Value value, const std::string &name) {
  const std::optional<ElementType> type = ir::elementTypeOf(value.getType());
  if (!type)
    fail("tensor '{0}' has a type that cannot be executed", printable(name));
  TensorInfo info{name, heldTypeOf(*type), ir::paramsOf(value)};
  // Converters write a scale of 0 for plain integers.
  if (info.params && info.params->scales == std::vector{0.0})
    info.params.reset();
  return info;
}

/// A constant, or a tensor that starts with its initial data or with zeros.
bool isSource(Operation *op) {
  return isa_and_present<ir::tfl::TensorOp>(op) ||
         (op && op->getNumResults() == 1 && ir::constantAttrOf(op->getResult(0)));
}

/// The runtime starts an int8 variable at its zero point, and any other at 0.
Tensor initialStateOf(Value variable, const TensorInfo &info) {
  Tensor state = contentsOf(variable);
  if (info.type == ElementType::Int8 && !ir::constantAttrOf(variable) &&
      !ir::extraOf(variable, ir::extra::initialData))
    std::fill_n(state.writable<int8_t>(), state.count(),
                static_cast<int8_t>(affineOf(info).zeroPoint));
  return state;
}

/// Weights with a scale for each block of a row become floats, if all their users take those.
void expandBlocks(Value constant, const TensorNames &names, TensorInfo &info) {
  const NamedAttrList fields(ir::extraOf<DictionaryAttr>(constant, ir::extra::quantization));
  const auto kind = dyn_cast_if_present<StringAttr>(fields.get("details_type"));
  const auto takesFloats = [](Operation *user) {
    return llvm::is_contained({"DEQUANTIZE", "EMBEDDING_LOOKUP", "FULLY_CONNECTED"},
                              ir::displayName(user));
  };
  if (!kind || kind != "BlockwiseQuantization" || !info.value ||
      !llvm::all_of(constant.getUsers(), takesFloats))
    return;
  const auto details = dyn_cast_if_present<DictionaryAttr>(fields.get("details"));
  const Options blocks = details ? optionsIn(details) : Options();
  const auto listed = [&](std::string_view field) {
    const Value list = names.original(blocks.integer(field));
    return list && ir::constantAttrOf(list) ? contentsOf(list) : Tensor();
  };
  const Tensor scales = listed("scales");
  if (!scales)
    fail("the scales of its blocks are missing");
  info.value =
      dequantizeBlocks(info.value, blocks.integer("block_size"), scales, listed("zero_points"));
  info.type = info.value.type();
  info.params.reset();
}

std::vector<TensorInfo> intermediatesOf(Operation *op, const TensorNames &names) {
  const NamedAttrList fields(op->getAttrOfType<DictionaryAttr>(ir::attr::operatorFields));
  std::vector<TensorInfo> intermediates;
  for (const int64_t index : integersIn(fields.get("intermediates"))) {
    const Value value = names.original(index);
    intermediates.push_back(value ? describeTensor(value, names[value]) : TensorInfo());
  }
  return intermediates;
}

class Lowering {
public:
  Lowered take() { return std::move(lowered_); }

  /// The function's position in the program.
  size_t add(func::FuncOp function) {
    if (llvm::is_contained(callers_, function))
      fail("function @{0} cannot be executed: it calls itself", printable(function.getName()));
    limits::checkCallDepth(callers_.size());
    std::vector<Function> &functions = lowered_.program.functions;
    const auto [entry, isNew] = functionIndices_.try_emplace(function, functions.size());
    const size_t index = entry->second;
    if (isNew) {
      functions.emplace_back();
      callers_.push_back(function);
      Function body = lowerBody(function);
      callers_.pop_back();
      functions[index] = std::move(body);
    }
    return index;
  }

private:
  Function lowerBody(func::FuncOp function) {
    const TensorNames names(function);
    Function body{idsOf(function.getArguments(), names)};
    for (Operation &op : function.getBody().front().without_terminator())
      if (!isSource(&op) && !isa<ir::tfl::NoValueOp>(op))
        body.ops.push_back(lowerOp(&op, names));
    body.outputs = idsOf(function.getBody().front().getTerminator()->getOperands(), names);
    const auto isUnusable = [&](TensorId id) {
      return id == noTensor ||
             (isSource(lowered_.values[id].getDefiningOp()) && !lowered_.program.tensors[id].value);
    };
    if (llvm::any_of(llvm::concat<TensorId>(body.inputs, body.outputs), isUnusable))
      fail("function @{0} cannot be executed: an input or output is missing or holds no numbers",
           printable(function.getName()));
    return body;
  }

  Op lowerOp(Operation *op, const TensorNames &names) {
    Op plain{ir::displayName(op)};
    concerning(ir::describe(op), [&] {
      plain.inputs = idsOf(op->getOperands(), names);
      plain.outputs = idsOf(op->getResults(), names);
      if (llvm::is_contained(plain.outputs, noTensor))
        fail("it cannot be executed: one of its results is missing");
      plain.intermediates = intermediatesOf(op, names);
    });
    if (isa<ir::QuantizeLike>(op))
      plain.name = "QUANTIZE";
    else if (isa<ir::DequantizeLike>(op))
      plain.name = "DEQUANTIZE";
    auto builtin = dyn_cast<ir::tfl::BuiltinOp>(op);
    if (!builtin)
      return plain;

    const ir::OpFacts *facts = ir::factsOf(op);
    plain.isCustom = facts && facts->builtin == "CUSTOM";
    if (facts && !plain.isCustom)
      plain.name = facts->builtin;
    plain.options = optionsIn(builtin.options());
    for (const NamedAttribute option : builtin.options())
      if (const auto symbol = dyn_cast<FlatSymbolRefAttr>(option.getValue()))
        if (const auto callee = symbols_.lookupNearestSymbolFrom<func::FuncOp>(op, symbol))
          plain.callees.emplace_back(option.getName().str(), add(callee));
    return plain;
  }

  std::vector<TensorId> idsOf(ValueRange values, const TensorNames &names) {
    cancelPoint();
    std::vector<TensorId> ids;
    for (const Value value : values)
      ids.push_back(isa<NoneType>(value.getType()) ? noTensor : idOf(value, names));
    return ids;
  }

  TensorId idOf(Value value, const TensorNames &names) {
    const auto [entry, isNew] = ids_.try_emplace(value, lowered_.values.size());
    if (!isNew)
      return entry->second;
    TensorInfo info = describeTensor(value, names[value]);
    if (isSource(value.getDefiningOp())) {
      info.isVariable = ir::extraOf(value, ir::extra::isVariable) != nullptr;
      concerning("constant '" + printable(info.name) + "'", [&] {
        info.value = info.isVariable ? initialStateOf(value, info) : contentsOf(value);
        expandBlocks(value, names, info);
      });
    }
    lowered_.program.tensors.push_back(std::move(info));
    lowered_.values.push_back(value);
    return entry->second;
  }

  Lowered lowered_;
  DenseMap<Value, TensorId> ids_;
  DenseMap<Operation *, size_t> functionIndices_;
  std::vector<func::FuncOp> callers_;
  SymbolTableCollection symbols_;
};

} // namespace

Tensor contentsOf(Value source) {
  const ElementType type = *ir::elementTypeOf(source.getType());
  // No kernel takes such a type, and that refusal will name the op.
  if (!isConvertible(heldTypeOf(type)))
    return {};
  ElementsAttr data = ir::constantAttrOf(source);
  if (!data)
    data = ir::extraOf<ElementsAttr>(source, ir::extra::initialData);
  if (ir::extraOf(source, ir::extra::externalBuffer))
    fail("its data lies in another file");
  if (!data)
    return Tensor::zeros(heldTypeOf(type), ir::initialShapeOf(source));
  const std::optional<Bytes> bytes = ir::bytesOf(data);
  if (!bytes)
    fail("its data was left out of the file");
  return decodeConstant(type, ir::initialShapeOf(source), *bytes, sparsityOf(source));
}

TensorInfo describeConstant(Value constant) {
  const TensorNames names(constant.getDefiningOp()->getParentOfType<func::FuncOp>());
  TensorInfo info = describeTensor(constant, names[constant]);
  info.value = contentsOf(constant);
  expandBlocks(constant, names, info);
  return info;
}

Options optionsIn(DictionaryAttr dictionary) {
  Options options;
  for (const NamedAttribute named : dictionary) {
    const Attribute value = named.getValue();
    const auto add = [&](Options::Value plain) {
      options.add(named.getName().str(), std::move(plain));
    };
    if (const auto flag = dyn_cast<BoolAttr>(value))
      add(int64_t{flag.getValue()});
    else if (const auto integer = dyn_cast<IntegerAttr>(value))
      add(integer.getValue().sextOrTrunc(64).getSExtValue());
    else if (const auto real = dyn_cast<FloatAttr>(value))
      add(real.getValueAsDouble());
    else if (const auto text = dyn_cast<StringAttr>(value))
      add(text.str());
    else if (const auto reals = dyn_cast<DenseF32ArrayAttr>(value))
      add(reals.asArrayRef().vec());
    else if (isa<DenseI32ArrayAttr>(value))
      add(integersIn(value));
  }
  return options;
}

Lowered lower(func::FuncOp function) {
  Lowering lowering;
  lowering.add(function);
  return lowering.take();
}

std::vector<TensorInfo> describeArguments(func::FuncOp function) {
  const TensorNames names(function);
  std::vector<TensorInfo> infos;
  for (const BlockArgument argument : function.getArguments())
    infos.push_back(describeTensor(argument, names[argument]));
  return infos;
}

} // namespace quantlens::exec
