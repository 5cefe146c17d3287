#ifndef QUANTLENS_INTERFACES_TD
#define QUANTLENS_INTERFACES_TD

include "mlir/IR/OpBase.td"

class CastInterface<string name> : OpInterface<name> {
  let cppNamespace = "::quantlens::ir";
  let extraClassDeclaration = [{
    mlir::Value input() { return getOperation()->getOperand(0); }
    mlir::Value output() { return getOperation()->getResult(0); }
  }];
}

def QuantizeLike : CastInterface<"QuantizeLike"> {
  let description = "A Q in either spelling. With a quantized input it is a requantize.";
}

def DequantizeLike : CastInterface<"DequantizeLike"> {
  let description = "A DQ in either spelling.";
}

#endif
