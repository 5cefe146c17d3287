include "core/ir/Dialects.td"
include "core/ir/Interfaces.td"
include "mlir/IR/CommonAttrConstraints.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// Types are loose on purpose: a broken model must still open.

def Tfl_QuantizeOp : Op<Tfl_Dialect, "quantize", [Pure, QuantizeLike]> {
  let summary = "Rounds to the result's type";
  let arguments = (ins AnyTensor:$input, TypeAttr:$qtype);
  let results = (outs AnyTensor:$output);
}

def Tfl_DequantizeOp : Op<Tfl_Dialect, "dequantize", [Pure, DequantizeLike]> {
  let summary = "Widens quantized or half-precision values to float32";
  let arguments = (ins AnyTensor:$input);
  let results = (outs AnyTensor:$output);
}

// A tensor that no operator computes. It is dead without users, unless it is pinned.
class Tfl_SourceOp<string mnemonic>
    : Op<Tfl_Dialect, mnemonic, [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let results = (outs AnyTensor:$output);
  let extraClassDefinition = [{
    void $cppClass::getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects) {
      if (getOperation()->hasAttr(attr::pinned))
        effects.emplace_back(mlir::MemoryEffects::Write::get());
    }
  }];
}

def Tfl_ConstOp : Tfl_SourceOp<"pseudo_const"> {
  let summary = "A constant";
  let arguments = (ins ElementsAttr:$value);
}

def Tfl_QConstOp : Tfl_SourceOp<"pseudo_qconst"> {
  let summary = "A quantized constant; `value` holds its stored integers";
  let arguments = (ins TypeAttr:$qtype, ElementsAttr:$value);
}

def Tfl_TensorOp : Tfl_SourceOp<"pseudo_tensor"> {
  let summary = "A tensor without constant data: a variable, an intermediate, or an empty one";
}

def Tfl_NoValueOp : Op<Tfl_Dialect, "no_value", [Pure]> {
  let summary = "Stands for an optional operand that is left out";
  let arguments = (ins UnitAttr:$value);
  let results = (outs NoneType:$none);
}

def Quantfork_QCastOp : Op<Quantfork_Dialect, "qcast", [Pure, QuantizeLike]> {
  let summary = "Rounds to the result's type";
  let arguments = (ins AnyTensor:$input);
  let results = (outs AnyTensor:$output);
}

def Quantfork_DCastOp : Op<Quantfork_Dialect, "dcast", [Pure, DequantizeLike]> {
  let summary = "Turns quantized values into the real numbers that they stand for";
  let arguments = (ins AnyTensor:$input);
  let results = (outs AnyTensor:$output);
}

def Quantfork_StorageCastOp : Op<Quantfork_Dialect, "scast", [Pure]> {
  let summary = "Reads a quantized tensor as its stored integers, or the reverse";
  let arguments = (ins AnyTensor:$input);
  let results = (outs AnyTensor:$output);
}

def Quantfork_StatsOp : Op<Quantfork_Dialect, "stats", [Pure]> {
  let summary = "Passes its operand on and records its calibrated range";
  let description = "`layerStats` is [min, max]; `axisStats` has one such row for each channel.";
  let arguments = (ins AnyTensor:$input, ElementsAttr:$layerStats,
                       OptionalAttr<ElementsAttr>:$axisStats, OptionalAttr<I64Attr>:$axis);
  let results = (outs AnyTensor:$output);
  let builders = [OpBuilder<(ins "mlir::Value":$input, "::quantlens::quant::Range":$range)>];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ::quantlens::quant::Range range();
    void setRange(::quantlens::quant::Range range);
  }];
}

def Quantfork_RegionOp
    : Op<Quantfork_Dialect, "region", [RecursiveMemoryEffects, IsolatedFromAbove, SingleBlock]> {
  let summary = "Wraps float ops as one logical kernel";
  let description = [{
    The specs have one entry for each operand and result: the port's own element type while it is
    undecided, or a quantized type that is expressed in it.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs, TypeArrayAttr:$input_specs,
                       TypeArrayAttr:$output_specs, StrAttr:$logical_kernel);
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$kernel);
  let hasVerifier = 1;
}

def Quantfork_ReturnOp
    : Op<Quantfork_Dialect, "return", [Pure, Terminator, HasParent<"RegionOp">]> {
  let summary = "Gives a region's results";
  let arguments = (ins Variadic<AnyType>:$results);
}
